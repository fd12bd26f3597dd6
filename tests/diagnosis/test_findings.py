"""Findings from made-up evidence, in which each score can be set by itself."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

from gcnviz.diagnosis import headline
from gcnviz.diagnosis.advice import no_remedy, offers
from gcnviz.diagnosis.controls import depth_name
from gcnviz.diagnosis.evidence import Evidence, Stage
from gcnviz.diagnosis.findings import CITATION, all_clear, faults, findings, uncited, verdict
from gcnviz.diagnosis.outcome import Dead
from gcnviz.diagnosis.trials import Trial
from gcnviz.experiment import Experiment

DEAD = Dead(8, 16, 3)


def trial(score, depth=16, **measured):
    healthy = Trial(
        experiment=Experiment(depth=depth),
        epoch=100,
        score=score,
        nodes=500,
        resampled=np.full(10, score),
        hops=depth,
        loss=0.1,
        train_score=1.0,
        overflow=None,
        signal=1.0,
        variety=0.02,
        dead=Dead(0, 16, 1),
    )
    return replace(healthy, **measured)


def evidence(run, guess=0.2, curve=None, **tables):
    """A complete diagnosis. `curve` has the other depths' scores, and a gentle training is idle."""
    depths = {depth_name(depth): trial(score, depth) for depth, score in (curve or {}).items()}
    tables = {"depths": depths, "training": {"gentle": replace(run)}, **tables}
    words = {name: name.replace("=", " ") for table in tables.values() for name in table}
    return Evidence(run, guess, words=words, stage=Stage.COMPLETE, **tables)


CLOSE = {"gcn": trial(0.6), "mlp": trial(0.65)}
REPEATED = {"gcn-b": trial(0.6), "mlp-b": trial(0.8), "gcn-c": trial(0.6), "mlp-c": trial(0.8)}


def four(run, few, easy, easy_few, **own):
    controls = {"few": trial(few, hops=2), "easy": trial(easy), "easy-gentle": trial(easy)}
    controls["easy-few"] = trial(easy_few, hops=2, variety=0.4)
    return evidence(trial(run, **own), curve={2: 0.9}, controls=controls)


@pytest.mark.parametrize(
    ("e", "kinds"),
    [
        (four(0.2, 0.4, 0.5, 0.9), ["fails-to-train", "over-smoothed"]),
        (four(0.2, 0.3, 0.9, 0.9), ["fails-to-train"]),
        (four(0.4, 0.9, 0.4, 0.9), ["over-smoothed"]),
        (four(0.4, 0.9, 0.9, 0.9), ["fails-to-train"]),
        (four(0.3, 0.9, 0.5, 0.9, dead=DEAD), ["over-smoothed", "dead-units"]),
        (four(0.2, 0.3, 0.9, 0.9, dead=DEAD), ["fails-to-train", "dead-units"]),
        (four(0.2, 0.3, 0.9, 0.9, signal=0.01), ["fails-to-train", "vanishing"]),
        (four(0.4, 0.9, 0.4, 0.9, dead=DEAD, signal=0.01), ["over-smoothed"]),
        (four(0.2, 0.2, 0.2, 0.5, dead=DEAD, signal=0.01), ["too-deep"]),
        (four(0.2, 0.2, 0.2, 0.2, signal=100), ["exploding"]),
        (evidence(trial(0.9, dead=DEAD, signal=1e9), curve={2: 0.9}), []),
        (evidence(trial(0.2, signal=1e9), controls={"gcn": trial(0.9)}), ["exploding"]),
        (four(0, 0.3, 0.9, 0.9, dead=DEAD, overflow=0), ["exploding", "fails-to-train"]),
        (evidence(trial(0.9, overflow=7)), ["exploding"]),
    ],
)
def test_a_cause_is_named_only_where_the_control_that_removes_it_is_better(e, kinds):
    assert list(faults(e)) == kinds
    gist = headline.sentence(e, kinds[0] if kinds else all_clear(e)[0])
    assert f"scores {e.run.shown}" in gist and gist.count(".") == 1
    for words, name in CITATION.findall(gist):
        assert words.endswith(e.trials[name].shown)


def test_where_the_easy_control_fails_too_that_is_said():
    sentence = faults(four(0.2, 0.2, 0.2, 0.5))["too-deep"]
    assert "[even with 2 hops, identity weights and ELU, it scores only 50%](easy-few)" in sentence


@pytest.mark.parametrize("easy", [{"variety": 0.3}, {"signal": 100}, {"overflow": 3}], ids=str)
def test_hops_that_do_harm_without_shrinking_differences_do_not_over_smooth(easy):
    e = four(0.4, 0.9, 0.4, 0.9)
    e = replace(e, controls=e.controls | {"easy": trial(0.4, **easy)})
    assert list(faults(e)) == ["too-deep"]


def test_a_gentler_training_that_cures_the_run_is_the_remedy_and_no_other_cause_is_named():
    ill = four(0.4, 0.9, 0.4, 0.9, dead=DEAD)
    (finding,) = findings(replace(ill, training={"gentle": trial(0.85, loss=0.01)}))
    assert (finding.kind, finding.remedy.validation) == ("fails-to-train", 0.85)


def test_hops_whose_cost_can_be_trained_away_do_not_over_smooth():
    e = four(0.2, 0.4, 0.5, 0.9)
    cured = replace(e, controls=e.controls | {"easy-gentle": trial(0.84)})
    assert list(faults(cured)) == ["fails-to-train"]


@pytest.mark.parametrize(
    ("depth", "score", "opening"),
    [
        (2, 0.4, "too-shallow: This network is too shallow: it scores 40%"),
        (6, 0.86, "no fault found: This network's depth is about right: it scores 86%"),
        (32, 0.5, "too-deep: This network is too deep: it scores 50%"),
    ],
)
def test_every_run_is_compared_with_the_best_depth(depth, score, opening):
    said = verdict(evidence(trial(score, depth), curve={1: 0.3, 4: 0.7, 8: 0.9, 16: 0.6}))
    assert said.startswith(f"{opening}, and the best of the 5 depths compared is depth 8, at 90%")


def test_needless_layers_are_not_called_about_right():
    said = verdict(evidence(trial(0.93, 32), curve={2: 0.92, 8: 0.94}))
    assert "more layers than it needs" in said and "Even depth 2 scores 92%." in said


def test_a_network_that_is_too_deep_is_offered_the_better_depth_after_its_remedies():
    e = replace(four(0.4, 0.9, 0.4, 0.9), networks={"Add a norm": trial(0.8)})
    assert offers(e) == ["Add a norm", "depth=2"]


def test_a_lead_that_the_best_of_many_could_have_by_luck_needs_other_seeds():
    unsteady = trial(0.6, 2, resampled=0.6 + 0.045 * np.resize([-1, 1], 10))
    e = evidence(unsteady, curve={8: 0.7})
    assert e.depths["depth=8"].beats(unsteady)
    assert verdict(e).startswith("uncertain: This network may be too shallow")
    scores = {"own-b": 0.6, "rival-b": 0.7, "own-c": 0.6, "rival-c": 0.7}
    repeats = {name: trial(score) for name, score in scores.items()}
    assert list(faults(replace(e, controls=repeats))) == ["too-shallow"]
    assert faults(replace(e, controls=repeats | {"rival-c": trial(0.59)})) == {}


@pytest.mark.parametrize(
    ("deeper", "trained_gently", "kind"),
    [(0.5, 0.5, "bottleneck"), (0.88, 0.5, "too-shallow"), (0.5, 0.85, "too-shallow")],
)
def test_a_bottleneck_needs_short_cuts_to_do_what_neither_depth_nor_training_can(
    deeper, trained_gently, kind
):
    cut = trial(0.9, experiment=Experiment(depth=6, shortcuts=0.1))
    tables = {"shortcuts": {"cut": cut}, "controls": {"uncut-gentle": trial(trained_gently, 6)}}
    (finding,) = findings(evidence(trial(0.3, 2), curve={8: deeper}, **tables))
    assert finding.kind == kind
    assert finding.remedy.experiment["depth"] == (6 if kind == "bottleneck" else 8)


def test_an_all_clear_says_what_was_tried_and_what_was_not():
    _, sentence = all_clear(evidence(trial(0.9, 2), curve={1: 0.7, 4: 0.89}))
    assert uncited(sentence).endswith(
        "We also tried slower training, with no clear gain. This verdict does not cover depths "
        "above 4, short cuts, other networks and other norms or skips."
    )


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
    assert list(faults(evidence(trial(0.6), **tried))) == kinds


def test_a_run_that_does_not_fit_its_training_nodes_is_not_overfit_whatever_its_loss():
    e = evidence(trial(0.3, train_score=0.3), training={"gentle": trial(0.8, loss=5.0)})
    assert list(faults(e)) == ["fails-to-train"]


def test_a_gap_is_not_clear_if_few_nodes_or_unsteady_ones_could_give_it():
    assert trial(0.7).beats(trial(0.6))
    assert not trial(0.7, nodes=10).beats(trial(0.6, nodes=10))
    assert not trial(0.7, resampled=np.linspace(0.55, 0.85, 10)).beats(trial(0.6))


def test_a_change_that_only_reaches_the_commonest_class_is_no_remedy():
    assert not Evidence(trial(0.1), 0.5, networks={"Guess": trial(0.5)}).helpful


def test_a_finding_is_a_pair_that_carries_the_best_remedy_if_any_helps():
    ill = four(0.4, 0.9, 0.4, 0.9)
    tried = {"Good": trial(0.7), "Best": trial(0.9), "Idle": trial(0.42)}
    ill = replace(ill, words=ill.words | dict.fromkeys(tried, "Other") | {"Best": "Use the best"})
    (finding,) = pickle.loads(pickle.dumps(findings(replace(ill, networks=tried))))
    assert tuple(finding) == (finding.kind, finding.evidence)
    assert "90% with 2 hops but 40% with all 16." in finding.evidence
    assert (finding.remedy.words, finding.remedy.validation) == ("Use the best", 0.9)
    idle = replace(ill, networks={"Idle": tried["Idle"]})
    assert findings(idle)[0].remedy is None
    assert no_remedy(idle).startswith("We tried 2 changes at this depth. Not one")


@pytest.mark.parametrize(
    ("run", "guess", "words"),
    [
        (trial(0.8), 0.3, "no fault found: At its best epoch, 100, it scores 80% on the"),
        (trial(0.8, experiment=Experiment(stopping="paper")), 0.3, "At its last epoch, 100, it"),
        (trial(0.8), 0.79, "near chance: "),
        (trial(0.8, nodes=5), 0.3, "with only 5 nodes that is not clearly above the 30%"),
        (trial(0.8, experiment=Experiment(metric="roc-auc")), 0.5, "it scores 0.80 "),
    ],
)
def test_a_run_without_findings_is_not_called_better_than_it_is(run, guess, words):
    assert words in ": ".join(all_clear(Evidence(run, guess)))
