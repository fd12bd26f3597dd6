"""The forms in which a user's function can be given a graph: a list of edges, or a matrix."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from gcnviz.graph import Matrix
from gcnviz.spectral.laplacians import reciprocal
from gcnviz.tracing.arguments import as_array


class Edges(NamedTuple):
    """As in PyTorch Geometric: `ends` is (2, edges), with the sources above the targets."""

    ends: Tensor
    weights: Tensor | None
    nodes: int

    @classmethod
    def of(cls, adjacency: Matrix, device: torch.device) -> Self:
        """Its entries, with their weights unless all are 1."""
        entries = sp.coo_array(adjacency)
        index = torch.stack([torch.tensor(ends, device=device).long() for ends in entries.coords])
        weights = torch.tensor(entries.data, dtype=torch.float32, device=device)
        return cls(index, None if (entries.data == 1).all() else weights, entries.shape[0])


class Scaling(NamedTuple):
    """D^-left M D^-right, where M is A, or A + I if it `has_loops`, and D has M's row sums."""

    words: str
    has_loops: bool = False
    left: float = 0
    right: float = 0


# By the names that a module's `graph_form` can have.
FORMS = {
    "normalised": Scaling("normalised adjacency matrix Â = D̃^-1/2 (A + I) D̃^-1/2", True, 0.5, 0.5),
    "row-normalised": Scaling("row-normalised adjacency matrix D̃^-1 (A + I)", True, 1),
    "self-loops": Scaling("adjacency matrix with self-loops, A + I", True),
    "adjacency": Scaling("adjacency matrix A"),
    "edge_index": Scaling("list of edges"),
}
FORM_NAMES = ", ".join(f'"{name}"' for name in FORMS)
HOW_TO_CHOOSE = f"To choose for yourself, set graph_form on the module to one of {FORM_NAMES}."


class GraphArguments(NamedTuple):
    """For `function(x, graph, **named)`."""

    graph: Tensor
    named: dict[str, Tensor]

    @property
    def tensors(self) -> list[Tensor]:
        return [self.graph, *self.named.values()]


@dataclass(frozen=True)
class GraphForm:
    """How one function takes the graph.

    scaling         a key of FORMS
    layout          the matrix's, or None for a list of edges
    argument        the name of the function's second argument
    is_transposed   the matrix has a row for each target, as PyG's `adj_t` has
    takes_weights   the function has an `edge_weight`, and `needs_weights` if that has no default
    note            what its user should be told of this choice
    """

    scaling: str = "edge_index"
    layout: torch.layout | None = None
    argument: str = "edge_index"
    is_transposed: bool = False
    takes_weights: bool = False
    needs_weights: bool = False
    note: str = ""

    def arguments(self, edges: Edges, dtype: torch.dtype = torch.float32) -> GraphArguments:
        """The graph in this form, on the device that the edges are on."""
        ends, weights, device = edges.ends, edges.weights, edges.ends.device
        if self.layout is not None:
            places, values = _entries(edges, FORMS[self.scaling], self.is_transposed, dtype)
            return GraphArguments(_matrix(places, values, edges.nodes, self.layout).to(device), {})
        if self.scaling != "edge_index":
            places, weights = _entries(edges, FORMS[self.scaling], True, dtype)
            ends = places.flip(0).to(device)
        if weights is None and self.needs_weights:
            weights = torch.ones(ends.shape[1])
        if weights is None or not self.takes_weights:
            return GraphArguments(ends, {})
        return GraphArguments(ends, {"edge_weight": weights.to(dtype).to(device)})

    @property
    def words(self) -> str:
        """As in 'it was given ...'."""
        name = FORMS[self.scaling].words
        if self.layout is not None:
            return f"the {'dense' if self.layout == torch.strided else 'sparse'} {name}"
        if self.scaling == "edge_index":
            return f"a {name}"
        return f"the entries of the {name}, with their values in edge_weight"


def _entries(
    edges: Edges, scaling: Scaling, is_transposed: bool, dtype: torch.dtype
) -> tuple[Tensor, Tensor]:
    """Their places and values, on the CPU. As in PyG, a node's own loop is kept."""
    ends = as_array(edges.ends)
    weights = np.ones(ends.shape[1]) if edges.weights is None else as_array(edges.weights).ravel()
    places = tuple(ends[::-1] if is_transposed else ends)
    M = sp.csr_array((weights.astype(np.float64), places), (edges.nodes, edges.nodes))
    if scaling.has_loops:
        M = M + sp.diags_array((M.diagonal() == 0).astype(float))
    M = sp.coo_array(M)
    inverse = reciprocal(np.abs(M.sum(axis=1)))
    values = inverse[M.row] ** scaling.left * M.data * inverse[M.col] ** scaling.right
    return torch.tensor(np.stack(M.coords)).long(), torch.tensor(values).to(dtype)


def _matrix(places: Tensor, values: Tensor, nodes: int, layout: torch.layout) -> Tensor:
    matrix = torch.sparse_coo_tensor(places, values, (nodes, nodes), check_invariants=True)
    if layout == torch.strided:
        return matrix.to_dense()
    return matrix.coalesce().to_sparse(layout=layout)
