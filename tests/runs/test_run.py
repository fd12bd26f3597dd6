import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.manifold import TSNE, trustworthiness

import gcnviz
from gcnviz.analysis.projection import has_collapsed
from gcnviz.errors import UserError
from gcnviz.experiment import Experiment
from gcnviz.nn.training import Trainer
from gcnviz.runs.run import LiveRun, shared_run

SMALL = Experiment(nodes=100, depth=3, epochs=9, device="cpu")


@pytest.fixture(scope="module")
def run():
    return gcnviz.train(SMALL)


def test_the_same_experiment_gives_the_same_numbers_and_pictures(run):
    again = LiveRun(SMALL)  # Drawn while it trains, where the other is drawn afterwards.
    for one, other in zip(run.frames(), again.frames(), strict=True):
        assert_array_equal(one.activations, other.activations)
        assert_array_equal(one.points, other.points)
    assert (run.history, run.accuracy) == (again.history, again.accuracy)


@pytest.mark.parametrize(("layer", "width"), [(0, 32), (1, 16), (2, 16), (3, 5), (None, 16)])
def test_every_layer_has_a_frame_at_each_key_epoch(run, layer, width):
    frames = list(run.frames(layer))
    assert [frame.epoch for frame in frames] == [0, 1, 2, 3, 4, 6, 8, 9]
    assert {(f.activations.shape, f.points.shape) for f in frames} == {((100, width), (100, 2))}


def test_layer_zero_is_the_features_and_the_output_gives_each_epochs_score(run):
    assert_array_equal(next(run.frames(0)).activations, run.graph.features)
    for frame in run.frames(run.output):
        right = frame.activations.argmax(axis=1) == run.graph.labels
        expected = run.history[frame.epoch].validation_score
        assert right[run.split.validation].mean() == pytest.approx(expected)


def test_the_reported_epoch_can_be_rewound_to_though_it_is_no_key_epoch():
    run = gcnviz.train(Experiment(nodes=100, seed=1))
    right = run.layers(run.reported, [2])[2].argmax(axis=1) == run.graph.labels
    assert run.reported not in run.schedule
    assert right[run.split.test].mean() == pytest.approx(run.accuracy)


@pytest.mark.parametrize("layer", [-1, 4, 1.5, "1"])
def test_a_layer_that_does_not_exist_is_named_with_the_range(run, layer):
    with pytest.raises(UserError, match="layer must be a whole number from 0 to 3"):
        next(run.frames(layer))


def test_a_run_that_stops_early_ends_on_a_frame_of_its_last_epoch():
    run = gcnviz.train(SMALL.change(epochs=2000, stopping="patience"))
    last = list(run.key_epochs())[-1]
    assert last == len(run.history) - 1 < 2000
    assert run.is_last(last)


def test_rows_that_are_parallel_but_for_rounding_are_drawn_as_one_spot(run):
    random = np.random.default_rng(0)
    lengths = random.uniform(1, 3, (run.graph.nodes, 1))
    parallel = (lengths * random.uniform(size=16)).astype(np.float32)
    assert not run.frame(0, parallel, None).points.any()
    assert run.frame(0, parallel[:, :1], None).points.any()
    assert run.frame(0, parallel + 1e-3 * random.normal(size=parallel.shape), None).points.any()


def test_two_units_are_drawn_as_they_are():
    frame = next(LiveRun(SMALL.change(bottleneck=True)).frames())
    assert_array_equal(frame.points, frame.activations)


@pytest.mark.parametrize("depth", [2, 16])
def test_no_key_frame_is_less_trustworthy_than_a_fresh_scikit_learn_tsne(depth):
    frames = list(gcnviz.train(Experiment(nodes=200, depth=depth)).frames())
    for frame in (frames[0], frames[1], frames[8], frames[-1]):
        if has_collapsed(frame.activations):
            continue
        h = frame.activations / np.abs(frame.activations).max()
        fresh = TSNE(random_state=0, max_iter=500).fit_transform(h)
        ours, theirs = (trustworthiness(h, xy, n_neighbors=10) for xy in (frame.points, fresh))
        assert ours > theirs - 0.02, f"at epoch {frame.epoch}"


def test_a_run_that_overflows_keeps_its_finite_frames_and_says_so():
    run = gcnviz.train(Experiment(nodes=100, rule="sum", depth=24, learning_rate=10, epochs=20))
    frames = list(run.frames())
    assert run.diverged
    assert [f.epoch for f in frames] == [e for e in run.schedule if e < len(run.history)] != []
    assert all(np.isfinite(f.activations).all() and np.isfinite(f.points).all() for f in frames)
    assert f"overflowed at epoch {len(run.history)}" in dict(run.findings)["exploding"]


def test_a_run_that_overflows_before_training_still_shows_its_last_finite_layer():
    run = gcnviz.train(Experiment(nodes=100, rule="sum", depth=64, self_loop=10, epochs=2))
    layer = run.last_finite(0, run.last_hidden)
    (frame,) = run.frames(layer)
    assert 0 < layer < run.last_hidden
    assert np.isfinite(frame.points).all()
    assert np.isfinite(run.thumbnail()).all()
    assert list(run.frames(layer + 1)) == []
    assert run.findings[0].kind == "exploding"


@pytest.mark.parametrize("model", ["gcn", "label-propagation"])
def test_chances_sum_to_one_and_favour_the_highest_score(model):
    run = gcnviz.train(SMALL.change(model=model, depth=1))
    scores = run.layers(run.reported, [1])[1]
    assert_allclose(run.chances(scores).sum(axis=1), 1)
    assert_array_equal(run.chances(scores).argmax(axis=1), scores.argmax(axis=1))


def test_threads_that_follow_one_run_train_each_epoch_once(monkeypatch):
    experiment, steps, step = SMALL.change(epochs=30, seed=77), [], Trainer.step
    alone = gcnviz.train(experiment)

    def counted(trainer):
        steps.append(trainer.settings)
        step(trainer)

    def follow(run):
        return [run.layers(e, [2])[2] for e in run.key_epochs() if e is not None]

    monkeypatch.setattr(Trainer, "step", counted)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            seen = list(pool.map(lambda _: follow(shared_run(experiment)), range(4)))
    finally:
        sys.setswitchinterval(interval)
    assert steps.count(experiment.settings) == 31
    assert_array_equal(seen, [follow(alone)] * 4)
