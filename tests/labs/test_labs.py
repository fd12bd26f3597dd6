"""The labs run with and without their solutions, and their checks tell right from wrong.

They are one file so that, in parallel, one process runs each notebook once.
"""

import re

import pytest
import torch
from plotly.graph_objects import Figure

from gcnviz.labs import Verdict, attention, deep_networks, gcn_layer
from tests.labs import answers
from tests.labs.notebooks import BUILD, FOLDER, LABS, rewritten, run, written

CHECKS = dict(zip(LABS, (gcn_layer, deep_networks, attention), strict=True))
GCN, DEEP, GAT = LABS


def shown(lab, kind, solutions=True):
    return [value for value in run(lab, solutions)[1] if isinstance(value, kind)]


def verdict_on(solution, changes):
    """The verdict of the check that the notebook calls on `solution`, once that is rewritten."""
    lab, check, *more = answers.EXERCISES[solution]
    if len(changes) == 1:
        answer = written(lab, solution, *changes)
    else:
        answer = rewritten(lab, solution, *changes)
    return getattr(CHECKS[lab], check)(answer, *more)


@pytest.mark.parametrize("lab", LABS)
def test_a_lab_passes_every_check_with_its_solutions(lab):
    verdicts = shown(lab, Verdict)
    assert [verdict for verdict in verdicts if not verdict] == []
    assert 5 <= len(verdicts) <= 7
    assert len(shown(lab, Figure)) >= 2


@pytest.mark.parametrize("lab", LABS)
def test_an_untouched_lab_runs_and_passes_no_check(lab):
    verdicts = shown(lab, Verdict, solutions=False)
    assert len(verdicts) >= len(shown(lab, Verdict))
    assert all(not each and each.message.startswith("Not done yet") for each in verdicts)


@pytest.mark.parametrize(
    ("solution", "words", "changes"),
    [
        pytest.param(solution, words, changes, id=f"{solution}: {words}")
        for solution, cases in answers.WRONG.items()
        for words, *changes in cases
    ],
)
def test_a_check_names_the_mistake(solution, words, changes):
    verdict = verdict_on(solution, changes)
    assert not verdict
    assert words in verdict.message


@pytest.mark.parametrize(
    ("solution", "changes"),
    [
        pytest.param(solution, changes, id=f"{solution}-{number}")
        for solution, cases in answers.ALSO_RIGHT.items()
        for number, changes in enumerate(cases)
    ],
)
def test_another_right_answer_passes(solution, changes):
    assert verdict_on(solution, changes)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"A": "over-smoothed"}, "A: With only two hops it still scores"),
        ({"A": "vanishing"}, "A: Its signal does not just shrink"),
        ({"B": "dead-units"}, "B: Before training, at most 0%"),
        ({"C": "vanishing"}, "C: Its signal does not vanish"),
        ({"A": "dead"}, "'dead' is not one of"),
        ({"D": "vanishing"}, "with the keys"),
    ],
)
def test_a_wrong_diagnosis_is_met_with_evidence(change, words):
    names = run(DEEP)[0]
    verdict = deep_networks.diagnosis(names["causes"] | change, names["runs"])
    assert not verdict
    assert words in verdict.message


def test_every_check_is_tried_on_a_wrong_answer():
    tried = {answers.EXERCISES[solution][:2] for solution in answers.WRONG} | {(DEEP, "diagnosis")}
    members = ((lab, *member) for lab in LABS for member in vars(CHECKS[lab]).items())
    assert tried == {
        (lab, name)
        for lab, name, each in members
        if hasattr(each, "__wrapped__") and name[0] != "_"
    }


def test_a_check_leaves_the_students_random_numbers_alone():
    answer = run(GCN)[0]["GraphConvolution"]
    before = torch.get_rng_state()
    assert gcn_layer.layer(answer)
    assert torch.equal(torch.get_rng_state(), before)


def test_the_text_of_lab_1_is_true():
    names = run(GCN)[0]
    after = names["neighbour_mean"](names["adjacency"](names["edge_index"], 12), names["x"])
    assert after[2] < 0 < after[9]
    assert after[:6].max() < after[6:].min()
    (scores,) = shown(GCN, dict)
    assert scores["homophily 0.2, 2 hops"] < scores["homophily 0.2, 0 hops"]


def test_the_text_of_lab_2_is_true():
    for trace in shown(DEEP, Figure)[0].data[1::2]:
        assert "spread" in trace.hovertemplate
        assert trace.y[-1] < trace.y[0]
    lines = "\n".join(shown(DEEP, str))
    a, b, c = map(int, re.findall(r"(\d+)% with two", lines))
    assert max(a, b) < 50 < c


def test_the_text_of_lab_3_is_true():
    rankings = shown(GAT, torch.Tensor)[-1]
    assert (rankings == rankings[0]).all()


@pytest.mark.parametrize("source", BUILD["SOURCES"], ids=LABS)
def test_a_committed_notebook_is_up_to_date(source):
    committed = (FOLDER / f"{source.stem}.ipynb").read_text(encoding="utf-8")
    assert committed == BUILD["notebook"](source), "Run python docs/labs/build.py"
    assert "**Answer.**" not in committed


def test_solutions_are_written_to_another_folder(tmp_path):
    BUILD["main"](["--solutions", str(tmp_path)])
    for lab in LABS:
        text = (tmp_path / f"{lab}.ipynb").read_text(encoding="utf-8")
        assert "**Answer.**" in text
        assert "Your answer goes here" not in text
    with pytest.raises(SystemExit):
        BUILD["main"](["--solutions", str(FOLDER)])


def test_a_solution_with_no_end_is_never_published(tmp_path):
    (source := tmp_path / "lab.py").write_text("# %%\n# solution\nsecret = 1\n")
    with pytest.raises(SystemExit, match="no partner"):
        BUILD["notebook"](source)
