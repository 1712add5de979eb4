"""The HTML of a plan and of a report is well formed, has a picture, and escapes its text."""

import os
import xml.etree.ElementTree as ET

import numpy as np
import pytest

import lazytensor as lt

MARKUP = '<b a="1">&'


def parsed(shown):
    root = ET.fromstring(shown._repr_html_())
    assert root.find(".//b") is None
    return root, "".join(root.itertext())


def test_a_plan_draws_each_pass():
    x = lt.asarray(np.ones((600, 600)))
    plan = lt.explain(x.T / x.max())
    root, _ = parsed(plan)
    labels = [text.text for text in root.findall("svg/text")]
    assert [label for label in labels if label.startswith("pass")] == ["pass 1", "pass 2"]
    assert sum(label.endswith("(600, 600)") for label in labels) == 3


def test_a_plan_escapes_the_names_of_fields():
    _, words = parsed(lt.explain(lt.asarray(np.zeros((3, 4), [(MARKUP, "i4")])).T))
    assert MARKUP in words


@pytest.mark.skipif(os.name == "nt", reason="Windows allows no markup in a name")
def test_a_report_escapes_the_file_and_its_code(tmp_path):
    script = tmp_path / f"{MARKUP}.py"
    script.write_text(f"np.sort(x * 2)  # {MARKUP}")
    with lt.profile() as report:
        exec(compile(script.read_text(), script, "exec"), {"np": np, "x": lt.asarray([1, 2])})
    root, words = parsed(report)
    assert f"{MARKUP}.py:1  np.sort(x * 2)  # {MARKUP}" in words
    assert len(root.findall("svg/rect")) == 2


def test_a_long_loop_gives_a_short_page():
    x = lt.asarray(np.ones(4))
    with lt.profile() as report:
        for _ in range(1000):
            x += 1
    assert "1,000 passes" in parsed(report)[1]
    assert len(report._repr_html_()) < 10_000


def test_nothing_to_show():
    assert "nothing ran" in parsed(lt.profile())[1]
    assert "nothing to do" in parsed(lt.explain(np.ones(2)))[1]


def test_a_plan_that_was_pickled_without_a_picture_shows_its_text():
    plan = lt.explain(lt.ones(3) + 1)
    del vars(plan)["_picture"]
    assert "fused steps: add" in parsed(plan)[1]
