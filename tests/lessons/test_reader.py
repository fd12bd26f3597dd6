import pytest

from gcnviz import UserError
from gcnviz.lessons import all_lessons, read_lessons

VERSION_1 = """\
version = 1
title = "Dépth"

[[steps]]
title = "Go deep"
text = "Watch {graph}."
view = "playground"
settings = { graph = "karate", depth = 2, self-loop = 2 }
controls = ["depth"]
reveal = { depth = 16, layer = 3 }
question = "And now?"
answer = "Gone."
"""


def read(folder, text, encoding="utf-8", name="7-mine.toml"):
    (folder / name).write_bytes(text.encode(encoding))
    return read_lessons(folder)


def test_a_version_1_lesson_opens_whole(tmp_path):
    lesson = read(tmp_path, VERSION_1)["mine"]
    (step,) = lesson.steps
    before, after = step.scene(), step.scene(revealed=True)
    assert (lesson.title, step.controls, step.answer) == ("Dépth", ("depth",), "Gone.")
    assert before.experiment.params == {"graph": "karate", "self-loop": "2"}
    assert (after.experiment["depth"], after.values) == (16, {"layer": 3})
    assert step.scene(True, {"depth": "8"}).experiment["depth"] == 8


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_lesson_reads_the_same_however_it_was_saved(tmp_path, encoding):
    clean = read(tmp_path, VERSION_1)
    saved = VERSION_1.replace("\n", "\r\n\r\n").replace("question", "Question")
    saved = saved.replace("self-loop", "Self_Loop").replace('"karate"', '"Karate"')
    assert read(tmp_path, saved, encoding) == clean


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ('"Gone."', '"Gone.', r"7-mine.toml: .*line 12"),
        ('"Gone."', r'"$\lambda$"', "line 12.* double each backslash"),
        ("version = 1", "version = 2", "has version 2, and this release reads 1"),
        ("version = 1", "", "7-mine.toml: version is missing"),
        ("[[steps]]", "[steps]", "steps must be a list"),
        ("answer =", "anser =", "step 1: 'anser' is not one of"),
        ('"And now?"', "3", "step 1: question must be text"),
        ('"playground"', '"playgrund"', "step 1: view must be one of playground"),
        ("depth = 16", "depth = 99", "step 1: reveal: depth must be a whole number from 1 to 64"),
        ("layer = 3", "layer = 30", "step 1: reveal: layer must be a whole number from 0 to 16"),
        ("depth = 2", "deepth = 2", "step 1: settings: 'deepth' is not a setting"),
        ('"karate"', '"edges.csv"', "step 1: settings: graph must be one of"),
        ("depth = 2", 'model = "sgc", rule = "mlp"', "step 1: settings: .* cannot be combined"),
        ('["depth"]', '["speed"]', "step 1: controls can be .*, not 'speed'"),
        ('["depth"]', '"depth"', "step 1: controls must be a list"),
    ],
)
def test_a_mistake_is_reported_with_its_place(tmp_path, right, wrong, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, VERSION_1.replace(right, wrong))


def test_a_folder_without_lessons_says_so(tmp_path):
    with pytest.raises(UserError, match="has no lesson"):
        read(tmp_path, VERSION_1, name="mine.txt")


def test_a_lecturers_lessons_follow_ours_in_the_order_of_their_numbers(tmp_path, monkeypatch):
    read(tmp_path, VERSION_1, name="10-last.toml")
    read(tmp_path, VERSION_1, name="9 first.TOML")
    monkeypatch.setenv("GCNVIZ_LESSONS", str(tmp_path))
    shipped = [
        "first-hop",
        "laplacian",
        "filters",
        "derivation",
        "few-labels",
        "normalisation",
        "over-smoothing",
        "norms",
        "attention",
        "too-shallow",
        "bottlenecks",
    ]
    assert list(all_lessons.__wrapped__()) == [*shipped, "first", "last"]
