"""An element of a structured dtype behaves as `np.void` does, whichever call picked it."""

import copy
import pickle

import numpy as np
import pytest

import lazytensor as lt

PICKS = {
    "index": lambda x: x[1],
    "0-d index": lambda x: x[np.array(1)],
    "take": lambda x: np.take(x, 1),
    "take with a mode": lambda x: np.take(x[[0, 1]], np.array(5), mode="clip"),
    "take of a large value": lambda x: np.take(np.tile(x, 50_000), np.array(1)),
}
DERIVED = {
    "itself": lambda record: record,
    "copy": lambda record: record.copy(),
    "copy.copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "T": lambda record: record.T,
    "transpose": lambda record: record.transpose(),
    "astype": lambda record: record.astype(record.dtype),
    "reshape": lambda record: record.reshape(()),
}
VIEWS = {
    "new axis": lambda record: record[None],
    "ellipsis": lambda record: record[...],
    "reshape": lambda record: record.reshape(1),
    "ravel": lambda record: record.ravel(),
    "expand_dims": lambda record: np.expand_dims(record, 0),
}


def assert_as_numpy(program):
    def outcome(function):
        records = np.array([(1, 2), (3, 4), (5, 6)], [("a", "u1"), ("b", "f4")])
        results = function(records)
        return [(type(value), value.tolist()) for value in (*results, records)]

    assert outcome(lambda x: lt.materialize(program(lt.asarray(x)))) == outcome(program)
    assert outcome(lt.fuse(program)) == outcome(program)


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("pick", PICKS)
def test_a_record_and_its_views_see_each_others_writes(pick, view):
    def program(x):
        record = PICKS[pick](x)
        alias, before = VIEWS[view](record), record.copy()
        alias["a"] = 7
        record["b"] = 8
        return record, alias, before

    assert_as_numpy(program)


@pytest.mark.parametrize("derive", DERIVED)
@pytest.mark.parametrize("pick", PICKS)
def test_what_is_derived_from_a_record_is_a_record(pick, derive):
    def program(x):
        record = PICKS[pick](x)
        derived = DERIVED[derive](record)
        derived[None]["a"] = 7
        return record, derived

    assert_as_numpy(program)


@pytest.mark.parametrize("pick", PICKS)
def test_a_field_of_a_record_is_a_scalar_that_aliases_nothing(pick):
    def program(x):
        record = PICKS[pick](x)
        first = record["a"]
        record["a"], record["b"] = record["b"], record["a"]
        record["b"] += 1
        return record, first

    assert_as_numpy(program)


@pytest.mark.parametrize("pick", PICKS)
def test_a_pickled_record_comes_back_as_a_record_of_its_own(pick):
    def program(x):
        record = PICKS[pick](x)
        restored = pickle.loads(pickle.dumps(record))
        record["a"] = 7
        return record, restored

    assert_as_numpy(program)
