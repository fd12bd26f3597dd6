"""Findings from made-up evidence, in which each score can be set by itself."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

from gcnviz.diagnosis.advice import no_remedy
from gcnviz.diagnosis.evidence import Evidence
from gcnviz.diagnosis.findings import all_clear, faults, findings
from gcnviz.diagnosis.trials import Dead, Trial
from gcnviz.experiment import Experiment

DEAD = Dead(8, 16, 3)


def trial(score, **measured):
    healthy = Trial(
        experiment=Experiment(depth=16),
        epoch=100,
        score=score,
        nodes=500,
        resampled=np.full(10, score),
        hops=16,
        loss=0.1,
        overflow=None,
        signal=1.0,
        variety=0.02,
        dead=Dead(0, 16, 1),
    )
    return replace(healthy, **measured)


CLOSE = {"gcn": trial(0.6), "mlp": trial(0.65)}
REPEATED = {"gcn-b": trial(0.6), "mlp-b": trial(0.8), "gcn-c": trial(0.6), "mlp-c": trial(0.8)}


def four(run, few, easy, easy_few, **own):
    controls = {"shallow": trial(0.9), "few": trial(few, hops=2), "easy": trial(easy)}
    controls["easy-few"] = trial(easy_few, hops=2, variety=0.4)
    return Evidence(trial(run, **own), 0.2, controls)


@pytest.mark.parametrize(
    ("evidence", "kinds"),
    [
        (four(0.2, 0.4, 0.5, 0.9), ["fails-to-train", "over-smoothed"]),
        (four(0.2, 0.3, 0.9, 0.9), ["fails-to-train"]),
        (four(0.4, 0.9, 0.4, 0.9), ["over-smoothed"]),
        (four(0.4, 0.9, 0.9, 0.9), ["fails-to-train"]),
        (four(0.3, 0.9, 0.5, 0.9, dead=DEAD), ["over-smoothed", "dead-units"]),
        (four(0.2, 0.3, 0.9, 0.9, dead=DEAD), ["fails-to-train", "dead-units"]),
        (four(0.2, 0.3, 0.9, 0.9, signal=0.01), ["fails-to-train", "vanishing"]),
        (four(0.4, 0.9, 0.4, 0.9, dead=DEAD, signal=0.01), ["over-smoothed"]),
        (four(0.2, 0.2, 0.2, 0.5, dead=DEAD, signal=0.01), []),
        (four(0.2, 0.2, 0.2, 0.2, signal=100), ["exploding"]),
        (Evidence(trial(0.9, dead=DEAD, signal=1e9), 0.2, {"shallow": trial(0.9)}), []),
        (Evidence(trial(0.2, signal=1e9), 0.2, {"gcn": trial(0.9)}), ["exploding"]),
        (four(0, 0.3, 0.9, 0.9, dead=DEAD, overflow=0), ["exploding", "fails-to-train"]),
        (Evidence(trial(0.9, overflow=7), 0.2), ["exploding"]),
    ],
)
def test_a_cause_is_named_only_where_the_control_that_removes_it_is_better(evidence, kinds):
    assert list(faults(evidence)) == kinds


def test_where_the_easy_control_fails_too_that_is_said():
    verdict, sentence = all_clear(four(0.2, 0.2, 0.2, 0.5))
    assert verdict == "cause unknown"
    assert "[even the easiest control scores 50%](easy-few)" in sentence


@pytest.mark.parametrize("easy", [{"variety": 0.3}, {"signal": 100}, {"overflow": 3}], ids=str)
def test_hops_that_do_harm_without_shrinking_differences_do_not_over_smooth(easy):
    e = four(0.4, 0.9, 0.4, 0.9)
    assert faults(replace(e, controls=e.controls | {"easy": trial(0.4, **easy)})) == {}


@pytest.mark.parametrize(("probe", "erased"), [(None, False), (0.8, False), (0.22, True)])
def test_classes_are_called_erased_only_if_the_probe_fails(probe, erased):
    sentence = faults(replace(four(0.4, 0.9, 0.4, 0.9), probe=probe))["over-smoothed"]
    assert ("erased" in sentence) == erased


@pytest.mark.parametrize(
    ("tried", "kinds"),
    [
        ({"training": {"Regularise": trial(0.8, loss=0.5)}}, ["overfit"]),
        ({"training": {"Train on": trial(0.8, loss=0.01)}}, ["fails-to-train"]),
        ({"training": {"Regularise": trial(0.65, loss=0.5)}}, []),
        ({"networks": {"Widen": trial(0.8)}}, ["underpowered"]),
        ({"networks": {"Widen": trial(0.8, overflow=9)}}, []),
        ({"controls": {"gcn": trial(0.8)}}, ["underpowered"]),
        ({"controls": {"gcn": trial(0.6), "mlp": trial(0.8)}}, ["low-pass-hurts"]),
        ({"controls": CLOSE}, []),
        ({"controls": CLOSE | REPEATED}, ["low-pass-hurts"]),
        ({"controls": CLOSE | REPEATED | {"mlp-c": trial(0.6)}}, []),
        ({"controls": {"gcn": trial(0.3), "mlp": trial(0.6)}}, []),
    ],
)
def test_other_faults_need_a_run_that_beats_this_one(tried, kinds):
    words = {name: name.upper() for trials in tried.values() for name in trials}
    assert list(faults(Evidence(trial(0.6), 0.2, words=words, **tried))) == kinds


def test_a_gap_is_not_clear_if_few_nodes_or_unsteady_ones_could_give_it():
    assert trial(0.7).beats(trial(0.6))
    assert not trial(0.7, nodes=10).beats(trial(0.6, nodes=10))
    assert not trial(0.7, resampled=np.linspace(0.55, 0.85, 10)).beats(trial(0.6))


def test_a_change_that_only_reaches_the_commonest_class_is_no_remedy():
    assert not Evidence(trial(0.1), 0.5, networks={"Guess": trial(0.5)}).helpful


def test_a_finding_is_a_pair_that_carries_the_best_remedy_if_any_helps():
    ill = four(0.4, 0.9, 0.4, 0.9)
    tried = {"Good": trial(0.7), "Best": trial(0.9), "Idle": trial(0.42)}
    ill = replace(ill, words=dict.fromkeys(tried, "The same words") | {"Best": "Use the best"})
    (finding,) = pickle.loads(pickle.dumps(findings(replace(ill, networks=tried))))
    assert tuple(finding) == (finding.kind, finding.evidence)
    assert "90% with 2 hops but 40% with all 16." in finding.evidence
    assert (finding.remedy.words, finding.remedy.validation) == ("Use the best", 0.9)
    idle = replace(ill, networks={"Idle": tried["Idle"]})
    assert findings(idle)[0].remedy is None
    assert no_remedy(idle).startswith("No remedy clearly helps, of the 1 tried")


@pytest.mark.parametrize(
    ("run", "guess", "words"),
    [
        (trial(0.8), 0.3, "no fault found: At epoch 100 it scores 80% on the validation nodes"),
        (trial(0.8), 0.79, "near chance: "),
        (trial(0.8, nodes=5), 0.3, "but 5 nodes cannot tell that from the 30%"),
        (trial(0.8, experiment=Experiment(metric="roc-auc")), 0.5, "it scores 0.80 "),
    ],
)
def test_a_run_without_findings_is_not_called_better_than_it_is(run, guess, words):
    assert words in ": ".join(all_clear(Evidence(run, guess)))
