"""What each step's words claim, checked on that step's own scene, before and after its reveal."""

from itertools import islice
from statistics import fmean

import numpy as np
import pytest

from gcnviz.analysis.projection import has_collapsed, spread
from gcnviz.analysis.smoothness import distance_from_limit, rayleigh_quotient, reach
from gcnviz.arithmetic import working
from gcnviz.diagnosis import layer_measures
from gcnviz.diagnosis.baselines import guessing_score, probe_score, smoothed_features
from gcnviz.drawing.reel import Notes
from gcnviz.drawing.response import support
from gcnviz.lessons import all_lessons
from gcnviz.runs.run import shared_run
from gcnviz.serving.steps import finish
from gcnviz.spectral import eigen, filters, fourier
from gcnviz.views.depth import by_hand
from gcnviz.views.spectrum import derivation, filter_bench, signals
from gcnviz.views.verdict import diagnosis

SEEDS = (0, 1)
STEPS = {step.title: step for lesson in all_lessons().values() for step in lesson.steps}
CLAIMS = {}
pytestmark = pytest.mark.usefixtures("lesson_runs")


def train(experiment):
    return shared_run(experiment).train()


def claim(title):
    return lambda check: CLAIMS.setdefault(title, check)


def runs(scene, **changes):
    """A deep network is slow, so it is trained only with the seed that the lesson shows."""
    seeds = SEEDS if scene.experiment["depth"] < 16 else [scene.experiment.seed]
    return [train(scene.experiment.change(seed=seed, **changes)) for seed in seeds]


def scores(scene, part="validation", **changes):
    return np.array([run.score(part) for run in runs(scene, **changes)])


def verdict(scene):
    *_, last = (item for item in diagnosis(train(scene.experiment)) if isinstance(item, Notes))
    return last.notes[0].label


def laplacian(scene):
    graph = scene.experiment.load_graph()
    return signals.laplacian_of(graph, scene.values["laplacian"])


def signal(scene):
    which = [scene.values[name] for name in ("signal", "which", "node")]
    return finish(signals.make_signal(scene.experiment, *which)).values


def response(scene):
    knobs = {k: v for k, v in scene.values.items() if k not in ("signal", "which", "node")}
    return filter_bench.chosen_filter(scene.experiment, **knobs)


def filtered(scene):
    return filters.apply(*response(scene), signal(scene))


def vector(scene):
    return eigen.basis(laplacian(scene)).vectors[:, scene.values["number"] - 1]


def stage(scene):
    return derivation.STAGES[scene.values["stage"]].rule


def hopped(scene, further=0):
    """The numbers that the view by-hand shows at the step's hop, by the nodes' names."""
    graph, hops = by_hand.DOZEN.load_graph(), scene.values["hops"] + further
    power = np.linalg.matrix_power(by_hand.operator(scene.values["mix"]), hops)
    return dict(zip(graph.node_names, power @ graph.features[:, 0], strict=True))


def misleading(numbers):
    return [name for name, value in numbers.items() if (value > 0) != (name >= "G")]


def mistaken(run):
    guesses = run.layers(run.last_kept, [run.output])[run.output].argmax(axis=1)
    return [run.graph.node_name(i) for i in np.flatnonzero(guesses != run.graph.labels)]


@claim("Twelve nodes, twelve numbers")
def _(before, after):
    numbers, edges = hopped(before), by_hand.operator("sum") - np.eye(12)
    assert misleading(numbers) == ["C", "J"]
    assert (numbers["C"], numbers["J"]) == (3, -3)
    values = np.array(list(numbers.values()))
    assert (values[edges[2] > 0] < 0).all() and (values[edges[9] > 0] > 0).all()


@claim("Ask the neighbours")
def _(before, after):
    edges, values = by_hand.operator("sum"), np.array(list(hopped(before).values()))
    assert edges[before.values["follow"]].sum() == 5
    assert values[edges[after.values["follow"]] > 0].tolist() == [9, -3, 6, 3]
    assert (hopped(after)["C"], hopped(after)["J"]) == pytest.approx((-4.2, 3.75))
    assert not misleading(hopped(after))


@claim("Too many hops")
def _(before, after):
    assert np.argwhere(by_hand.operator("sum")[:6, 6:]).tolist() == [[5, 0]]  # F and G
    assert not misleading(hopped(before))
    assert list(hopped(after).values()) == pytest.approx([0.3] * 12, abs=0.1)


@claim("Why divide?")
def _(before, after):
    weights = by_hand.operator("gcn")
    assert weights[1, 2] < weights[1, 3] < weights[1, 0]  # C has 4 neighbours, D 3 and A 2.
    now, later = (np.abs(list(hopped(after, further).values())) for further in (0, 1))
    assert 1000 < np.median(now) < now.max() < 10_000
    assert later.max() / now.max() == pytest.approx(4, abs=0.3)
    assert all(max(map(abs, hopped(before, hops).values())) <= 9 for hops in range(-5, 200))


@claim("A network that hops")
def _(before, after):
    run = train(before.experiment)
    assert before.experiment["depth"] == 2
    assert sorted(run.graph.labels[run.split.train]) == [0, 1]
    for seed in range(3):
        runs = (train(scene.experiment.change(seed=seed)) for scene in (before, after))
        assert [*map(mistaken, runs)] == [[], ["C", "J"]]


@claim("A graph as three matrices")
def _(before, after):
    assert not laplacian(before).matrix.sum(axis=1).any()


@claim("Cut the bridge")
def _(before, after):
    whole, cut = (eigen.eigenvalues(laplacian(scene)) for scene in (before, after))
    assert 0 == whole[0] < whole[1] < whole[2] / 10
    assert 0 == cut[1] < cut[2]


@claim("Eigenvectors are waves")
def _(before, after):
    assert np.count_nonzero(np.diff(np.sign(vector(before)))) == 1
    assert np.diff(np.sign(vector(after))).all()
    assert (
        abs(np.corrcoef(vector(before), np.cos(np.pi * (np.arange(16) + 0.5) / 16))[0, 1]) > 0.999
    )


@claim("Waves on a real network")
def _(before, after):
    assert (vector(before) > 0).all()
    agree = ((vector(after) > 0) == after.experiment.load_graph().labels).sum()
    assert max(agree, 34 - agree) >= 32


@claim("Every signal is a sum of waves")
def _(before, after):
    noise, half = (fourier.transform(laplacian(s), signal(s)) ** 2 for s in (before, after))
    assert half[:10].sum() > 0.9 * half.sum()
    assert all(quarter.sum() > 0.1 * noise.sum() for quarter in np.split(noise, 4))


@claim("The highest frequency")
def _(before, after):
    assert eigen.eigenvalues(laplacian(before))[-1] == pytest.approx(2)
    assert eigen.eigenvalues(laplacian(after))[-1] < 1.995
    assert np.trace(np.linalg.matrix_power(laplacian(after).graph.adjacency.toarray(), 3)) > 0


@claim("Keep the low frequencies")
def _(before, after):
    stages = [signal(before), filtered(before), filtered(after)]
    assert (np.diff([rayleigh_quotient(laplacian(before), x) for x in stages]) < -0.1).all()
    assert abs(stages[2]).max() < abs(stages[1]).max() / 2


@claim("Keep the high frequencies")
def _(before, after):
    rows = abs(filtered(after)).reshape(12, 12).mean(axis=1)
    assert rows[5:7].min() > 2 * np.delete(rows, [5, 6]).max()
    assert ((filtered(before) > 0.5) == signal(before)).all()


@claim("Heat spreads")
def _(before, after):
    assert after.values["time"] == 10 * before.values["time"]
    own, other = np.split(filtered(after), 2)
    assert own.min() > 0.8 * own.max()
    assert own.sum() > 3 * other.sum()


@claim("A filter without eigenvectors")
def _(before, after):
    hops = reach(before.experiment.load_graph(), before.values["node"])
    assert [hops[abs(filtered(scene)) > 1e-9].max() for scene in (before, after)] == [1, 3]


@claim("Any filter, nearly")
def _(before, after):
    def order_needed(scene):
        (L, g), at = response(scene), np.linspace(0, 2, 200)
        errors = [abs(filters.approximation(L, g, k)(at) - g(at)).max() for k in range(31)]
        return next(k for k, error in enumerate(errors) if error < 0.02)

    def error(scene, order):
        (L, g), at = response(scene), np.linspace(0, 2, 400)
        return abs(filters.approximation(L, g, order)(at) - g(at)).max()

    assert order_needed(after) >= 3 * order_needed(before)
    assert order_needed(before) == 4
    assert error(after, 16) < error(before, 4) < error(after, 14)


@claim("A GCN layer is a filter")
def _(before, after):
    (L, one), (_, eight) = response(before), response(after)
    at = eigen.eigenvalues(L)
    assert np.allclose(one(at), 1 - at)
    assert (abs(one(at[1:])) < 1).all()
    assert eight(at)[0] == 1
    assert eight(at[at > 0.3]).max() < 0.1


@claim("The convolution theorem")
def _(before, after):
    assert derivation.ring_panels()[1] < 1e-12


@claim("Learn every gain")
def _(before, after):
    assert (scores(before, "train", rule=stage(before)) > 0.95).all()
    assert (scores(after, rule=stage(after)) > scores(before, rule=stage(before)) + 0.1).all()


@claim("A polynomial instead")
def _(before, after):
    def growth(rule):
        small, large = (derivation.counts(s.experiment.change(rule=rule)) for s in (before, after))
        return np.divide(large, small)

    assert growth("spectral")[1] == 16
    for rule in ("polynomial", "chebyshev", "first-order", "single-parameter", "renormalized"):
        assert growth(rule) == pytest.approx([1, 4], rel=0.03)


@claim("One hop, and one set of weights")
def _(before, after):
    assert fmean(scores(before, rule=stage(before)) - scores(after, rule=stage(after))) < 0.05
    two, one = (
        runs(scene, rule=stage(scene))[0].network.model.snapshot() for scene in (before, after)
    )
    assert two.nbytes == 2 * one.nbytes


@claim("The renormalisation trick")
def _(before, after):
    graph = after.experiment.load_graph()
    plain, looped = (signals.laplacian_of(graph, kind) for kind in ("normalized", "renormalized"))
    power = after.values["power"]
    assert ((2 - eigen.eigenvalues(plain)) ** power).max() == 2**20
    assert ((1 - eigen.eigenvalues(looped)) ** power).max() == 1
    assert support(looped)[1] < support(plain)[1] - 0.1


@claim("The GCN")
def _(before, after):
    assert (scores(after) > scores(before) + 0.3).all()


@claim("Four labels")
def _(before, after):
    for run in runs(before):
        assert len(run.split.train) == run.graph.classes == 4
        assert run.layers(0, [run.last_hidden])[run.last_hidden].shape == (34, 2)
        assert run.accuracy > 0.5


@claim("One node under the microscope")
def _(before, after):
    for scene in (before, after):
        node = scene.values["node"]
        for run in runs(scene):
            shares = working.contributions(run, run.reported, node)[1]
            assert reach(run.graph, node)[shares != 0].max() == scene.experiment["depth"]


@claim("Features without edges")
def _(before, after):
    assert all(max(epoch.train_score for epoch in run.history) > 0.85 for run in runs(before))
    assert (scores(after) > scores(before) + 0.15).all()


@claim("Edges without features")
def _(before, after):
    assert (scores(after, "test", rule="mlp") < scores(before, "test")).all()
    assert (scores(before, "test") < scores(after, "test")).all()


@claim("Fewer still")
def _(before, after):
    for scene in (before, after):
        assert (scores(scene) > scores(scene, rule="mlp") + 0.1).all()
    for rule in after.values["rules"]:
        assert (scores(after, rule=rule) < scores(before, rule=rule)).all()


@claim("Sum or average")
def _(before, after):
    summed, normalised = worked(before), worked(after)
    degrees = before.experiment.load_graph().adjacency.sum(axis=1) + 1
    assert (degrees[[4, 10, 0]] - 1).tolist() == [3, 3, 16]
    assert (summed.coefficients == 1).all()
    expected = (degrees[4] * degrees[normalised.neighbours]) ** -0.5
    assert np.allclose(normalised.coefficients, expected)
    *_, frame = after.view.reel(after.experiment, **after.values)
    (table,) = [panel for panel in frame.panels if panel["name"] == "mix"]
    rows = [row[0]["text"] for row in table["rows"]]
    assert {"0.250 × node 10", "0.121 × node 0"} <= {*rows}
    assert expected.max() == 0.25


@claim("Sums explode")
def _(before, after):
    for run in runs(after):
        sizes = layer_measures.measure_layers(run, 0).norm
        assert sizes[-1] > 1000 * sizes[0]
    assert (scores(after) < 0.3).all()


@claim("Two ways to average")
def _(before, after):
    assert (abs(scores(after) - scores(after, rule="random-walk")) < 0.05).all()
    assert (scores(after) > scores(after, rule="sum") + 0.2).all()


@claim("Why self-loops")
def _(before, after):
    side = signal(before) == 1
    assert np.allclose(filtered(before)[~side], 0) and np.allclose(filtered(after)[side], 0)
    assert filtered(before)[side].min() > 0.5 and filtered(after)[~side].min() > 0.5
    looped = [
        s._replace(experiment=s.experiment.change(rule="renormalized")) for s in (before, after)
    ]
    assert np.allclose(*map(filtered, looped), atol=0.01)


@claim("Heavier self-loops")
def _(before, after):
    assert (scores(before) < scores(before, depth=2) - 0.15).all()
    assert (scores(after) > scores(before) + 0.05).all()


@claim("Smoothing alone")
def _(before, after):
    hops = dict(zip(range(257), smoothed_features(before.experiment), strict=False))
    for seed in SEEDS:
        split = before.experiment.change(seed=seed)
        probe = {k: probe_score(split, hops[k][0]) for k in (0, 3, 16, 128, 256)}
        assert probe[3] > max(probe[0], probe[128]) + 0.2 and np.isnan(probe[256])
        assert probe[16] > 0.8
    assert spread(hops[16][0]) < spread(hops[0][0]) / 20


@claim("A deep network")
def _(before, after):
    assert (scores(before) > 0.9).all()
    assert (scores(after) < 0.3).all() and (scores(after, "train") < 0.3).all()
    (run,) = runs(after)
    assert has_collapsed(run.layers(200, [15])[15])
    assert max(layer_measures.dead_units(run, 200))[0] >= 8
    assert (scores(after, propagating=2) < 0.5).all()
    assert [verdict(before), verdict(after)] == ["No fault found", "Fails to train"]


@claim("Too many hops, or too many layers?")
def _(before, after):
    assert (scores(before) < guessing_score(before.experiment, "validation") + 0.01).all()
    assert (scores(after) > 0.9).all()
    sixteen, gentle = scores(before, depth=16), {"learning_rate": 0.001, "epochs": 1000}
    assert (scores(before, depth=16, **gentle) > (sixteen + scores(after)) / 2).all()
    assert (scores(before, **gentle) < scores(before) + 0.15).all()
    assert all(max(layer_measures.dead_units(run, 200))[0] == 0 for run in runs(before))


@claim("It only looks like over-smoothing")
def _(before, after):
    assert (scores(before) < 0.4).all() and (scores(after) > 0.7).all()
    for run in runs(before):
        first, last = (np.linalg.norm(h) for h in run.layers(0, [1, 31]).values())
        assert last < first / 1000


@claim("A cure")
def _(before, after):
    assert (scores(before) < 0.3).all() and (scores(after) > 0.88).all()
    assert train(after.experiment.change(model="gcnii")).score("validation") > 0.6
    model, gains = runs(after)[0].network.model, np.linspace(-0.99, 1, 50)
    for depth in (32, 64):
        assert model.response(gains, after.experiment.change(depth=depth).settings).min() > 0.02


@claim("When low-pass is wrong")
def _(before, after):
    assert (scores(before) > scores(before, rule="mlp")).all()
    assert (scores(after) < scores(after, rule="mlp") - 0.05).all()
    assert (scores(after, model="gpr") > scores(after) + 0.05).all()


@claim("Hidden, but not erased")
def _(before, after):
    assert (scores(before) < 0.7).all() and (scores(after) > 0.88).all()
    assert (scores(after, depth=32) < 0.7).all()
    laplacian, distances, sizes = runs(before)[0].network.laplacian, [], []
    for scene in (before, after):
        x, log_size = next(islice(smoothed_features(scene.experiment), 16, None))
        assert probe_score(scene.experiment, x) > 0.85
        distances.append(distance_from_limit(laplacian, x) * np.exp(log_size))
        sizes.append(np.exp(log_size))
    assert distances[1] == pytest.approx(distances[0], rel=0.05)
    assert sizes[1] < sizes[0] / 20


def last_hidden(scene, measure):
    """A measure of the last hidden layer after training, for each seed."""
    tables = (layer_measures.measure_layers(run, 200) for run in runs(scene))
    return np.array([getattr(table, measure)[-2] for table in tables])


def growth(scene, epoch, **changes):
    """The last hidden layer's size over the first's, for each seed."""
    ends = (run.layers(epoch, [1, run.last_hidden]).values() for run in runs(scene, **changes))
    return np.array([np.linalg.norm(last) / np.linalg.norm(first) for first, last in ends])


def worked(scene):
    values = scene.values
    return working.working(train(scene.experiment), values["epoch"], 1, values["node"])


@claim("BatchNorm")
def _(before, after):
    assert (scores(before) < 0.3).all()
    assert (abs(scores(after) - scores(before, depth=2)) < 0.05).all()


@claim("The size alone")
def _(before, after):
    assert (growth(before, 0) < 0.01).all() and (growth(before, 200) < 0.1).all()
    assert (growth(after, 0) > 0.5).all() and (growth(after, 200) > 0.2).all()
    assert (last_hidden(after, "variety") < 0.05).all() and (scores(after) < 0.3).all()


@claim("Removing the mean")
def _(before, after):
    assert (scores(before) < 0.3).all() and (scores(after) > 0.88).all()
    assert (last_hidden(after, "probe") > 0.8).all()
    network = runs(after)[0].network
    x = network.input.astype(float)
    for _ in range(1000):
        x = x - network.laplacian.matrix @ x
        x = (x - x.mean(axis=0)) / x.std()
    assert np.linalg.norm(x, 2) > 0.99 * np.linalg.norm(x)


@claim("LayerNorm with a skip")
def _(before, after):
    assert (scores(after) > 0.9).all() and (scores(after) > scores(after, norm=None) + 0.1).all()
    assert (growth(after, 0, norm=None) > 5 * growth(after, 0)).all()


@claim("When depth helps")
def _(before, after):
    assert (scores(after) > scores(before) + 0.25).all()
    assert (scores(after, norm=None) < 0.3).all()


@claim("A mean cannot count")
def _(before, after):
    mean, total = worked(before), worked(after)
    others = mean.neighbours != 4
    assert others.sum() == 3 and np.allclose(mean.coefficients[1, others], 1 / 3)
    assert np.allclose(total.coefficients[0, others], 1)


@claim("The price of a sum")
def _(before, after):
    assert before.experiment["degree"] == 6
    assert (last_hidden(before, "norm") == 0).all()
    assert (growth(before, 0) > 50).all() and (scores(before) < 0.4).all()
    assert (abs(np.log2(growth(after, 200))) < 1).all() and (scores(after) > 0.85).all()


@claim("Separate weights for the node itself")
def _(before, after):
    (mean, sage), (mean_after, sage_after) = (
        [scores(scene, rule=rule) for rule in scene.values["rules"]] for scene in (before, after)
    )
    assert (np.minimum(mean, sage) > 0.8).all() and (sage_after < 0.6).all()
    assert (sage_after > mean_after + 0.05).all() and (mean - mean_after > sage - sage_after).all()


@claim("Attention")
def _(before, after):
    (untrained,), (shares,) = (worked(scene).coefficients for scene in (before, after))
    assert shares.min() > 0 and shares.sum() == pytest.approx(1)
    assert shares.std() < untrained.std()
    for run in runs(before):
        spreads = [
            [working.working(run, epoch, 1, node).coefficients.std() for node in range(40)]
            for epoch in (0, 200)
        ]
        assert fmean(spreads[1]) < fmean(spreads[0])


@claim("Does attention escape?")
def _(before, after):
    assert (scores(before) > 0.9).all() and (scores(after) < 0.65).all()
    shallow, deep = train(before.experiment), train(after.experiment)
    assert spread(deep.layers(200, [19])[19]) < spread(shallow.layers(200, [3])[3]) / 2


@claim("Was it the hops?")
def _(before, after):
    assert (scores(after) > 0.85).all() and (scores(after) > scores(before) + 0.25).all()


def answered(run):
    """Whether each node's class scores differ, at the last epoch."""
    return np.ptp(run.layers(run.last_kept, [run.output])[run.output], axis=1) > 0


def hops_to_a_beacon(graph):
    return np.min([reach(graph, node) for node in np.flatnonzero(graph.features.sum(axis=1))], 0)


def influence(scene):
    """Each node's share of the influence on the step's node."""
    sources = finish(train(scene.experiment).measuring_influence(scene.values["node"])).sources
    return sources / sources.sum()


def from_the_far_clique(scene):
    return influence(scene).reshape(-1, 8).sum(axis=1)[(scene.values["node"] // 8) ^ 1]


@claim("Twelve beacons")
def _(before, after):
    assert after.experiment["hidden"] == 4 * before.experiment["hidden"]
    narrow, wide = train(before.experiment), train(after.experiment)
    hops = hops_to_a_beacon(narrow.graph)
    assert (hops == 0).sum() == 12
    assert (answered(narrow) == (hops <= 2)).all() and (answered(wide) == (hops <= 2)).all()


@claim("More layers reach further")
def _(before, after):
    hops = hops_to_a_beacon(before.experiment.load_graph())
    assert hops.max() == 9 and (hops <= 6).mean() > 0.8
    for depth in (4, 6, 8):
        assert (answered(train(after.experiment.change(depth=depth))) == (hops <= depth)).all()
    assert train(after.experiment).history[-1].validation_score > 0.93


@claim("Where an answer comes from")
def _(before, after):
    node = after.values["node"]
    hops = reach(after.experiment.load_graph(), node)
    two, eight = (influence(scene) for scene in (before, after))
    assert ((two > 0) == (hops <= 2)).all() and ((eight > 0) == (hops <= 8)).all()
    assert 100 * eight[hops == 8].max() < eight[node]


@claim("Too deep again")
def _(before, after):
    assert (scores(after) < 0.3).all() and (scores(after, "train") < 0.35).all()
    assert (scores(after, init="identity", activation="elu") > 0.85).all()


@claim("Within reach")
def _(before, after):
    hops = reach(after.experiment.load_graph(), 3)
    assert np.isfinite(hops).sum() == 16 and hops[np.isfinite(hops)].max() == 3
    assert (scores(before) < 0.5).all() and (scores(after) < 0.5).all()


@claim("One edge for a whole clique")
def _(before, after):
    assert 0 < from_the_far_clique(after) < 0.1


@claim("Short cuts")
def _(before, after):
    one, other = after.experiment.load_graph().shortcuts.T
    assert (one // 16 == other // 16).all() and (one // 8 != other // 8).all()
    assert from_the_far_clique(after) > 3 * from_the_far_clique(before)
    assert (scores(after, "test") > 0.8).all()


@claim("Short cuts have a price")
def _(before, after):
    graph = after.experiment.load_graph()
    assert np.not_equal(*graph.labels[graph.shortcuts.T]).mean() > 0.7
    assert (scores(before) > 0.9).all() and (scores(after) < scores(before) - 0.05).all()


def test_every_step_has_its_claims_checked():
    assert CLAIMS.keys() == STEPS.keys()
    assert len(STEPS) == sum(len(lesson.steps) for lesson in all_lessons().values())


def test_a_verdict_is_shown_only_where_its_claim_is_checked():
    shown = [t for t, step in STEPS.items() if "verdict" in step.pictures + step.answer_pictures]
    # The first has no diagnosis, only the two scores that its claim compares.
    assert shown == ["One hop, and one set of weights", "A deep network"]
    assert all(step.pictures for step in STEPS.values())


@pytest.mark.parametrize("title", STEPS)
def test_the_claims_hold_with_no_download(title, monkeypatch):
    monkeypatch.setattr("gcnviz.lessons.lesson.at_hand", lambda _: False)
    before, after = STEPS[title].scene(), STEPS[title].scene(revealed=True)
    assert "cora" not in (before.experiment.graph, after.experiment.graph)
    CLAIMS[title](before, after)


@pytest.mark.parametrize("title", [title for title, step in STEPS.items() if step.offline])
def test_the_claims_hold_on_cora(title, real_data):
    before, after = STEPS[title].scene(), STEPS[title].scene(revealed=True)
    assert before.experiment.graph == "cora"
    CLAIMS[title](before, after)
