"""A student who adds up the inspector's printed numbers gets its printed totals, exactly."""

import re
from decimal import Decimal
from typing import NamedTuple

import numpy as np
import pytest
import torch

from gcnviz import Experiment
from gcnviz.arithmetic import node_tables, sum_tables
from gcnviz.drawing.reel import Frame
from gcnviz.graph import Graph, dense
from gcnviz.nn.diffusion import APPNP
from gcnviz.nn.models import MODELS
from gcnviz.nn.parts import NORMS, PairNorm
from gcnviz.nn.rules import RULES
from gcnviz.runs.run import shared_run
from gcnviz.views.catalog import VIEWS
from tests.nn.small import PARTS, small_graph

PLAIN = str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789")


def number(text):
    return Decimal(text.translate(PLAIN).replace("×10", "e"))


def last_place(value):
    return Decimal(1).scaleb(value.as_tuple().exponent)


class Table(NamedTuple):
    """What is printed, with the head's power of ten applied to the cells."""

    title: str
    columns: list[str]
    names: list[str]
    cells: list[list[Decimal]]
    caption: str

    def row(self, name):
        return self.cells[self.names.index(name)]


def read(panel):
    corner, *columns = panel["columns"]
    power = corner.removeprefix("cells × 10").translate(PLAIN) if "cells ×" in corner else "0"
    texts = [[cell["text"] for cell in row] for row in panel["rows"]]
    cells = [[number(f"{text}e{power}") for text in row[1:]] for row in texts]
    return Table(panel["title"], columns, [row[0] for row in texts], cells, panel["caption"])


def last_frame(experiment, **knobs):
    view = VIEWS["inspector"]
    values = view.values(experiment, {name: str(value) for name, value in knobs.items()})
    items = view.reel(experiment, **values)
    return [item for item in items if isinstance(item, Frame) and item.panels][-1]


class Screen(NamedTuple):
    working: list[Table]
    contributions: Table
    softmax: list[Table]


def checked(experiment, node, layer, head=1):
    """The inspector's tables at the last epoch, once their sums and results have been checked."""
    run = shared_run(experiment).train()
    epoch = run.last_kept
    frame = last_frame(experiment, node=node, worked=layer, head=head, epoch=epoch)
    tables = [read(panel) for panel in frame.panels if panel["kind"] == "table"]
    (contributions,) = (table for table in tables if table.columns == ["contribution"])
    softmax = [table for table in tables if "softmax" in table.title]
    working = [table for table in tables if table not in [contributions, *softmax]]
    for table in tables:
        assert_adds_up(table)
    assert_products_follow(working)
    real = run.layers(epoch, [layer, run.output])
    result, first = working[-1], (head - 1) * run.settings.hidden
    for column, cell in zip(result.columns, result.cells[-1], strict=True):
        is_unit = column.startswith("unit ")
        unit = int(column.split()[1]) - 1 if is_unit else run.graph.class_names.index(column)
        assert unit >= first or not is_unit
        assert_rounds_to(real[layer][node, unit], cell)
    scores = real[run.output][node]
    winner = run.graph.class_names[scores.argmax()]
    (first,), (total,) = contributions.cells[0], contributions.cells[-1]
    assert abs(first) >= 10 * last_place(first) or "No node contributes" in contributions.caption
    if "tiny beside the score" not in contributions.caption:
        assert contributions.names[-1] == f"= score of {winner}"
        assert_rounds_to(scores.max(), total)
    if layer == run.output and scores.any() and abs(first) >= abs(total) / 10:
        assert str(result.cells[-1][result.columns.index(winner)]) == str(total)
    return Screen(working, contributions, softmax)


def assert_adds_up(table):
    assert len(table.columns) <= 4 and len(table.names) <= 10
    assert len({last_place(cell) for row in table.cells for cell in row}) <= 1
    for place in (place for place, name in enumerate(table.names) if name.startswith("=")):
        for *terms, total in zip(*table.cells[: place + 1], strict=True):
            assert sum(terms) == total, table
    if "rounding" in table.names:  # It hides no more than half a last place for each other line.
        lines = table.names.index("rounding") + 1
        assert all(abs(cell) <= lines * last_place(cell) / 2 for cell in table.row("rounding")), (
            table
        )


def assert_rounds_to(value, cell):
    assert abs(Decimal(float(value)) - cell) <= last_place(cell) * Decimal("0.51")


def assert_products_follow(tables):
    """A line "a × b" is the product of what is printed, and a factor of W is an earlier cell."""
    rows = dict(zip(tables[0].names, tables[0].cells, strict=True))
    earlier = set()
    for table in tables:
        for name, cells in zip(table.names, table.cells, strict=True):
            match = re.fullmatch(r"(−?\d\S*) × (.*)", name)
            if match and (weights := re.fullmatch(r"W.*\[(.*)\]", match[2])):
                assert (weights[1], str(number(match[1]))) in earlier, (name, tables)
            elif match and match[2] in rows:
                factor = number(match[1])
                for value, cell in zip(rows[match[2]], cells, strict=True):
                    slack = abs(value) * last_place(factor) + abs(factor) * last_place(value)
                    assert abs(factor * value - cell) <= slack + last_place(cell), table
            rows |= {name[2:]: cells} if name.startswith("= ") else {}
        earlier |= {
            (column, str(cell))
            for row in table.cells
            for column, cell in zip(table.columns, row, strict=True)
        }


def small(**settings):
    settings = {"depth": 3, "hidden": 6, "epochs": 2, "learning_rate": 0.1, **settings}
    return Experiment(settings.pop("graph", "karate"), **settings)


@pytest.mark.parametrize("layer", [1, 2])
def test_the_default_run_adds_up_at_node_231(layer):
    screen = checked(Experiment(), 231, layer)
    assert shared_run(Experiment()).last_kept == 200
    assert [table.names[-1][0] for table in screen.working[1:]] == ["=", "r" if layer == 1 else "="]
    assert not any("remainder" in name for name in screen.contributions.names)


@pytest.mark.parametrize("model", MODELS)
def test_every_layer_of_every_model_is_worked_out_and_adds_up(model):
    for node, layer in [(0, 1), (33, 2), (16, 3)]:
        working = checked(small(model=model), node, layer).working
        assert not any("own step" in name for table in working for name in table.names)
        assert sum(name.startswith("=") for table in working for name in table.names) >= 2


@pytest.mark.parametrize("rule", RULES)
def test_every_rule_adds_up_with_and_without_parts(rule):
    checked(small(rule=rule), 33, 1)
    checked(small(rule=rule, bias=True, **PARTS), 0, 2, head=2 if rule == "gat" else 1)


@pytest.mark.parametrize("rule", ["symmetric", "sage", "gat"])
def test_a_node_with_no_neighbours_adds_up(rule):
    checked(small(graph=small_graph(), rule=rule), 29, 1)


def test_a_high_order_filter_shows_only_its_first_mixes():
    working = checked(small(rule="chebyshev", order=5), 5, 2).working
    assert sum("= mix" in table.names for table in working) == 3


@pytest.mark.parametrize(
    ("settings", "sizes"),
    [
        ({"rule": "sum", "depth": 24}, (1e6, np.inf)),
        ({"rule": "mlp", "depth": 64, "hidden": 16}, (0, 1e-6)),
    ],
    ids=["exploding", "vanishing"],
)
def test_very_large_and_small_numbers_share_a_power_of_ten_and_keep_their_figures(settings, sizes):
    experiment = small(**settings, epochs=1, learning_rate=0.001)
    for layer in (settings["depth"] - 1, settings["depth"]):
        screen = checked(experiment, 33, layer)
        for table in [*screen.working, screen.contributions]:
            largest = max(abs(cell) for row in table.cells for cell in row)
            assert sizes[0] < largest < sizes[1] and largest >= 10 * last_place(largest)
            assert "Multiply every cell by 10" in table.caption


@pytest.mark.parametrize("norm", ["batch", "layer", "pair"])
def test_a_norm_is_worked_out_from_the_z_that_is_printed(norm):
    *_, weighed, centring, dividing = checked(small(norm=norm), 5, 2).working
    assert list(map(str, weighed.row("= z"))) == list(map(str, centring.row("z")))
    scale = [float(number(x)) for x in re.findall(r"−?\d\.\d+", dividing.caption)] or 1
    centred, deviation = (np.array(centring.row(n), float) for n in ("= centred", "deviation"))
    expected = np.array(dividing.cells[0], float)
    assert scale * centred / deviation == pytest.approx(expected, rel=0.02, abs=0.02)


def test_a_norm_after_huge_sums_gets_a_scale_of_its_own():
    graph = small_graph()
    huge = Graph.from_edges(
        "huge", 30, *graph.adjacency.nonzero(), features=1e9 * graph.features, labels=graph.labels
    )
    *_, centring, dividing = checked(small(graph=huge, norm="pair", normalize=False), 3, 1).working
    assert "Multiply" in centring.caption and last_place(dividing.cells[0][0]) <= Decimal("0.001")


def test_label_propagation_holds_only_the_training_labels():
    experiment = small(model="label-propagation")
    split = experiment.load_split()
    held, free = (checked(experiment, part[0], 3).working[-1] for part in (split.train, split.test))
    assert held.names == ["0 × mix", "its label", "= class scores"]
    assert free.names == ["mix", "= class scores"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({}, None),
        ({"model": "label-propagation"}, None),
        ({"activation": "tanh", "depth": 1}, None),
        ({"model": "gcnii"}, "biases"),
        ({"model": "appnp"}, "biases"),
        ({"model": "pairnorm"}, "PairNorm"),
        ({"activation": "tanh", "bias": True}, "biases and tanh's curve"),
        ({"rule": "gat"}, "attention"),
    ],
    ids=str,
)
def test_the_remainder_of_the_contributions_names_its_cause(settings, cause):
    names = checked(small(**settings), 33, 1).contributions.names
    expected = [f"remainder: {cause}"] if cause else []
    assert [name for name in names if name.startswith("remainder")] == expected


@pytest.mark.parametrize(
    "settings", [{"graph": Experiment.graph}, {"bias": True, "depth": 48}], ids=str
)
def test_a_deep_networks_contributions_keep_their_figures(settings):
    screen = checked(small(**{"depth": 16, "hidden": 16, "epochs": 5} | settings), 16, 1)
    (largest,) = screen.contributions.cells[0]
    assert abs(largest) >= 10 * last_place(largest)


@pytest.mark.parametrize(("share", "total"), [(4.2e-4, "score of"), (4.2e-12, "all contributions")])
def test_contributions_far_below_the_score_are_not_rounded_to_zero(share, total):
    run, shares = shared_run(small(bias=True)), np.full(34, share)
    table = read(node_tables.contributions_table(run, 0, np.array([0.143, 0]), shares))
    assert_adds_up(table)
    assert float(*table.cells[0]) == share and total in table.names[-1]


def test_attention_prints_the_same_shares_on_its_edges_in_its_softmax_and_in_its_mix():
    experiment = small(rule="gat")
    working, _, (softmax,) = checked(experiment, 8, 1, head=3)
    panels = last_frame(experiment, node=8, head=3, epoch=2).panels
    (star,) = (panel for panel in panels if "edgeLabels" in panel)
    assert "head 3" in star["title"] and softmax.row("= sum")[1] == 1
    scores = np.array([number(name.split(": ")[1]) for name in softmax.names[:6]], float)
    raised, shares = zip(*softmax.cells[:6], strict=True)
    assert np.array(raised, float) == pytest.approx(np.exp(scores - scores.max()), abs=0.002)
    assert np.array(shares, float) == pytest.approx(
        np.exp(scores) / np.exp(scores).sum(), abs=0.002
    )
    assert [name.split()[0] for name in working[1].names[:6]] == list(map(str, shares))
    assert sorted(star["edgeLabels"]) == sorted(map(str, shares))


class Doubled(APPNP):
    """It inherits sums that no longer describe it, and its second step ignores the graph."""

    def forward(self, P, x, drop):
        z = 2 * (P @ self.predict(x, drop)) + 1
        yield z
        yield torch.tanh(z)


class Halved(PairNorm):
    def forward(self, z):
        return super().forward(z) / 2


def test_a_users_own_model_or_norm_shows_its_result_and_no_false_working(monkeypatch):
    monkeypatch.setitem(MODELS, "doubled", Doubled)
    monkeypatch.setitem(NORMS, "pair", Halved)
    for layer, tables in [(1, 3), (2, 1)]:
        screen = checked(small(model="doubled", depth=2, bias=False), 5, layer)
        assert len(screen.working) == tables
        assert screen.working[-1].names == ["after the model's own step"]
        assert "remainder: the model's own formula" in screen.contributions.names
    working = checked(small(norm="pair", seed=7), 5, 1).working
    assert working[-1].names[-3:] == ["= z", "PairNorm(z)", "relu(that)"]


def named_graph():
    long = "the department in which this person has worked the longest = "
    return Graph.from_edges(
        "named",
        30,
        *small_graph().adjacency.nonzero(),
        features=dense(small_graph().features)[:, :3] * [1, 9, 9],
        labels=small_graph().labels,
        node_names=["Ann", *(f"Somebody with a very long name, number {n}" for n in range(1, 30))],
        feature_names=["age (standardised)", f"{long}north sales", f"{long}south sales"],
    )


def test_the_tables_use_the_users_names_and_long_ones_stay_short_and_distinct():
    first, second = (checked(small(graph=named_graph()), 1, layer) for layer in (1, 2))
    rows, mixing, weighed = first.working
    assert rows.columns == mixing.columns and len(set(rows.columns)) == len(rows.columns) > 1
    assert "Ann" in rows.names and "south sales" in rows.caption
    assert any(name.endswith(f"W[{rows.columns[-1]}]") for name in weighed.names)
    assert all(column.startswith("unit ") for column in second.working[0].columns)
    for table in [*first.working, first.contributions]:
        assert max(map(len, table.names)) <= 28 and sum(map(len, table.columns)) <= 32


def test_numbers_that_overflowed_are_not_printed():
    line = sum_tables.Line("z", np.array([np.inf, np.nan]))
    (panel,) = sum_tables.printed([sum_tables.Sheet("A sum", ["a", "b"], [line], line)])
    assert not panel["rows"] and "overflowed" in panel["caption"]
