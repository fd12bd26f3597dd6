"""The matrices whose eigenvalues are a graph's frequencies.

A is the adjacency matrix, Ã = A + wI adds self-loops of weight w, and D̃ holds Ã's row sums.
A node of degree zero gets a zero row in the normalised operators, and so the eigenvalue 1. That
keeps a plotted response true to the operator; networkx and PyGSP give such a node 0.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy.sparse as sp

from gcnviz.cache import memoize
from gcnviz.graph import Graph, compact, dense


def with_loops(adjacency: sp.csr_array, weight: float) -> sp.csr_array:
    """Ã = A + wI"""
    return adjacency + weight * identity(adjacency)


def symmetric(adjacency: sp.csr_array) -> sp.csr_array:
    """D^-1/2 A D^-1/2"""
    scale = sp.diags_array(reciprocal(np.sqrt(adjacency.sum(axis=1))))
    return scale @ adjacency @ scale


def random_walk(adjacency: sp.csr_array) -> sp.csr_array:
    """D^-1 A"""
    return sp.diags_array(reciprocal(adjacency.sum(axis=1))) @ adjacency


def identity(like: sp.csr_array) -> sp.csr_array:
    return sp.eye_array(like.shape[0], format="csr")


def reciprocal(values: np.ndarray) -> np.ndarray:
    """1 / values, and 0 where they are 0."""
    return np.divide(1.0, values, out=np.zeros(values.shape), where=values != 0)


@dataclass(frozen=True)
class Laplacian:
    """One frequency axis of one graph.

    combinatorial   D - A
    normalized      I - D̃^-1/2 Ã D̃^-1/2: I - S without self-loops, I - Â with them
    random-walk     I - D̃^-1 Ã
    adjacency       Ã itself, on which the smoothest signal has the largest eigenvalue

    The random-walk Laplacian has the normalized one's eigenvalues, but eigenvectors that are not
    orthogonal. So `matrix` is the normalized one, and signals pass through `forward` first.
    """

    graph: Graph
    kind: Literal["combinatorial", "normalized", "random-walk", "adjacency"] = "normalized"
    self_loop: float = 0.0

    @property
    def digest(self) -> tuple[str, str, float]:
        """Equal whenever `matrix` is."""
        kind = "normalized" if self.kind == "random-walk" else self.kind
        return self.graph.digest, kind, self.self_loop

    @property
    def symbol(self) -> str:
        if self.kind == "random-walk":
            return "I − D̃⁻¹Ã" if self.self_loop else "I − D⁻¹A"
        normalized = "I − Â" if self.self_loop else "I − S"
        return {"combinatorial": "D − A", "adjacency": "Ã"}.get(self.kind, normalized)

    @property
    def degrees(self) -> np.ndarray:
        return self.graph.adjacency.sum(axis=1) + self.self_loop

    @property
    def is_normalized(self) -> bool:
        """Whether every eigenvalue lies in [0, 2]."""
        return self.kind in ("normalized", "random-walk")

    @property
    def matrix(self) -> sp.csr_array:
        """Symmetric, in float64."""
        return _matrix(self)

    def forward(self, signal: np.ndarray | sp.csr_array) -> np.ndarray:
        """A signal, (n,) or (n, f), in float64 and in the coordinates of `matrix`."""
        return self._scaled(signal, 0.5)

    def backward(self, signal: np.ndarray) -> np.ndarray:
        """The inverse of `forward`."""
        return self._scaled(signal, -0.5)

    def _scaled(self, signal: np.ndarray | sp.csr_array, power: float) -> np.ndarray:
        values = dense(signal).astype(np.float64, copy=False)
        if self.kind != "random-walk":
            return values
        degrees = self.degrees
        return (values.T * np.where(degrees > 0, degrees, 1) ** power).T


@memoize
def _matrix(laplacian: Laplacian) -> sp.csr_array:
    looped = with_loops(laplacian.graph.adjacency, laplacian.self_loop)
    if laplacian.kind == "combinatorial":
        return compact(sp.diags_array(laplacian.degrees) - looped)
    return compact(identity(looped) - symmetric(looped) if laplacian.is_normalized else looped)
