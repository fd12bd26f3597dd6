import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import fmean

import numpy as np
import pytest
import torch
from sklearn import metrics
from torch.nn.functional import cross_entropy

from gcnviz.experiment import Experiment
from gcnviz.nn.metrics import METRICS
from gcnviz.nn.network import Network
from tests.nn import formulas
from tests.nn.small import SPLIT, assert_close, network, small_graph, trained

# Between them: dense and sparse features, every kernel, BLAS, and each kind of dropout.
VARIED = [
    {"depth": 3},
    {"model": "dropedge", "graph": small_graph(sparse=True)},
    {"model": "gcnii", "hidden": 70},
    {"rule": "spectral"},
]


def varied_histories():
    return [trained(network(**settings, epochs=20)).history for settings in VARIED]


@pytest.mark.parametrize("model", ["gcn", "gcnii"])
@pytest.mark.parametrize("decay_on", ["first", "all"])
def test_training_is_torchs_adam_on_the_penalised_formula(model, decay_on):
    settings = {"dropout": 0.0, "weight_decay": 0.1, "bias": True, "epochs": 8}
    ours, plain = (network(model=model, decay_on=decay_on, **settings) for _ in range(2))
    layers, labels = plain.model.layers, torch.tensor(plain.graph.labels)
    rates = dict.fromkeys(
        plain.parameters if decay_on == "all" or model == "gcnii" else layers[0].W, 0.1
    )
    rates |= {layer.W[0]: 0.01 for layer in layers[1:-1]}
    for W, rate in rates.items():
        W.register_hook(lambda gradient, W=W, rate=rate: gradient + rate * W.detach())
    adam = torch.optim.Adam(plain.parameters, lr=0.01)
    for _ in range(8):
        adam.zero_grad()
        cross_entropy(formulas.stages(plain)[-1][SPLIT.train], labels[SPLIT.train]).backward()
        adam.step()
    last = trained(ours).history[-1]
    assert_close(ours.model.snapshot(), plain.model.snapshot())
    parts = [(plain.scores().detach()[nodes], labels[nodes]) for nodes in SPLIT[:2]]
    expected = [cross_entropy(*part) for part in parts]
    expected += [metrics.accuracy_score(truth, own.argmax(dim=1)) for own, truth in parts]
    assert_close(np.array(last), np.array(expected))


def test_without_stopping_the_best_validation_epoch_is_reported():
    trainer = trained(network(epochs=60))
    ranks = [(-epoch.validation_score, epoch.validation_loss) for epoch in trainer.history]
    assert len(ranks) == 61
    assert trainer.reported == ranks.index(min(ranks)) < 60
    assert trainer.score(trainer.validation, "accuracy") == -min(ranks)[0]


def test_patience_stops_that_many_epochs_after_the_lowest_validation_loss():
    trainer = trained(network(stopping="patience", patience=7))
    losses = [epoch.validation_loss for epoch in trainer.history]
    assert trainer.reported == np.argmin(losses) == len(losses) - 8


def test_the_papers_rule_stops_once_the_penalised_loss_exceeds_its_recent_mean():
    def penalised(epochs):
        trainer = trained(network(epochs=epochs, weight_decay=0.1))
        first = trainer.network.model.layers[0].W[0].detach()
        return trainer.history[-1].validation_loss + 0.1 * float(first.square().sum()) / 2

    trainer = trained(network(stopping="paper", patience=5, weight_decay=0.1))
    last = len(trainer.history) - 1
    losses = [penalised(epochs) for epochs in range(last - 6, last + 1)]
    assert 7 < trainer.reported == last < 200
    assert losses[-1] > fmean(losses[-6:-1])
    assert losses[-2] <= fmean(losses[-7:-2])


def test_a_model_without_weights_is_done_after_one_evaluation():
    trainer = trained(network(model="label-propagation"))
    assert [epoch.train_score for epoch in trainer.history] == [1]


def test_a_run_that_overflows_keeps_its_last_finite_result():
    trainer = trained(network(rule="sum", depth=24, learning_rate=10.0, activation="linear"))
    assert trainer.diverged
    assert 0 < len(trainer.history) < 200
    assert np.isfinite(trainer.history).all()
    assert trainer.result.isfinite().all()


def test_a_run_that_overflows_at_once_has_no_score():
    trainer = trained(network(rule="sum", depth=64, self_loop=10.0, activation="linear"))
    assert trainer.diverged and not trainer.history
    assert np.isnan(trainer.score(trainer.test, "accuracy"))


def test_the_seed_alone_sets_the_run():
    state = torch.get_rng_state()
    first, again, other = (trained(network(seed=seed, epochs=5)).history for seed in (1, 1, 2))
    assert first == again != other
    assert torch.equal(state, torch.get_rng_state())


def test_runs_on_two_threads_at_once_repeat_exactly():
    alone, interval = varied_histories(), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(2) as pool:
            together = [pool.submit(varied_histories) for _ in range(2)]
    finally:
        sys.setswitchinterval(interval)
    assert [future.result() for future in together] == [alone, alone]


def test_another_process_gives_the_same_numbers():
    script = "from tests.nn.test_training import *; print(varied_histories())"
    environment = os.environ | {"PYTHONHASHSEED": "7", "OMP_NUM_THREADS": "3"}
    root = Path(__file__).parents[2]
    text = subprocess.check_output(
        [sys.executable, "-c", script], cwd=root, env=environment, text=True
    )
    assert text.strip() == str(varied_histories())


@pytest.mark.filterwarnings("ignore:y_pred contains classes")
@pytest.mark.parametrize(("classes", "present"), [(2, 2), (5, 5), (5, 3)])
def test_metrics_are_scikit_learns_with_ties_and_absent_classes(classes, present):
    random = np.random.default_rng(0)
    labels = random.integers(present, size=200) * (random.random(200) < 0.6)
    scores = torch.tensor(random.standard_normal((20, classes))[random.integers(20, size=200)])
    chances, guesses = scores.softmax(dim=1), scores.argmax(dim=1)
    expected = {
        "accuracy": metrics.accuracy_score(labels, guesses),
        "balanced-accuracy": metrics.balanced_accuracy_score(labels, guesses),
        "roc-auc": fmean(metrics.roc_auc_score(labels == c, chances[:, c]) for c in range(present)),
    }
    found = {name: float(metric(scores, torch.tensor(labels))) for name, metric in METRICS.items()}
    assert found == pytest.approx(expected)


def test_roc_auc_of_a_single_class_is_chance():
    assert METRICS["roc-auc"](torch.eye(3), torch.zeros(3).long()) == 0.5


@pytest.mark.parametrize(
    ("graph", "model", "depth", "seeds", "target"),
    [
        ("cora", "gcn", 2, 5, 0.805),
        ("citeseer", "gcn", 2, 3, 0.695),
        ("cora", "sgc", 2, 2, 0.795),
        ("cora", "appnp", 10, 2, 0.82),
    ],
)
def test_the_defaults_reach_their_accuracy(real_data, graph, model, depth, seeds, target):
    def accuracy(seed):
        experiment = Experiment(graph, model=model, depth=depth, seed=seed, device="cpu")
        split = experiment.load_split()
        trainer = trained(Network(experiment.load_graph(), split, experiment.settings), split)
        return trainer.score(trainer.test, "accuracy")

    assert fmean(map(accuracy, range(seeds))) >= target
