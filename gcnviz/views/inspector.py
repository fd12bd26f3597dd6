"""The inspector: one node's neighbourhood, and one layer in its real numbers."""

from collections.abc import Generator
from dataclasses import replace

import numpy as np
from scipy.sparse.csgraph import breadth_first_order

from gcnviz.analysis.smoothness import reach
from gcnviz.arithmetic import node_messages, node_tables, working
from gcnviz.drawing import Frame, Header, Panel, charts, palette, panels
from gcnviz.errors import UserError
from gcnviz.experiment import Experiment
from gcnviz.experiment.settings import MAX_DEPTH, OPTIONS
from gcnviz.graph import UNLABELLED, counted
from gcnviz.nn.parts import NORMS
from gcnviz.runs.run import LiveRun, shared_run
from gcnviz.views.playground import progress, trained
from gcnviz.views.spectrum.signals import NODE
from gcnviz.views.view import Knob, View

MOST_NODES, MOST_SPOKES = 120, 12


def inspector(
    experiment: Experiment, node: int, epoch: int | None, worked: int, head: int
) -> Generator:
    run = shared_run(experiment)
    kept = []
    for key in run.key_epochs():
        kept += [] if key is None else [key]
        if key is not None and epoch is not None and key >= epoch:
            break
        yield progress(run)
    if epoch not in kept:  # It may be the best epoch, which is known only at the end.
        yield from trained(run)
    epoch = run.reported if epoch in (None, run.reported) else kept[-1]
    yield Header()
    yield sheet(run, epoch, node, worked, head)


def sheet(
    run: LiveRun, epoch: int, node: int, worked: int, head: int, is_alone: bool = True
) -> Frame:
    """One node at one epoch. Unless it `is_alone`, a picture beside it shows the node's reach."""
    if not run.history:
        raise UserError("This run overflowed before training, so it has no numbers to work out.")
    worked = min(worked, run.output)
    scores, shares = working.contributions(run, epoch, node)
    work = working.working(run, epoch, worked, node, head - 1)
    sums = node_tables.tables(run, work, node, worked)
    speakers, chances = panels.named(
        contributions=node_tables.contributions_table(run, node, scores, shares),
        probabilities=_chances(run, scores),
    )
    if work.scores is not None:
        sums[:0] = panels.named(
            attention=_attention(run, work, node, worked),
            softmax=node_tables.softmax(run, work, node),
        )
    (moving,) = panels.named(messages=node_messages.panel(run, work, node, worked))
    row = [moving, *sums, speakers, chances]
    if is_alone:
        (around,) = panels.named(graph=_neighbourhood(run, node, scores, shares))
        attends = work.scores is not None
        row = [*sums, speakers, around, chances] if attends else [around, chances, *sums, speakers]
        row.append(moving)
    return Frame(row, epoch, _answer(run, epoch, node, scores))


def _answer(run: LiveRun, epoch: int, node: int, scores: np.ndarray) -> str:
    graph, names = run.graph, run.graph.class_names
    true, given = graph.original.labels[node], graph.labels[node]
    truth = "it has no label" if true == UNLABELLED else f"its class is {names[true]}"
    truth += "" if given == true else f", it is taught as {names[given]}"
    name = graph.node_name(node) if graph.node_names else f"Node {node}"
    answer = f"{names[scores.argmax()]} ({run.chances(scores[None]).max():.0%} sure)"
    is_tied = np.count_nonzero(scores == scores.max()) > 1
    says = f"a tie goes to {answer}" if is_tied else f"the network says {answer}"
    if not np.ptp(scores):
        says = f"the network has no answer. All its scores are equal, so {says}"
    return f"{name} at epoch {epoch}: {truth}, and {says}"


def _neighbourhood(run: LiveRun, node: int, scores: np.ndarray, shares: np.ndarray) -> Panel:
    graph, distance, hops = run.graph, reach(run.graph, node), run.network.reach()
    where = "in reach" if hops is not None else "as near as the farthest that contributes"
    if hops is None:
        hops = distance[(shares != 0) & np.isfinite(distance)].max(initial=0)
    order, parents = breadth_first_order(graph.adjacency, node)
    within = order[distance[order] <= hops]
    shown = {node}
    for other in within[np.argsort(-np.abs(shares[within]), kind="stable")]:
        while len(shown) < MOST_NODES and other not in shown:  # With its path back to the centre.
            shown.add(int(other))
            other = parents[other]
    ids = np.array([other for other in within if other in shown])
    # Rings of equal hops. Breadth-first order keeps a node's children next to each other.
    rings = distance[ids].astype(int)
    turns = (np.arange(len(ids)) - np.searchsorted(rings, rings) + 0.5) / np.bincount(rings)[rings]
    xy = rings[:, None] * np.c_[np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)]
    drawn = (
        "" if len(ids) == len(within) else f", of which the {len(ids)} that matter most are drawn"
    )
    return panels.points(
        f"Who speaks for {graph.class_names[scores.argmax()]} (red), and who against (blue)",
        panels.describe(graph, ids),
        xy,
        help="Each ring is one hop further. A node's contribution is its features times the "
        "gradient of the winning class's score.",
        size="medium",
        caption=f"{counted(len(within), 'node')} {where}{drawn}.",
        edges=True,
        rings=[0],
        knob="node",
        **panels.painted(shares[ids]),
    )


def _chances(run: LiveRun, scores: np.ndarray) -> Panel:
    chances = run.chances(scores[None])[0]
    top = np.sort(np.argsort(-chances)[:12])
    names = [f"{run.graph.class_names[c]} " for c in top]
    style = {"orientation": "h", "marker": {"color": list(map(palette.series, top))}}
    words = {"texttemplate": "%{x:.0%}", "textposition": "outside"}
    return charts.chart(
        "Its class probabilities",
        [charts.bars(chances[top], names, "probability", "", **style, **words)],
        charts.axis("probability", 0, 1.15, tickformat=".0%"),
        charts.category_axis("", autorange="reversed"),
        help="The softmax of the output: exp(score) over the sum for all classes.",
        size="medium",
    )


def _attention(run: LiveRun, work: working.Working, node: int, layer: int) -> Panel:
    """The node in the middle, with an edge to each neighbour and one to a copy of itself."""
    shares, count = work.coefficients[0], len(work.neighbours)
    shown = np.sort(node_tables.ranked(work, node)[:MOST_SPOKES])
    ids = np.r_[node, work.neighbours[shown]]
    angles = 2 * np.pi * np.arange(len(shown)) / len(shown)
    xy = np.r_[[[0, 0]], np.c_[1.6 * np.cos(angles), np.sin(angles)]]
    names = ["itself" if other == node else run.graph.node_name(other) for other in ids[1:]]
    spokes = np.c_[np.zeros(len(shown)), np.arange(len(shown)) + 1].astype(np.uint16)
    lines = {"edges": spokes, "shortcuts": spokes[:0]}
    nodes = panels.describe(run.graph, ids) | {"names": ["", *names], **lines}
    rest = f" The {count - len(shown):,} smallest are not drawn." if count > len(shown) else ""
    return panels.points(
        f"{node_tables.place(run, work, layer)}: whom it attends to",
        nodes,
        xy,
        help="An edge's width is its attention α: the share of that neighbour's embedding in this "
        "node's new one. The shares add up to 1. Attention ignores the graph's own edge weights.",
        size="medium gv-roomy",
        caption=f"A plain mean would give each {1 / count:.3g}.{rest}",
        edges=True,
        rings=[0],
        knob="node",
        widths=shares[shown] / shares.max(),
        edgeLabels=node_tables.printed_shares(work, shown),
    )


def beyond_reach(experiment: Experiment) -> str:
    """A sentence, if the nodes beyond a node's reach still have a say in its answer."""
    norm = NORMS[experiment.architecture.parts_in_force(experiment.settings).get("norm", "none")]
    through = norm.title if norm.joins_nodes else "the centring" if experiment["center"] else ""
    return f"Through {through}, all the others count too." if through else ""


def _lead(experiment: Experiment, **_: object) -> str:
    return (
        f"A node's answer comes from the nodes within reach. {beyond_reach(experiment)} "
        "**Click one** to move there."
    )


INSPECTOR = View(
    "Inspect a node",
    _lead,
    inspector,
    {
        "node": replace(NODE, help="Its number, from 0. You can also click a node in a picture."),
        "worked": Knob(
            "Layer worked out",
            "From 1 to the last layer.",
            low=1,
            high=MAX_DEPTH + 1,
            default=1,
            most=lambda e: e.architecture.stages(e.settings),
        ),
        "head": Knob(
            "Head",
            "Each head has its own attention. An output layer has only one.",
            low=1,
            high=OPTIONS["heads"].high,
            default=1,
            most=lambda e: e.propagation.layer.heads(e.settings),
            needs=lambda e: e.propagation.layer.attends,
        ),
        "epoch": Knob(
            "Epoch", "By default, the best epoch.", low=0, high=2000, default=None, hidden=True
        ),
    },
)
