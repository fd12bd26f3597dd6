"""The table of propagation rules.

The trainer, the plots and the formula on screen all read the same record. A rule gives its
operator as `offset + slope × matrix` of one Laplacian, so the response is the operator's by
construction: on an eigenvector, the matrix is its eigenvalue λ.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from gcnviz.graph import Graph, Matrix, compact
from gcnviz.nn import layers
from gcnviz.spectral import eigen
from gcnviz.spectral.laplacians import Laplacian, identity, random_walk, with_loops

MAX_SPECTRAL_NODES = 3500


@dataclass(frozen=True)
class Rule:
    """One way for a layer to mix a node with its neighbours.

    line        the (offset, slope) of the operator as a function of λ, given the Laplacian
    gain        one layer's fixed response g(λ) in words; empty when the response is learned
    options     the settings that apply to this rule alone
    """

    about: str
    latex: str
    line: Callable[[Laplacian], tuple[float, float]]
    gain: str = ""
    axis: Any = "normalized"
    layer: type[layers.Layer] = layers.Convolution
    options: tuple[str, ...] = ()

    @property
    def learned(self) -> bool:
        return not self.gain

    @property
    def smooths(self) -> bool:
        """Whether a layer multiplies by one fixed operator, which has a limit."""
        return self.layer is layers.Convolution

    def laplacian(self, graph: Graph, self_loop: float) -> Laplacian:
        """The matrix whose eigenvalues the response is a function of."""
        return Laplacian(graph, self.axis, self_loop if "self_loop" in self.options else 0.0)

    def response(self, laplacian: Laplacian, eigenvalues: np.ndarray) -> np.ndarray:
        """The operator's eigenvalue at each of the Laplacian's."""
        offset, slope = self.line(laplacian)
        return offset + slope * eigenvalues

    def operator(self, laplacian: Laplacian) -> Matrix:
        """What the layer is given: a sparse matrix, or for `spectral` the eigenvectors."""
        if self.layer is layers.Spectral:
            return eigen.basis(laplacian).vectors
        matrix = laplacian.matrix
        if laplacian.kind == "random-walk":
            looped = with_loops(laplacian.graph.adjacency, laplacian.self_loop)
            matrix = identity(looped) - random_walk(looped)
        offset, slope = self.line(laplacian)
        return compact(offset * identity(matrix) + slope * matrix)


RULES: dict[str, Rule] = {
    "renormalized": Rule(
        "The GCN: add self-loops, then average over neighbours, scaled by both ends' degrees.",
        r"\hat A H W,\;\; \hat A = \tilde D^{-\frac12} \tilde A \tilde D^{-\frac12}",
        lambda _: (1, -1),
        gain="1 − λ",
        options=("self_loop",),
    ),
    "random-walk": Rule(
        "The plain mean over a node and its neighbours.",
        r"\tilde D^{-1} \tilde A H W",
        lambda _: (1, -1),
        gain="1 − λ",
        axis="random-walk",
        options=("self_loop",),
    ),
    "symmetric": Rule(
        "No self-loops. Not a low-pass filter: |1 − λ| returns to 1 at λ = 2.",
        r"S H W,\;\; S = D^{-\frac12} A D^{-\frac12}",
        lambda _: (1, -1),
        gain="1 − λ",
    ),
    "single-parameter": Rule(
        "A node plus its neighbours' average. Every layer can double the signal.",
        r"(I + S) H W",
        lambda _: (2, -1),
        gain="2 − λ",
    ),
    "first-order": Rule(
        "One set of weights for the node itself, and another for its neighbours.",
        r"H W_0 + S H W_1",
        lambda _: (1, -1),
        layer=layers.FirstOrder,
    ),
    "chebyshev": Rule(
        "A learned filter that reaches K hops, in Chebyshev polynomials (Defferrard et al. 2016).",
        r"\textstyle\sum_{k=0}^{K} T_k(\frac{2L}{\lambda_{\max}} - I) H W_k",
        lambda laplacian: (-1, 2 / eigen.extremes(laplacian)[1]),
        layer=layers.Chebyshev,
        options=("order",),
    ),
    "sum": Rule(
        "Add up the neighbours with no normalisation. Hubs grow at every layer.",
        r"\tilde A H W,\;\; \tilde A = A + wI",
        lambda _: (0, 1),
        gain="λ",
        axis="adjacency",
        options=("self_loop",),
    ),
    "mlp": Rule(
        "Ignore the edges: a multilayer perceptron on each node's own features.",
        r"H W",
        lambda _: (1, 0),
        gain="1",
        layer=layers.Dense,
    ),
    "polynomial": Rule(
        "A learned filter that reaches K hops, in powers of the Laplacian.",
        r"\textstyle\sum_{k=0}^{K} L^k H W_k",
        lambda _: (0, 1),
        layer=layers.Polynomial,
        options=("order",),
    ),
    "spectral": Rule(
        "A free filter, with one parameter for each eigenvector (Bruna et al. 2014).",
        r"U \operatorname{diag}(\theta)\, U^\top H W",
        lambda _: (0, 1),
        layer=layers.Spectral,
    ),
}
