"""Reach: which nodes influence a trained network's answers, beside the effective resistance."""

from collections.abc import Generator
from typing import Any

import numpy as np
import scipy.sparse as sp

from gcnviz.analysis import resistance as resistances
from gcnviz.analysis import smoothness
from gcnviz.analysis.layout import MAX_DRAWN, MAX_STRESS_NODES, drawn_nodes, layout
from gcnviz.analysis.resistance import Resistance, resistance_from
from gcnviz.drawing import Frame, Header, Note, Notes, Panel, charts, palette, panels
from gcnviz.drawing.colour_scale import COOL, WARM, shaded
from gcnviz.errors import UserError
from gcnviz.experiment import Experiment
from gcnviz.graph import MAX_NODES, Graph
from gcnviz.runs.influence import Influence
from gcnviz.runs.run import LiveRun, shared_run
from gcnviz.views.depth import reach_words as words
from gcnviz.views.playground import scored, trained
from gcnviz.views.view import Knob, View

REGIONS = {"graph": "The whole graph", "nearby": "Around the node"}
MOST_DOTS = 1500
INFLUENCE = (
    "The influence of u on v is the sum of the absolute entries of ∂(v's class scores) / "
    "∂(u's features), at the best epoch."
)
RESISTANCE = (
    "Let every edge be a resistor of 1 ohm, or of 1 / its weight. The effective resistance between "
    "two nodes is low if many short paths join them, and high across a bottleneck. It depends on "
    "the graph alone."
)


def reach(experiment: Experiment, node: int | None, region: str) -> Generator:
    yield Header(menu={"knob": "region", "label": "Draw", "value": region, "options": REGIONS})
    run = yield from trained(shared_run(experiment))
    whole = yield from run.measuring_influence()
    if not whole.by_hop.any():
        yield Frame([], status=scored(run))
        yield Notes([Note(whole.why_none(run.graph), "No influence", "bad")])
        return
    node = _ordinary_node(run.graph, whole) if node is None else node
    own = yield from run.measuring_influence(node)
    method, resistance = words.of_the_method(run, whole), None
    try:
        resistance = yield from resistance_from(run.graph, node)
    except UserError as error:
        method.append(Note(str(error)))
    pictures = NodePictures(run, own, region)
    shown = panels.named(influence=pictures.influence())
    if resistance:
        shown += panels.named(resistance=pictures.resistance(resistance))
    shown += panels.named(hops=_by_hop(run, whole, own))
    if resistance:
        shown += panels.named(scatter=_scatter(run.graph, own, resistance))
    yield Frame(shown, status=scored(run))
    yield Notes(
        [words.of_the_network(run, whole), words.of_the_node(run, own, resistance), *method]
    )


def _ordinary_node(graph: Graph, whole: Influence) -> int:
    """A node that has some influence on it, in a largest component, with a usual degree."""
    nodes, degrees = whole.nodes[whole.totals > 0], np.diff(graph.original.adjacency.indptr)
    sizes = np.bincount(graph.component_of)[graph.component_of[nodes]]
    return int(nodes[np.lexsort([np.abs(degrees[nodes] - np.median(degrees)), -sizes])[0]])


def _percentages(own: Influence) -> np.ndarray:
    return 100 * own.sources / (own.by_hop.sum() or 1)


class NodePictures:
    """The graph, or the part of it around one node, coloured by how each node relates to that."""

    def __init__(self, run: LiveRun, own: Influence, region: str) -> None:
        self.run, self.own, node = run, own, int(own.nodes[0])
        graph, hops = run.graph, smoothness.reach(run.graph, node)
        self.name = graph.node_title(node)
        if region == "graph":
            self.ids, nodes, self.xy = drawn_nodes(graph), panels.drawn(graph), layout(graph)
            self.caption = panels.sampling(graph)
        else:
            self.ids, self.caption = _nearby(hops)
            nodes, self.xy = panels.describe(graph, self.ids), _layout_of(graph, self.ids)
        # Without classes, every node has the same shape.
        unlabelled = np.full(len(self.ids), -1, np.int16)
        self.nodes: dict[str, Any] = nodes | {"classes": (), "labels": unlabelled}
        self.chosen = {
            "id": node,
            "name": graph.node_name(node),
            "hops": hops[self.ids].astype(np.float32),
            "within": np.bincount(hops[np.isfinite(hops)].astype(int)).cumsum(),
            "of": graph.nodes,
            "beyond": "",
        }

    def influence(self) -> Panel:
        shares = _percentages(self.own)[self.ids]
        rgb, key = shaded(shares, WARM, log=True, unit="%")
        title = "Which nodes influence" if self.own.by_hop.any() else "No node influences"
        return self._drawn(
            f"{title} {self.name}",
            f"{INFLUENCE} Here v is the node in the large circle. A colour is a node's share of "
            "the influence on v, on a log scale. Faded nodes are out of reach. Click a node to "
            "choose it.",
            [key, "" if shares.all() else "Grey nodes have no influence."],
            rgb,
            words.reach_limit(self.run, self.own),
        )

    def resistance(self, resistance: Resistance) -> Panel:
        values = resistance.values[self.ids]
        rgb, key = shaded(values, COOL)
        estimate = f"These are estimates, typically off by up to {resistances.ERROR:.0%}."
        captions = [
            "It is high where paths are few or long." if resistance.is_exact else estimate,
            key,
            "Grey nodes are in other components." if np.isinf(values).any() else "",
        ]
        return self._drawn(f"Effective resistance from {self.name}", RESISTANCE, captions, rgb)

    def _drawn(
        self, title: str, help: str, captions: list[str], rgb: np.ndarray, limit: int | None = None
    ) -> Panel:
        """The player fades the nodes that lie more than `limit` hops away, and counts the rest."""
        marks: dict[str, Any] = {"chosen": self.chosen, "reach": limit, "knob": "node", "rgb": rgb}
        if len(beacons := self.nodes["beacons"]):
            marks["rings"], captions = beacons, [*captions, "Only ringed nodes have features."]
        caption = " ".join(filter(None, [*captions, self.caption.strip()]))
        return panels.points(
            title, self.nodes, self.xy, help=help, caption=caption, edges=True, **marks
        )


def _nearby(hops: np.ndarray) -> tuple[np.ndarray, str]:
    """A node's component, or if that is large its nearest part, and a caption that says which."""
    joined = np.flatnonzero(np.isfinite(hops))
    if len(joined) <= MAX_STRESS_NODES:
        return joined, "" if len(joined) == len(hops) else "Only its component is drawn. "
    nearest = np.sort(np.argsort(hops, kind="stable")[:MAX_STRESS_NODES])
    return nearest, f"The nearest {len(nearest)} of {len(hops):,} nodes. "


def _layout_of(graph: Graph, ids: np.ndarray) -> np.ndarray:
    """From the edges before any edit or short cut, so that those move no node."""
    places = None if graph.positions is None else graph.positions[ids]
    edges, blank = graph.original.adjacency[ids][:, ids], np.zeros(len(ids), int)
    return layout(Graph("", sp.csr_array(edges), blank[:, None], blank, positions=places))


def _by_hop(run: LiveRun, whole: Influence, own: Influence) -> Panel:
    graph, is_all = run.graph, len(whole.nodes) == run.graph.nodes
    bars = {
        "all nodes" if is_all else f"{len(whole.nodes):,} random nodes": (whole, palette.SIGNAL)
    }
    if own.by_hop.any():
        bars[graph.node_title(int(own.nodes[0]))] = own, palette.RESPONSE
    traces = [
        charts.bars(np.arange(len(each.by_hop)), each.shares(graph), name, colour)
        for name, (each, colour) in bars.items()
    ]
    # Two empty hops show where the influence ends, and more would only squeeze the bars.
    ends = [(np.flatnonzero(each.by_hop)[-1], len(each.by_hop) - 1) for each, _ in bars.values()]
    last = max(min(reached + 2, farthest) for reached, farthest in ends)
    nodes = whole.counts / whole.counts.sum()
    style: dict[str, Any] = {"dash": "dot", "mode": "lines+markers", "showlegend": False}
    traces.append(charts.line(np.arange(len(nodes)), nodes, "nodes", palette.NEUTRAL, **style))
    highest = max(np.max(trace["y"][: last + 1]) for trace in traces)
    return charts.chart(
        "How far away the influence comes from",
        traces,
        charts.axis("hops (0 is the node itself)", -0.6, last + 0.6, dtick=1 + last // 16),
        charts.axis("influence", 0, 1.08 * highest, tickformat=".0%"),
        help=f"{INFLUENCE} It is added up over all u that are so many hops from v, and then scaled "
        "so that the bars of one colour sum to 100%. The dotted line is the share of a component's "
        "nodes that lie so many hops away, on average over the nodes of the orange bars."
        + ("" if is_all else " All nodes would take long, so the seed draws a sample of them."),
        size="low",
        caption="On the dotted line, all nodes would count equally.",
        barmode="group",
        bargap=0.25,
    )


def _scatter(graph: Graph, own: Influence, resistance: Resistance) -> Panel:
    node, shares = int(own.nodes[0]), _percentages(own)
    others = np.flatnonzero((shares > 0) & np.isfinite(resistance.values))
    shown = np.union1d(others[:: 1 + len(others) // MOST_DOTS], others[others == node])
    style: dict[str, Any] = {
        "text": [charts.text(graph.node_title(each)) for each in shown],
        "hovertemplate": "%{text}: resistance %{x:.3g}, influence %{y:.2g}%<extra></extra>",
        "opacity": 0.7 if len(shown) < 100 else 0.55,
    }
    size = 8 if len(shown) < 100 else 5
    dots = charts.dots(resistance.values[shown], shares[shown], "", palette.RESPONSE, size, **style)
    widest = resistance.values[shown].max(initial=0) or 1
    name = "effective resistance" + ("" if resistance.is_exact else ", estimated")
    up = charts.decades("influence", shares[shown] if len(shown) else np.array([1.0, 99.0]))
    which = "each node" if len(shown) == len(others) else f"{len(shown):,} of the nodes"
    caption = f"There is a dot for {which} with influence on {graph.node_title(node)}."
    return charts.chart(
        "Influence against resistance",
        [dots],
        charts.axis(name, -0.04 * widest, 1.04 * widest),
        up | {"ticksuffix": "%", "exponentformat": "e"},
        help="The dot at resistance 0 is the chosen node itself. Where the dots fall to the right, "
        f"poorly connected nodes have less influence. {RESISTANCE}",
        size="low",
        caption=caption if len(shown) else "There are no dots, since no node has any influence.",
    )


def _usual_region(experiment: Experiment) -> str:
    """A sample would miss a node's neighbours, and one of many components would be a speck."""
    graph = experiment.load_graph()
    is_in_pieces = graph.nodes > 100 and 2 * np.bincount(graph.component_of).max() < graph.nodes
    return "nearby" if is_in_pieces or graph.nodes > MAX_DRAWN else "graph"


REACH = View(
    "Reach",
    "A node's **influence** on another measures how steeply the other's class scores change with "
    "its features. **Click a node** to see where its answer comes from, and then **change Depth**.",
    reach,
    {
        "region": Knob(
            "Draw",
            "Around the node means its component, or the nearest part of a large one.",
            REGIONS,
            default="graph",
            usual=_usual_region,
            hidden=True,
        ),
        "node": Knob(
            "Node",
            "The node's number, from 0. By default, a typical node is chosen.",
            low=0,
            high=MAX_NODES - 1,
            default=None,
            most=lambda experiment: experiment.load_graph().nodes - 1,
            hidden=True,
        ),
    },
    more=r"""
The **influence** of node $u$ on node $v$ adds up the absolute entries of the Jacobian
$\partial z_v / \partial x_u$, where $z_v$ holds the class scores of $v$, and $x_u$ the features of
$u$ (Xu et al. 2018). It says what the scores are sensitive to, and not what helps. A node whose
features are all zero can have influence. A ReLU whose input is zero or less passes none, since its
slope at exactly zero counts as 0.

Three faults leave signs here:

- **Too shallow** (under-reaching): the influence ends before it gets to the nodes that matter.
- **A bottleneck** (over-squashing): those nodes are within reach, but at a high resistance, and
  they have little influence.
- **Too deep** (over-smoothing): the bars follow the dotted line, so a node's own neighbours count
  no more than distant nodes do.

A sign does not prove a fault, since this view does not know which nodes matter.

The **effective resistance** between $u$ and $v$ is $L^+_{uu} + L^+_{vv} - 2 L^+_{uv}$, where $L^+$
is the pseudo-inverse of the Laplacian $D - A$. One edge alone has 1, and two in a row have 2. More
paths side by side lower it. Over-squashing goes with high resistance (Di Giovanni et al. 2023).
""",
)
