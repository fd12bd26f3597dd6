"""The table of propagation rules.

A rule is an operator made from a graph, the layer that uses it, and a response if it has one. The
trainer, the plots and the formula on screen all read the same record.
"""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from enum import IntEnum
from typing import Any

from gcnviz.errors import UserError
from gcnviz.graph import Graph, Matrix, compact
from gcnviz.nn import layers
from gcnviz.nn.attention import Attention
from gcnviz.nn.settings import Settings
from gcnviz.spectral import eigen
from gcnviz.spectral.filters import Response
from gcnviz.spectral.laplacians import Laplacian, identity, with_loops


class Family(IntEnum):
    """The groups of a menu of rules, in order."""

    FIXED = 0  # Each neighbour's share follows from the degrees.
    LEARNED = 1  # The layer learns how to mix.
    OTHER = 2
    DERIVATION = 3  # Only steps on the way from a spectral filter to the GCN.


@dataclass(frozen=True, eq=False)
class Rule:
    """One way for a layer to mix a node with its neighbours.

    latex       the layer, then any definitions. $name stands for the value of a setting.
    matrix      the operator, from the graph and the settings
    filter      the operator's eigenvalue at each λ of `axis`, if it is a function of λ
    line        a short form of both, for the operator offset + slope × L: (offset, slope) from L
    gain        the response in words
    axis        the kind of Laplacian that λ belongs to
    options     those that it reads, of the settings that apply only where they are listed
    amplifies   False if the operator alone can never make a signal grow
    title       what a menu calls it, in place of its name
    summary     the menu's line of explanation, in place of `about`
    """

    about: str
    latex: str
    line: Callable[[Laplacian], tuple[float, float]] | None = None
    gain: str = "g(λ)"
    axis: Any = "normalized"
    layer: type[layers.Layer] = layers.Convolution
    options: tuple[str, ...] = ()
    _: KW_ONLY
    matrix: Callable[[Graph, Settings], Matrix] | None = None
    filter: Response | None = None
    amplifies: bool = True
    max_nodes: int | None = None
    title: str = ""
    summary: str = ""
    family: Family = Family.OTHER

    def __post_init__(self) -> None:
        if (self.line is None) == (self.matrix is None) or (self.line and self.filter):
            raise UserError("A rule takes either a line, or a matrix and perhaps its filter.")

    @property
    def has_response(self) -> bool:
        """Whether the operator is a known function of the Laplacian."""
        return bool(self.line or self.filter)

    @property
    def has_fixed_response(self) -> bool:
        return self.has_response and not self.layer.learns_filter

    @property
    def smooths(self) -> bool:
        """Whether a layer multiplies by one fixed operator, whose limit is known."""
        return self.has_response and self.layer.one_operator

    @property
    def renormalises(self) -> bool:
        """Whether the operator can be rebuilt, on the device, from a sample of the edges."""
        return self.line is not None

    def laplacian(self, graph: Graph, settings: Settings) -> Laplacian:
        """The matrix whose eigenvalues are the frequencies on this rule's charts."""
        self_loop, left, right = (
            getattr(settings, name) if name in self.options else 0.0
            for name in ("self_loop", "left_power", "right_power")
        )
        return Laplacian(graph, self.axis, self_loop, (left, right))

    def operator(self, graph: Graph, settings: Settings) -> Matrix:
        if self.matrix:
            return self.matrix(graph, settings)
        assert self.line
        laplacian = self.laplacian(graph, settings)
        (offset, slope), matrix = self.line(laplacian), laplacian.unsymmetrised()
        return compact(offset * identity(matrix) + slope * matrix)

    def response(self, laplacian: Laplacian) -> Response:
        """From the Laplacian's eigenvalues to the operator's, for a rule that `has_response`."""
        if self.filter:
            return self.filter
        assert self.line
        offset, slope = self.line(laplacian)
        return lambda eigenvalues: offset + slope * eigenvalues


# fmt: off
RULES: dict[str, Rule] = {
    "renormalized": Rule(
        "Add self-loops, then average over neighbours, scaled by both ends' degrees.",
        r"\hat A H W,\;\; \hat A = \tilde D^{-\frac12} \tilde A \tilde D^{-\frac12}",
        lambda _: (1, -1), gain="1 − λ", amplifies=False, options=("self_loop",),
        title="GCN", family=Family.FIXED,
        summary="Averages a node and its neighbours, scaled by degree.",
    ),
    "random-walk": Rule(
        "The plain mean over a node and its neighbours.",
        r"\tilde D^{-1} \tilde A H W",
        lambda _: (1, -1), gain="1 − λ", amplifies=False, axis="random-walk",
        options=("self_loop",),
        title="Mean", family=Family.FIXED,
        summary="The plain average of a node and its neighbours.",
    ),
    "symmetric": Rule(
        "It has no self-loops. It is not a low-pass filter, since |1 − λ| returns to 1 at λ = 2.",
        r"S H W,\;\; S = D^{-\frac12} A D^{-\frac12}",
        lambda _: (1, -1), gain="1 − λ", amplifies=False,
        title="Symmetric, no loops", family=Family.FIXED,
        summary="Scaled like the GCN, but leaves the node itself out.",
    ),
    "single-parameter": Rule(
        "A node plus its neighbours' average. Every layer can double the signal.",
        r"(I + S) H W",
        lambda _: (2, -1), gain="2 − λ",
        title="Node plus neighbours", family=Family.DERIVATION,
        summary="A step towards the GCN, with one weight matrix.",
    ),
    "first-order": Rule(
        "One set of weights for the node itself, and another for its neighbours.",
        r"H W_0 + S H W_1",
        lambda _: (1, -1), layer=layers.FirstOrder,
        title="First-order filter", family=Family.DERIVATION,
        summary="A step towards the GCN, with two weight matrices.",
    ),
    "chebyshev": Rule(
        "A learned filter that reaches K hops, in Chebyshev polynomials (Defferrard et al. 2016).",
        r"\textstyle\sum_{k=0}^{K} T_k(\frac{2L}{\lambda_{\max}} - I) H W_k",
        lambda laplacian: (-1, 2 / eigen.extremes(laplacian)[1]), layer=layers.Chebyshev,
        options=("order",),
        title="Chebyshev filter", family=Family.LEARNED,
        summary="A learned filter that reaches K hops.",
    ),
    "sum": Rule(
        "Add up the neighbours with no normalisation. The values of nodes with many neighbours "
        "grow at every layer.",
        r"\tilde A H W,\;\; \tilde A = A + wI",
        lambda _: (0, 1), gain="λ", axis="adjacency", options=("self_loop",),
        title="Sum", family=Family.FIXED,
        summary="Adds up a node and its neighbours, with no division.",
    ),
    "mlp": Rule(
        "Ignore the edges: a multilayer perceptron on each node's own features.",
        r"H W",
        lambda _: (1, 0), gain="1", amplifies=False, layer=layers.Dense,
        title="No edges (MLP)", summary="Each node sees only its own features.",
    ),
    "polynomial": Rule(
        "A learned filter that reaches K hops, in powers of the Laplacian.",
        r"\textstyle\sum_{k=0}^{K} L^k H W_k",
        lambda _: (0, 1), layer=layers.Polynomial, options=("order",),
        title="Polynomial filter", family=Family.DERIVATION,
        summary="A step towards the GCN: powers of the Laplacian.",
    ),
    "spectral": Rule(
        "A free filter, with one parameter for each eigenvector (Bruna et al. 2014).",
        r"U \operatorname{diag}(\theta)\, U^\top H W",
        matrix=lambda graph, _: eigen.basis(Laplacian(graph)).vectors,
        filter=lambda eigenvalues: eigenvalues, layer=layers.Spectral, max_nodes=3500,
        title="Free spectral filter", family=Family.DERIVATION,
        summary="A step towards the GCN: learns every frequency's gain.",
    ),
    "degree-power": Rule(
        "Divide by a power of each end's degree. The powers (0, 0) give the sum, (0.5, 0.5) "
        "the GCN, and (1, 0) the mean.",
        r"\tilde D^{-$left_power} \tilde A \tilde D^{-$right_power} H W",
        lambda _: (0, 1), gain="λ", axis="adjacency",
        options=("self_loop", "left_power", "right_power"),
        title="Degree powers", family=Family.FIXED,
        summary="You choose how much to divide by each degree.",
    ),
    "sage": Rule(
        "One set of weights for the node, and another for the mean of its neighbours "
        "(Hamilton et al. 2017).",
        r"H W_0 + D^{-1} A H W_1",
        lambda _: (1, -1), axis="random-walk", layer=layers.FirstOrder, amplifies=False,
        title="GraphSAGE", family=Family.LEARNED,
        summary="Separate weights for a node and its neighbours' mean.",
    ),
    "gin": Rule(
        "The graph isomorphism network: add up a node and its neighbours, and pass the sum through "
        "a small MLP (Xu et al. 2019).",
        r"\operatorname{MLP}((1{+}\epsilon) H + A H)",
        matrix=lambda graph, _: graph.adjacency, layer=layers.Isomorphism,
        title="Isomorphism (GIN)", family=Family.LEARNED,
        summary="Sums a node and its neighbours, then applies an MLP.",
    ),
    "gat": Rule(
        "A mean over a node and its neighbours, with learned attention coefficients α "
        "(Veličković et al. 2018).",
        r"\alpha H W,\;\; \alpha_{ij} = \operatorname{softmax}_j e_{ij},\;\; "
        r"e_{ij} = \operatorname{LeakyReLU}(a^{\!\top} [h_i W, h_j W])",
        matrix=lambda graph, _: with_loops(graph.adjacency, 1).sign(), axis="random-walk",
        layer=Attention, options=("heads",), amplifies=False,
        title="Attention (GAT)", family=Family.LEARNED,
        summary="Learns how much each neighbour counts.",
    ),
}
# fmt: on
BUILT_IN_RULES = dict(RULES)
