"""The probe, against solutions that share no code with it."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

import gcnviz
from gcnviz import Experiment
from gcnviz.analysis.probe import probe_scores
from gcnviz.diagnosis.baselines import probe_score, smoothed_features
from gcnviz.diagnosis.layer_measures import measure_layers
from gcnviz.graph import Split
from tests.nn.small import SPLIT, small_graph


def optimum(h, labels, train):
    """Every node's logits by Newton's method, for classes of equal size.

    The gradient is written in the chances' distance from 1/K, so that nothing cancels.
    """
    rows, classes = normalize(h.astype(np.float64)), labels.max() + 1
    rows -= rows[train].mean(axis=0)
    x = np.c_[rows, np.ones(len(rows))]
    known, weights = x[train], np.zeros((x.shape[1], classes))
    pull = np.vstack([rows[train].T @ np.eye(classes)[labels[train]], np.zeros(classes)])
    penalty = np.append(np.full(rows.shape[1], 0.1), 1e-9)
    for _ in range(8):
        raised = np.expm1(known @ weights)
        mean = raised.mean(axis=1, keepdims=True)
        excess = (raised - mean) / (classes * (1 + mean))
        gradient = known.T @ excess - pull + penalty[:, None] * weights
        bends = np.array([np.diag(p) - np.outer(p, p) for p in excess + 1 / classes])
        hessian = np.einsum("ni,nj,nkl->ikjl", known, known, bends, optimize=True)
        hessian = hessian.reshape(weights.size, -1) + np.diag(penalty.repeat(classes))
        weights -= np.linalg.solve(hessian, gradient.ravel()).reshape(weights.shape)
    return x @ weights


@pytest.mark.parametrize("sparse", [False, True])
def test_the_probe_is_a_logistic_regression_on_unit_rows_of_any_size(sparse):
    graph = small_graph(sparse)
    rows = normalize(graph.features)
    model = LogisticRegression(C=10, tol=1e-8).fit(rows[SPLIT.train], graph.labels[SPLIT.train])
    scores = probe_scores(graph.features * np.float32(1e-30), graph, SPLIT, SPLIT.test)
    assert_allclose(np.exp(scores), model.predict_proba(rows[SPLIT.test]), atol=0.001)


@pytest.mark.parametrize("seed", [0, 1])
def test_the_probe_finds_the_optimum_until_only_rounding_is_left(seed):
    experiment = Experiment(seed=seed)
    graph, split = experiment.load_graph(), experiment.load_split()
    for hops, (x, _) in zip(range(257), smoothed_features(experiment), strict=False):
        if hops in (0, 2, 16, 32, 64, 96, 128):
            found = probe_scores(x, graph, split, np.arange(graph.nodes)).argmax(axis=1)
            exact = optimum(x, graph.labels, split.train).argmax(axis=1)
            assert (found == exact).mean() > 0.995, hops
    assert np.isnan(probe_score(experiment, x))


@pytest.mark.filterwarnings("error")
def test_a_collapsing_network_never_reads_better_as_it_collapses():
    run = gcnviz.train(Experiment(depth=16))
    readings = measure_layers(run, 200).probe
    assert np.isnan(readings[13:16]).all()
    assert np.nanmax(measure_layers(run, 90).probe) < 1  # Close to rounding, and with no warning.
    assert np.nanmax(readings[4:]) < readings[3] + 0.03


def test_rounding_is_that_of_the_dtype():
    graph = small_graph()
    h = 1 + 1e-6 * graph.features.astype(np.float64)
    assert probe_scores(h, graph, SPLIT, SPLIT.test) is not None
    assert probe_scores(h.astype(np.float32), graph, SPLIT, SPLIT.test) is None
    assert probe_scores(np.zeros((30, 4)), graph, SPLIT, SPLIT.test) is None


def test_a_report_says_why_its_probe_has_no_reading():
    graph = Experiment("karate").load_graph()
    report = gcnviz.inspect([np.eye(34), np.ones((34, 4)), np.ones((34, 4))], graph)
    assert report.layers["probe"].isna().tolist() == [False, True, True]
    assert sum("rounding errors" in note for note in report.notes) == 1


@pytest.mark.parametrize(("train", "classes"), [([1, 4], {1}), ([0, 2, 3, 5], {0, 2})])
def test_the_probe_answers_only_with_classes_that_it_has_seen(train, classes):
    graph, split = small_graph(), Split(np.array(train), SPLIT.validation, SPLIT.test)
    scores = probe_scores(graph.features, graph, split, np.arange(30))
    assert set(scores.argmax(axis=1)) == classes
