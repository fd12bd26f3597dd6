"""The moving messages hold the inspector's own numbers, which are the network's."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gcnviz.arithmetic import node_messages, node_tables
from gcnviz.arithmetic.working import working
from gcnviz.drawing.reel import Header
from gcnviz.graph import Graph
from gcnviz.nn.models import MODELS
from gcnviz.nn.parts import NORMS, SKIPS
from gcnviz.nn.rules import RULES
from gcnviz.runs.run import shared_run
from gcnviz.views.chosen_node import CHOSEN_NODE
from tests.arithmetic.test_printed_sums import Doubled, small
from tests.nn.small import PARTS, small_graph


def checked(experiment, node, layer, head=0):
    """The panel, once its coefficients, sums and result have been compared with the tables'."""
    run = shared_run(experiment).train()
    work = working(run, run.last_kept, layer, node, head)
    panel = node_messages.panel(run, work, node, layer)
    tables = node_tables.tables(run, work, node, layer)
    lines = [row[0]["text"] for table in tables for row in table["rows"]]
    names = [node_tables.sender_name(run, other, node) for other in work.neighbours]
    assert len(panel["mixes"]) == min(len(work.coefficients), node_messages.MOST_MIXES)
    for mix, shares, total in zip(panel["mixes"], work.coefficients, work.sums, strict=False):
        single = [sender for sender in mix.senders if sender.coefficient is not None]
        assert all(each.coefficient == shares[names.index(each.strip.label)] for each in single)
        others = sum(int(each.strip.label.split()[0]) for each in mix.senders[len(single) :])
        assert len(single) + others == np.count_nonzero(shares)
        sent = sum((each.coefficient or 1) * each.strip.values for each in mix.senders)
        assert_allclose(sent, mix.total.values, atol=1e-5 * mix.total.limit)
        assert np.abs(mix.total.values).max() == np.abs(total).max()
        assert np.isin(mix.total.values, total).all()
        if len(panel["mixes"]) == 1 and len(single) > 1:
            assert all(f"{each.written[2:]} × {each.strip.label}" in lines for each in single[:5])
    result, real = panel["stages"][-1].result, run.layers(run.last_kept, [layer])[layer][node]
    classes = run.graph.class_names
    units = [classes.index(n) if n in classes else int(n.split()[1]) - 1 for n in result.names]
    assert_allclose(result.values, real[units], atol=1e-4 * np.abs(real).max())
    for stage in panel["stages"]:
        assert np.abs(stage.result.values).max() <= stage.result.limit
    return panel


def signs(panel):
    return "".join(stage.sign for stage in panel["stages"])


@pytest.mark.parametrize("rule", RULES)
def test_every_layer_types_messages_are_its_sums(rule):
    checked(small(rule=rule), 33, 1)
    checked(small(rule=rule), 16, 3)
    checked(small(rule=rule, bias=True, **PARTS), 0, 2, head=1)


@pytest.mark.parametrize("model", MODELS)
def test_every_layer_of_every_model_has_its_messages(model):
    experiment = small(model=model)
    for layer in range(1, shared_run(experiment).output + 1):
        panel = checked(experiment, 5, layer)
        assert panel["mixes"] and "not known" not in panel["stages"][-1].sentence


@pytest.mark.parametrize(("norm", "skip"), [*product(NORMS, SKIPS)])
def test_each_part_is_a_stage_that_follows_from_the_one_before(norm, skip):
    panel = checked(small(norm=norm, skip=skip), 5, 2)
    assert signs(panel) == "W" + "N" * (norm != "none") + "σ" + "+" * (skip != "none")
    for before, stage in zip(panel["stages"], panel["stages"][1:], strict=False):
        given, result = before.result, stage.result
        if stage.sign == "σ":
            assert_allclose(result.values, given.values.clip(0))
            assert result.limit == given.limit
        if stage.sign == "+":
            assert_allclose(result.values, given.values + stage.given[0].values, atol=1e-6)


def test_the_dense_layer_at_the_end_takes_only_the_nodes_own_embedding():
    panel = checked(small(dense_ends=True, root=True), 5, 4)
    assert {each.strip.label for mix in panel["mixes"] for each in mix.senders} == {"itself"}


def test_a_filter_has_negative_coefficients_and_owns_up_to_sums_that_are_not_drawn():
    panel = checked(small(rule="chebyshev", order=5), 16, 2)
    assert min(each.coefficient or 0 for mix in panel["mixes"] for each in mix.senders) < 0
    assert "6 weight matrices" in panel["words"].summing and "first 4" in panel["words"].summing
    assert "2 neighbours and" in panel["words"].sending


@pytest.mark.parametrize(("rule", "gets"), [("symmetric", "no message"), ("gat", "only its own")])
def test_a_node_with_no_neighbours_says_so(rule, gets):
    words = checked(small(graph=small_graph(), rule=rule), 29, 1)["words"]
    assert f"has no neighbours, so the node gets {gets}" in words.finished


def test_a_hub_with_many_features_draws_a_few_and_sums_the_rest():
    rng, leaves = np.random.default_rng(0), np.arange(1, 301)
    facts = {"features": rng.normal(size=(301, 1433)), "labels": np.arange(301) % 2}
    panel = checked(small(graph=Graph.from_edges("star", 301, 0 * leaves, leaves, **facts)), 0, 1)
    (mix,) = panel["mixes"]
    assert (mix.senders[-1].strip.label, mix.total.holds) == ("295 more", "24 of 1,433 features")


def test_tiny_values_get_a_scale_on_which_they_show():
    panel = checked(small(rule="mlp", depth=48, hidden=16, epochs=1, learning_rate=0.001), 33, 47)
    weighed = panel["stages"][0].result
    assert weighed.limit / node_messages.SAME_SCALE <= np.abs(weighed.values).max() < 1e-4


def test_a_users_own_model_gets_no_false_messages(monkeypatch):
    monkeypatch.setitem(MODELS, "doubled", Doubled)
    mixed, unknown = (checked(small(model="doubled", depth=2, bias=False), 5, n) for n in (1, 2))
    assert signs(mixed) == signs(unknown) == "=" and not unknown["mixes"]
    assert "not known" in mixed["stages"][0].sentence and "not known" in unknown["words"].finished


@pytest.mark.parametrize(
    ("link", "layer"),
    [({}, 1), ({"layer": "0"}, 1), ({"layer": "3"}, 3), ({"layer": "3", "worked": "1"}, 1)],
)
def test_the_inspector_follows_the_diagrams_layer_until_one_is_picked(link, layer):
    experiment = small()
    header = next(CHOSEN_NODE.reel(experiment, **CHOSEN_NODE.values(experiment, link)))
    assert isinstance(header, Header) and header.chosen["steppers"]["worked"]["value"] == layer
