"""The check of a lecturer's lesson finds what would otherwise wait for the class."""

import pytest

from gcnviz.cli.lessons import checked
from gcnviz.lessons import all_lessons, read_lessons
from gcnviz.lessons.checks import warnings

CLEAN = """\
version = 1
title = "On {graph}"

[[steps]]
title = "Filter {graph}"
text = "A gain $\\\\theta$ costs 5 cents."
view = "filters"
pictures = ["filtered", "response"]
settings = { graph = "karate", filter = "heat" }
controls = ["time"]
stops = { time = [1, 2] }
reveal = { time = 9 }
question = "And now?"
answer = "Gone."
"""


def found(folder, text):
    (folder / "mine.toml").write_text(text, encoding="utf-8")
    return list(warnings(read_lessons(folder)["mine"]))


@pytest.mark.usefixtures("lesson_runs")
@pytest.mark.parametrize("name", all_lessons())
def test_our_own_lessons_get_no_warning(name, real_data):
    assert list(warnings(all_lessons()[name])) == []


@pytest.mark.parametrize(
    "text",
    [r'"$\\theta$"', r"'$\theta$'", '"""$a +\nb$"""', r'"a\tb, $x$"', r"'$\{ \frac{a}{b} \}$'"],
)
def test_right_formulas_get_no_warning(tmp_path, text):
    assert found(tmp_path, CLEAN.replace('"Gone."', text)) == []


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        *(
            (r"$\\theta$", f"${latex}$", rf"text: {latex.split('{')[0]} has one backslash")
            for latex in (r"\theta", r"\beta", r"\frac{1}{2}", r"\rho", r"\nabla", r"\nu")
        ),
        (r"\\theta", r"\\thetta", r"text: \thetta is not a LaTeX command"),
        (r"\\theta", r"\\frac{1}{2", "is not complete"),
        ("Filter {graph}", "The gain $g$", "title: it is plain text"),
        ("Gone.", "![a](a.png)", "answer: an image is left out"),
        ('"heat"', '"heat", cut = "0-99"', "settings: cut"),
        ('"heat"', '"heat", signal = "class", which = 7', "settings: which must be from 1 to 2"),
        ("time = 9", 'filter = "polynomial", terms = "a"', "reveal: terms must be"),
        ("time = 9", 'filter = "rule", rule = "gat"', "(GAT) has no fixed"),
        ('["time"]', '["time", "cutoff"]', "controls: cutoff has no effect"),
        ('["time"]', '["time", "dropout"]', "controls: dropout has no effect"),
        ("time = 9", "depth = 9", "reveal: depth has no effect"),
        ('"heat"', '"heat", homophily = 0.1', "settings: homophily has no effect"),
        ('"response"', '"curves"', "the view has signal, filtered, response, spectrum, verdict"),
        ('"response"', '"response", "signal"', "pictures: more than 2"),
        ("[1, 2]", "[1, 99]", "stops: time must be"),
        ("{ time = [", "{ cutoff = [", "stops: cutoff is not one of the step's controls"),
        ("reveal =", 'offline = { graph = "path", cut = "0-5" }\nreveal =', "offline: settings: "),
    ],
)
def test_a_mistake_gets_a_warning_with_its_place(tmp_path, right, wrong, words):
    messages = found(tmp_path, CLEAN.replace(right, wrong))
    assert any(words in message for message in messages), messages
    assert all(message.startswith("mine.toml, step 1: ") for message in messages)


def test_a_step_whose_graph_needs_a_download_says_that_it_was_not_tried(tmp_path, monkeypatch):
    monkeypatch.delenv("GCNVIZ_DATA")
    (warning,) = found(tmp_path, CLEAN.replace("karate", "pubmed"))
    assert "not tried" in warning and warning.endswith("gcnviz fetch pubmed")


def test_a_lesson_with_warnings_is_still_served(tmp_path, capsys):
    (tmp_path / "mine.toml").write_text(CLEAN.replace(r"\\theta", r"\theta"), encoding="utf-8")
    assert list(checked(tmp_path)) == ["mine"]
    assert r"Warning: mine.toml, step 1: text: \theta has one" in capsys.readouterr().err
