"""A sweep's cells, statistics, ranking and words, on results made up for the purpose."""

import csv
import io
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from gcnviz.errors import UserError
from gcnviz.experiment import Experiment, spelled
from gcnviz.experiment.settings import OPTIONS
from gcnviz.runs.result import Result
from gcnviz.runs.statistics import estimate, interval
from gcnviz.runs.sweep import Sweep
from gcnviz.sweeps.tables import to_latex
from tests.nn.small import small_graph

BASE = Experiment(nodes=100)


def depths(count, seeds):
    return Sweep(BASE, {"depth": range(1, count + 1)}, seeds)


def results(*cells):
    """From each cell's validation scores. The test scores rank the other way round."""
    return [Result(1, score, 1 - score, 1 - score) for row in np.array(cells).T for score in row]


def test_every_cell_gets_its_first_seed_before_any_gets_its_second():
    sweep = Sweep(BASE.change(seed=7), {"rule": ["sum", "mlp"], "depth": ["2", 4]}, 2)
    cells = [("sum", 2), ("sum", 4), ("mlp", 2), ("mlp", 4)]
    expected = [(*cell, seed) for seed in (7, 8) for cell in cells]
    assert [(each.rule, each.depth, each.seed) for each in sweep.experiments] == expected
    assert [tuple(cell.values.values()) for cell in sweep.cells([None] * 8)] == cells


def test_repeats_vary_the_split_and_rivals_share_it():
    first, rival, second, _ = (each.load_split().train for each in depths(2, 2).experiments)
    assert np.array_equal(first, rival)
    assert not np.array_equal(first, second)


def test_each_model_keeps_its_own_defaults():
    sweep = Sweep(BASE, {"model": ["gcn", "appnp"]}, 1)
    assert [each["depth"] for each in sweep.experiments] == [2, 10]


@pytest.mark.parametrize("seeds", [2, 3, 20])
def test_intervals_are_scipys(seeds):
    one, other = np.random.default_rng(seeds).uniform(0.5, 0.9, (2, seeds))
    cell, rival = depths(2, seeds).cells(results(one, other))
    for ours, sample in ((cell.validation, one), (cell.test, 1 - one)):
        assert (ours.mean, ours.std) == pytest.approx((sample.mean(), stats.tstd(sample)))
        expected = stats.ttest_1samp(sample, 0).confidence_interval()
        assert (ours.low, ours.high) == pytest.approx(expected)
    gap = cell.gap_to(rival)
    assert (gap.low, gap.high) == pytest.approx(stats.ttest_rel(other, one).confidence_interval())


@pytest.mark.parametrize(
    ("scores", "words", "bar"),
    [
        ([0.8], "80.0%", 0),
        ([0.8, 1.0], "90.0% (seeds: 80.0, 100.0)", 0.1),
        ([0.2, 0.9, 1.0], "70.0% (seeds: 20.0, 90.0, 100.0)", 1.0828),
        ([0.79, 0.8, 0.81], "80.0% ± 2.5", 0.0248),
    ],
)
def test_seeds_that_are_too_few_for_an_interval_show_their_own_scores(scores, words, bar):
    assert interval(estimate(scores), "accuracy") == words
    assert estimate(scores).bar == pytest.approx(bar, abs=1e-4)


def test_latex_has_titles_where_the_csv_has_names():
    sweep = Sweep(Experiment("karate"), {"rule": "gcn,Mean", "norm": ["None", "BATCHNORM"]}, 2)
    scores = results(*[[0.2, 0.4]] * 4)
    latex = to_latex(sweep, scores, "norm", "validation")
    assert "on Karate club: mean of 2 seeds" in latex and r"& no norm & BatchNorm \\" in latex
    assert "Mean & 30.0 (seeds: 20.0, 40.0) &" in latex and "pm" not in latex
    rows = list(csv.DictReader(io.StringIO(sweep.to_csv(scores))))
    assert (rows[3]["rule"], rows[3]["norm"]) == ("random-walk", "batch")


def test_a_gap_is_within_the_noise_just_when_a_paired_t_test_finds_nothing():
    scores = np.random.default_rng(0).normal(np.linspace(0.7, 0.8, 30)[:, None], 0.03, (30, 6))
    best, *rest = depths(30, 6).ranking(results(*scores))
    verdicts = [rank.within_noise for rank in rest]
    top, *others = (scores[rank.cell.values["depth"] - 1] for rank in (best, *rest))
    assert verdicts == [stats.ttest_rel(top, own).pvalue >= 0.05 for own in others]
    assert set(verdicts) == {True, False}


def test_the_ranking_goes_by_validation_and_pairing_finds_a_small_steady_gap():
    splits = np.array([0.6, 0.7, 0.8, 0.9])
    noisy = splits + np.array([0.05, -0.09, 0.04, -0.08])
    sweep, scores = depths(3, 4), results(splits - [0.01, 0.012, 0.01, 0.008], noisy, splits)
    ranking = [(rank.cell.values["depth"], rank.within_noise) for rank in sweep.ranking(scores)]
    assert ranking == [(3, None), (1, False), (2, True)]
    best, noise, worse = sweep.summary(scores)
    assert best.startswith("The best validation accuracy comes from depth 3: 75.0% ± 20.5, and 25")
    assert noise == "Inconclusive, as these seeds cannot tell the gap from noise: depth 2."
    assert worse == "Worse by more than the noise: depth 1."


@pytest.mark.parametrize(("seeds", "is_noise"), [(2, True), (5, True), (6, False)])
def test_gaps_that_are_all_equal_are_judged_by_a_sign_test(seeds, is_noise):
    _, second = depths(2, seeds).ranking(results([0.9] * seeds, [0.88] * seeds))
    assert second.within_noise is is_noise
    assert is_noise == (stats.binomtest(seeds, seeds).pvalue >= 0.05)


def test_roc_auc_is_a_fraction_in_the_summary_and_in_the_gaps():
    sweep = Sweep(Experiment(metric="roc-auc"), {"depth": [1, 2]}, 2)
    scores = results([0.7, 0.8], [0.75, 0.65])
    assert "ROC AUC comes from depth 1: 0.750 (seeds: 0.700, 0.800)" in sweep.summary(scores)[0]
    assert "%" not in " ".join(sweep.summary(scores))
    gaps = [rank.gap_in_words() for rank in sweep.ranking(scores)]
    assert gaps == ["the best", "0.050 (seeds: -0.050, 0.150): inconclusive"]


def test_partial_results_pair_only_the_seeds_that_both_cells_have():
    sweep, scores = depths(3, 3), results([0.9, 0.8, 0.7], [0.5, 0.6, 0.1], [0, 0, 0])
    scores[0] = scores[7] = scores[2] = scores[5] = scores[8] = None
    _, second = sweep.ranking(scores)
    assert (second.gap.mean, second.gap.runs) == (pytest.approx(0.2), 1)
    assert second.within_noise is None
    assert sweep.cells(scores)[2].validation is None
    assert sweep.summary(scores)[1].startswith("Inconclusive, as one seed")
    assert sweep.summary([None] * 9) == ["This leaves out 9 unfinished runs."]


def test_a_diverged_run_counts_and_is_marked_and_a_refused_one_has_no_score():
    sweep, refused = depths(2, 2), Result(error="No room.")
    scores = [Result(*[0.8] * 4), refused, Result(*[0.2] * 4, diverged=True), refused]
    diverged, failed = sweep.cells(scores)
    assert (diverged.diverged, diverged.validation.mean) == (1, 0.5)
    assert (failed.error, failed.validation) == ("No room.", None)
    assert "1 run overflowed" in sweep.summary(scores)[1]
    assert sweep.summary(scores)[2].endswith("depth 2. No room.")


def test_cells_on_different_graphs_are_no_rivals():
    sweep = Sweep(BASE, {"homophily": [0.1, 0.9], "rule": ["mlp", "symmetric"]}, 1)
    scores = results([0.6], [0.3], [0.6], [0.9])
    winners = [rank.cell.values for rank in sweep.ranking(scores) if rank.place == 1]
    assert [values["rule"] for values in winners] == ["mlp", "symmetric"]
    assert sweep.summary(scores)[0].startswith("With homophily 0.1, the best")


def test_cells_that_an_axis_does_not_touch_are_ranked_once():
    sweep = Sweep(BASE, {"rule": ["mlp", "chebyshev"], "order": [2, 3]}, 1)
    scores = results([0.9], [0.9], [0.5], [0.6])
    assert (len(sweep.cells(scores)), len(sweep.ranking(scores))) == (4, 3)
    assert "comes from No edges (MLP):" in sweep.summary(scores)[0]


def test_the_csv_has_a_row_for_each_finished_run():
    sweep = Sweep(BASE, {"self-loop": [0, 2]}, 2)
    scores = [
        Result(1, 0.5, 0.25, 0.25),
        Result(error="=a.csv, is bad"),
        None,
        Result(diverged=True),
    ]
    scored, refused, diverged = csv.DictReader(io.StringIO(sweep.to_csv(scores)))
    assert (scored["self-loop"], scored["seed"], scored["test"]) == ("0.0", "0", "0.25")
    assert (refused["test"], refused["error"]) == ("", "'=a.csv, is bad")
    assert (diverged["seed"], diverged["diverged"]) == ("1", "True")


def test_the_csv_adds_the_graphs_name_and_every_setting_after_its_released_columns():
    graph = replace(small_graph(), name="=cmd\r\udcff.csv")
    base = Experiment(graph, hidden=7, rule="gat", cut="0-1")
    text = Sweep(base, {"dropout": [0.1]}, 1).to_csv([Result()])
    released = "graph,rule,model,depth,dropout,seed,metric,train,validation,test,accuracy,diverged"
    assert text.encode().startswith(f"{released},error,graph-name,".encode())
    (row,) = csv.DictReader(io.StringIO(text, newline=""))
    assert (row["graph-name"], row["heads"], row["order"]) == ("'=cmd\r?.csv", "8", "")
    settings = {name: row[spelled(name)] for name in OPTIONS if row[spelled(name)]}
    assert Experiment(**settings, data=graph).digest == base.change(dropout=0.1).digest


@pytest.mark.parametrize(
    ("axes", "seeds", "message"),
    [
        ({"order": [2, 3]}, 1, "order K has no effect on any cell"),
        ({"colour": [1]}, 1, "'colour' is not a setting"),
        ({"depth": []}, 1, "at least one value for depth"),
        ({"depth": [2, 65]}, 1, "depth must be a whole number from 1 to 64, not '65'"),
        ({}, 0, "seeds must be a whole number from 1"),
        ({"seed": [2**31 - 1]}, 2, "The last of 2 seeds"),
        ({"depth": range(1, 65)}, 10**6, "64,000,000 runs would take about .* days"),
    ],
)
def test_a_sweep_that_cannot_work_says_why(axes, seeds, message):
    with pytest.raises(UserError, match=message):
        _ = Sweep(BASE, axes, seeds).experiments
