import itertools
import string

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lazytensor as lt
from lazytensor._numpy.layout_names import parse_layout


def spelled_axes(text):
    """The (letter, block size) pairs of a valid layout, else None; written without a regex."""
    axes, digits = [], ""
    for character in text:
        if character in string.digits:
            digits += character
        elif character in (string.ascii_lowercase if digits else string.ascii_uppercase):
            axes.append((character, digits))
            digits = ""
        else:
            return None
    letters = [letter for letter, _ in axes]
    if digits or not axes or len(set(letters)) < len(letters):
        return None
    for letter, size in axes:
        if letter.upper() not in letters or (size and not (len(size) <= 18 and int(size))):
            return None
    return [(letter, int(size or 0)) for letter, size in axes]


def check_against_the_grammar(text):
    axes = spelled_axes(text)
    if axes is None:
        with pytest.raises(ValueError, match=r"^call: src .* is not a layout: "):
            parse_layout("call", "src", text)
    else:
        layout = parse_layout("call", "src", text)
        assert layout.axes == "".join(letter for letter, _ in axes)
        assert dict(layout.blocks) == {letter.upper(): size for letter, size in axes if size}


TOKENS = [*"NCHWOI", "8c", "16i", "4o", "1n", "08h", "0w", "c", "7", " ", "\n", "\u0668c", "\xc7"]


@settings(max_examples=max(300, settings().max_examples))
@given(st.text() | st.lists(st.sampled_from(TOKENS), max_size=7).map("".join))
def test_any_text_is_parsed_or_refused(text):
    check_against_the_grammar(text)


def test_every_short_text_is_parsed_or_refused():
    for length in range(6):
        for characters in itertools.product("NCc04", repeat=length):
            check_against_the_grammar("".join(characters))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "empty"),
        ("nchw", "'n' at position 0"),
        ("NCHWc", "'c' at position 4"),
        ("NCHW8", "'8' at position 4"),
        ("NCHW8C", "'8' at position 4"),
        ("NCHH", "'H' appears twice"),
        ("NCHW4c2c", "'c' appears twice"),
        ("NCHW0c", "size of block '0c'"),
        pytest.param("NCHW" + "9" * 5000 + "c", "size of block", id="huge"),
        ("NCHW8d", "has no axis 'D'"),
    ],
)
def test_the_error_names_the_argument_and_the_fault(text, reason):
    x = np.zeros((1, 2, 3, 4))
    with pytest.raises(ValueError, match=f"convert_layout: src .*{reason}"):
        lt.convert_layout(x, text, "NCHW")
    with pytest.raises(ValueError, match=f"map_axis: dst .*{reason}"):
        lt.map_axis(0, "NCHW", text)


@pytest.mark.parametrize("layout", [None, b"NCHW", list("NCHW")])
def test_a_layout_must_be_a_string(layout):
    with pytest.raises(TypeError, match="dst must be a layout string"):
        lt.map_axis(0, "NCHW", layout)
