"""What a run will cost, from sizes alone, and the refusal of one that cannot work."""

from math import ceil
from typing import NamedTuple

from gcnviz.cache import MB
from gcnviz.errors import UserError
from gcnviz.experiment import OPTIONS
from gcnviz.graph import Graph, Matrix
from gcnviz.nn.device import choose_device
from gcnviz.nn.fast.kernels import LANES
from gcnviz.nn.model import Shape
from gcnviz.nn.rules import RULES
from gcnviz.nn.settings import Settings
from gcnviz.serving.memory import available_memory
from gcnviz.spectral.eigen import MAX_EXACT_NODES


class Cost(NamedTuple):
    """What it takes to train and view one run, beyond the graph.

    memory   the peak, in bytes
    held     the bytes that it keeps between two steps: its operator, its weights and a few layers
    seconds  the whole training, on one CPU core
    """

    memory: int
    held: int
    epoch_seconds: float
    seconds: float


class GraphSize(NamedTuple):
    """All that an estimate reads of a graph. Of the `features`, only their shape and size count."""

    name: str
    nodes: int
    edges: int
    classes: int
    features: Matrix


class _Sizes:
    """What the estimates count."""

    def __init__(self, graph: Graph | GraphSize, settings: Settings) -> None:
        self.layer, model = settings.propagation.layer, settings.architecture
        self.nodes, self.features = graph.features.shape
        self.entries = 2 * graph.edges + self.nodes
        self.is_opaque = model.is_opaque
        is_dense = settings.center or model.is_opaque
        self.stored = self.nodes * self.features if is_dense else graph.features.size
        self.terms, self.depth = self.layer.terms(settings) + settings.root, settings.depth
        self.hops = self.layer.hops(settings)
        self.attended = self.entries * self.layer.heads(settings) if self.layer.attends else 0
        # Each of these makes one more array of a layer's size.
        self.parts = (settings.norm != "none") + (settings.skip != "none")
        self.parts += settings.dropout_on == "all"
        self.first = model.costed_width(Shape(self.nodes, self.features, graph.classes), settings)
        self.width = graph.classes if model.counts_steps else self.first
        ends = 0 if model.is_opaque else model.stages(settings) - self.depth
        squares = 0 if model.counts_steps else (self.depth + 2 * ends - 2) * self.first**2
        self.later_weights = self.terms * (max(squares, 0) + self.first * graph.classes)
        self.scores = self.nodes * graph.classes
        self.activations = self.nodes * (self.first + (self.depth - 1) * self.width) + self.scores
        # A user's layer is taken to copy a row for every edge, as PyTorch Geometric's do.
        self.messages = self.entries * self.width * self.depth if model.is_opaque else 0


def estimate(graph: Graph | GraphSize, settings: Settings) -> Cost:
    """Fitted to measurements. The memory errs high, and the time is good to a factor of three."""
    sizes = _Sizes(graph, settings)
    epoch, epochs = _seconds(sizes), settings.epochs if settings.architecture.trains else 1
    return Cost(_memory(sizes), _held(sizes), epoch, epoch * epochs)


def _held(s: _Sizes) -> int:
    layers = min(4 * s.activations, 40 * s.nodes * s.first)
    return 50 * (s.entries + s.attended) + 16 * s.stored + _weights(s) + layers


def _weights(s: _Sizes) -> int:
    """With their gradients, Adam's moments and the copies of the key epochs."""
    weights = 4 * (s.terms * s.features * s.first + s.later_weights)
    return 8 * weights + min(40 * weights, 96 * MB)


def _memory(s: _Sizes) -> int:
    graph = 110 * s.entries + (80 + 28 * s.depth) * s.attended + 16 * s.stored
    layers = (14 + 6 * s.parts) * s.activations + 8 * s.terms * (s.nodes * s.first + s.scores)
    layers += 12 * s.messages
    # These are made one after the other, in float64.
    squares = 40 if s.layer.per_eigenvector else 16
    spectrum = squares * s.nodes**2 if s.nodes <= MAX_EXACT_NODES else 0
    smoothed_features = 24 * min(s.nodes * s.features, 15_000_000)
    return 50 * MB + graph + _weights(s) + layers + max(spectrum, smoothed_features)


def _seconds(s: _Sizes) -> float:
    blocks = ceil(s.width / LANES)
    if s.layer.per_eigenvector:
        hop = 10 * s.nodes**2 * blocks
    else:
        cached = 4 * s.nodes * s.width < 2 * MB
        hop = s.hops * (4 if cached else 18) * s.entries * blocks
    nanoseconds = (
        400_000
        + s.depth * (80_000 * (s.terms + s.parts) + hop + 60 * s.attended)
        + s.stored * (2 + 2 * s.terms * ceil(s.first / LANES))
        + (s.terms + s.parts) * 2.5 * s.activations
        + 0.12 * s.nodes * s.later_weights
        + s.is_opaque * s.depth * (500_000 + 50 * s.entries)
        + 3 * s.messages
    )
    return nanoseconds / 1e9


def check_combination(settings: Settings) -> None:
    model, title = settings.architecture, OPTIONS["rule"].words
    if not model.takes(settings.propagation):
        working = "; ".join(title(name) for name, rule in RULES.items() if model.takes(rule))
        again = " that it can rebuild from a sample of the edges" if model.samples_edges else ""
        raise UserError(
            f"The model {OPTIONS['model'].words(settings.model)} cannot be combined with the layer "
            f"type {title(settings.rule)}, because it needs one fixed operator{again}. "
            f"These layer types work: {working}."
        )


def check(graph: Graph | GraphSize, settings: Settings) -> None:
    """Raise UserError for a run that cannot work here, and say what to change."""
    check_combination(settings)
    if graph.nodes > (most := settings.propagation.max_nodes or graph.nodes):
        raise UserError(
            f"The layer type {OPTIONS['rule'].words(settings.rule)} has a dense operator, so it "
            f"takes up to {most:,} nodes, and {graph.name} has {graph.nodes:,}. "
            "The Chebyshev filter has a sparse one."
        )
    choose_device(settings.device)
    needed, available = estimate(graph, settings).memory, available_memory()
    if needed > available:
        centring = " Centring makes sparse features dense." if settings.center else ""
        width = "" if settings.architecture.is_opaque else f" ({settings.hidden})"
        raise UserError(
            f"This run needs about {_size(needed)} of memory, and {_size(available)} is available. "
            f"Reduce the depth ({settings.depth}), the width{width} or the graph "
            f"({graph.nodes:,} nodes, {graph.edges:,} edges).{centring}"
        )


def _size(count: int) -> str:
    return f"{count / 2**30:,.1f} GB" if count >= 2**30 else f"{count / MB:,.0f} MB"
