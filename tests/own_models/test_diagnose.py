"""`gcnviz.diagnose`: its verdicts on planted faults, its controls, and what it says it left out."""

import gc
import weakref
from functools import partial

import pytest
import torch
from torch import nn
from torch_geometric.nn import GCNConv, GINEConv, SAGEConv, SGConv

import gcnviz
from gcnviz import UserError
from gcnviz.inspection import fits
from tests.own_models.modules import Net, easy_to_train, small_data, trained
from tests.own_models.tasks import GraphClassifier, LinkPredictor, graph_accuracy, train

DATA = small_data()
FEATURES = DATA.x.shape[1]
diagnose = partial(gcnviz.diagnose, progress=False)


def fit_nodes(model, epochs=30):
    scores = trained(model, DATA, epochs).eval()(DATA.x, DATA.edge_index)
    return (scores.argmax(dim=1) == DATA.y)[DATA.val_mask].float().mean()


def fit_graphs(model, rate=0.01):
    train(model, "graphs", 4, rate)
    return graph_accuracy(model)


def kinds(diagnosis):
    return [finding.kind for finding in diagnosis.findings]


def scripted(scores, **more):
    """Nothing is trained. Each depth scores what the table says, and so do its controls."""

    def fit(model):
        model(DATA.x, DATA.edge_index)
        if not any(W.any() for W in model.parameters()):
            return scores["guess"]
        found = scores[len(model.convs)]
        return found[torch.initial_seed()] if isinstance(found, tuple) else found

    return diagnose(partial(Net, FEATURES, 5), fit, **more)


def test_a_healthy_graph_classifier_has_no_finding_and_its_scores_are_those_of_fit(capsys):
    state = torch.get_rng_state()
    diagnosis = gcnviz.diagnose(GraphClassifier, fit_graphs, depth=2, seeds=2, depths=[3])
    assert torch.equal(torch.get_rng_state(), state)
    assert diagnosis.findings == []
    assert diagnosis.verdict.startswith("no fault found: This network's depth is about right")
    assert "can only guess, it scores 0.5." in diagnosis.verdict
    assert capsys.readouterr().err.count("\n") == diagnosis.table["seeds"].sum()
    by_hand = [(torch.manual_seed(seed), fit_graphs(GraphClassifier(3)))[1] for seed in range(2)]
    row = diagnosis.table.iloc[1]
    assert (row["depth"], row["lowest"], row["highest"]) == (3, min(by_hand), max(by_hand))


def test_no_model_of_an_earlier_run_is_kept():
    models, alive = weakref.WeakSet(), []

    def fit(model):
        models.add(model)
        if len(model.convs) == 3:
            gc.collect()
            alive.append(len(models))
        return fit_nodes(model, epochs=1)

    diagnose(partial(Net, FEATURES, 5), fit, 2, 1, depths=[3])
    assert set(alive) == {1}


def test_a_network_that_only_its_hops_harm_is_over_smoothed():
    diagnosis = diagnose(partial(easy_to_train, FEATURES, 5), fit_nodes, 24, 1, depths=[2])
    assert (kinds(diagnosis), diagnosis.best_depth) == (["over-smoothed"], 2)
    assert "with edges in 2 layers and all the same weights" in diagnosis.verdict


def test_depth_that_adds_only_hops_needs_no_control():
    diagnosis = diagnose(partial(SGConv, FEATURES, 5), fit_nodes, 40, 1, depths=[2])
    assert kinds(diagnosis) == ["over-smoothed"]
    assert "adds hops, but no weights" in diagnosis.verdict


def test_a_link_predictor_whose_signal_fades_fails_to_train():
    def build(depth):
        model = LinkPredictor(depth)
        for conv in model.convs[1:]:
            nn.init.normal_(conv.lin.weight, std=0.01)
        return model

    def fit(model):
        return -train(model, "links", 15)[-1]

    diagnosis = diagnose(build, fit, 8, 1, depths=[1])
    assert kinds(diagnosis)[:2] == ["fails-to-train", "vanishing"]


def test_a_learning_rate_that_is_too_high_is_not_blamed_on_depth():
    diagnosis = diagnose(GraphClassifier, partial(fit_graphs, rate=0.4), 6, 1, depths=[1])
    assert kinds(diagnosis) == ["fails-to-train"]
    assert "a tenth of the learning rate" in diagnosis.findings[0].evidence


def test_an_overflow_is_a_finding_even_if_it_makes_fit_fail():
    def build(depth):
        model = Net(FEATURES, 5, depth)
        nn.init.normal_(model.convs[1].linear.weight, std=1e38 if depth > 2 else 0.1)
        return model

    def fit(model):
        assert trained(model, DATA, 3)(DATA.x, DATA.edge_index).isfinite().all()
        return 0.5

    diagnosis = diagnose(build, fit, 4, 1, depths=[2])
    assert (kinds(diagnosis), diagnosis.best_depth) == (["exploding"], 2)


@pytest.mark.parametrize("unit", [1, 100])
@pytest.mark.parametrize(
    ("scores", "kind"),
    [
        ({2: 0.4, 4: 0.6, 8: 0.8, 16: 0.8}, "too-shallow"),
        ({2: 0.8, 4: 0.8, 8: 0.8}, "no fault found"),
        ({2: 0.2, 4: 0.3, 8: 0.37, 16: 0.3}, "near chance"),
        ({2: 0.3, 4: 0.3, 8: 0.3, 16: 0.3}, "near chance"),
        ({2: (0.4, 0.8, 0.8), 4: 0.8, 8: 0.8}, "uncertain"),
    ],
)
def test_the_verdict_follows_the_scores_in_any_unit(scores, kind, unit):
    def scaled(score):
        return tuple(map(scaled, score)) if isinstance(score, tuple) else score * unit

    diagnosis = scripted({key: scaled(s) for key, s in (scores | {"guess": 0.3}).items()}, depth=2)
    assert diagnosis.verdict.startswith(f"{kind}: ")
    assert list(diagnosis.table.query("control == ''")["depth"]) == list(scores)


def test_controls_that_cannot_be_run_are_named_with_their_reasons():
    scores = {2: 0.8, 8: 0.4}
    diagnosis = diagnose(partial(Net, FEATURES, 5), lambda model: scores[len(model.convs)], 8, 1)
    assert kinds(diagnosis) == ["too-deep"]
    assert "KeyError: 4" in diagnosis.not_run["depth 4"]
    assert "no torch optimiser" in diagnosis.not_run["a tenth of the learning rate"]
    assert "No graph layer was seen" in diagnosis.not_run["few hops"]
    assert all(why in diagnosis.verdict for why in diagnosis.not_run.values())


def test_a_fit_that_fixes_the_seed_or_trains_another_model_is_told_so():
    def fixed(depth):
        torch.manual_seed(42)
        return Net(FEATURES, 5, depth)

    fit = partial(fit_nodes, epochs=2)
    assert "Every seed gave the very same run" in diagnose(fixed, fit, 2, 2, depths=[]).verdict
    other = diagnose(fixed, lambda _: fit(fixed(2)), 2, 1, depths=[])
    assert other.verdict.startswith("partly checked")
    assert "If it trains another model" in other.verdict


def test_a_model_whose_answer_passes_its_weights_by_is_no_measure_of_a_guess():
    class Bypassed(Net):
        def forward(self, x, edge_index):
            return super().forward(x, edge_index) + x[:, :5]

    build, fit = partial(Bypassed, FEATURES, 5), partial(fit_nodes, epochs=1)
    diagnosis = diagnose(build, fit, 2, 1, depths=[])
    assert "not constant" in diagnosis.not_run["its weights held at zero"]


@pytest.mark.parametrize("conv", ["typed edges", "sampled pairs", "stored edges"])
def test_withheld_layers_get_a_loop_at_each_node_of_each_batch(conv):
    layer, call = {
        "typed edges": (
            lambda: GINEConv(nn.Identity()),
            lambda f, x, edges: f(
                x, edges, torch.ones_like(edges[0])[:, None].float().expand(-1, 4)
            ),
        ),
        "sampled pairs": (lambda: SAGEConv(4, 4), lambda f, x, edges: f((x, x[:-1]), edges)),
        "stored edges": (lambda: GCNConv(4, 4, cached=True), lambda f, x, edges: f(x, edges)),
    }[conv]

    class Model(nn.Sequential):
        def forward(self, x, edges):
            return call(self[0], x, edges)

    def fit(model):
        sizes = (6, 6) if conv == "stored edges" else (6, 9)
        batches = [(torch.randn(n, 4), torch.tensor([[1, 2, n - 1], [0, 1, 2]])) for n in sizes]
        loops = [torch.arange(n - (conv == "sampled pairs")).expand(2, -1) for n in sizes]
        twin = Model(layer())
        twin.load_state_dict(model.state_dict())
        return sum(
            (model(x, edges) - twin(x, own)).abs().sum().item()
            for (x, edges), own in zip(batches, loops, strict=True)
        )

    plain = fits.fitted(lambda _: Model(layer()), fit, 1, 0)
    withheld = fits.fitted(lambda _: Model(layer()), fit, 1, 0, fits.with_few_hops(plain.inlets, 0))
    assert plain.score > 1
    assert withheld.score == 0


SHARED = Net(FEATURES, 5, 2)


@pytest.mark.parametrize(
    ("build", "fit", "more", "message"),
    [
        (SHARED, fit_nodes, {}, "two functions"),
        (lambda depth: SHARED, lambda model: 1, {}, "anew"),
        (lambda depth: Net(FEATURES, 5, 3), partial(fit_nodes, epochs=1), {}, "same network"),
        (lambda: None, fit_nodes, {}, r"build\(12\) failed"),
        (str, fit_nodes, {}, "new torch module"),
        (GraphClassifier, lambda model: None, {}, "one finite validation score"),
        (GraphClassifier, lambda model: 1 / 0, {}, r"test_diagnose.py, line \d+: ZeroDivision"),
        (GraphClassifier, fit_graphs, {"seeds": 0}, "seeds must be"),
    ],
)
def test_wrong_functions_are_told_what_to_do(build, fit, more, message):
    with pytest.raises(UserError, match=message):
        diagnose(build, fit, **more)
