"""The products that layers are made of.

A tensor in the CPU's memory goes to a kernel, and any other to torch's own operation.
"""

import warnings
from copy import copy
from functools import cached_property
from typing import Any, Protocol

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from gcnviz.graph import Matrix, compact
from gcnviz.nn.fast import kernels

warnings.filterwarnings("ignore", "Sparse (CSR tensor support|invariant checks)")

NARROW = 64  # Past this many columns, torch's dense product is as fast as the kernel.


class Factor(Protocol):
    """Anything that can stand on the left of @."""

    def __matmul__(self, other: Tensor, /) -> Tensor: ...


class _Csr:
    def __init__(self, starts: Tensor, columns: Tensor, values: Tensor) -> None:
        self.starts, self.columns, self.values = starts, columns, values

    @cached_property
    def arrays(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self.starts.numpy(), self.columns.numpy(), self.values.numpy()

    def times_array(self, x: np.ndarray) -> np.ndarray:
        starts, columns, values = self.arrays
        return kernels.sparse_product(starts, columns, values, x)

    def times(self, x: Tensor) -> Tensor:
        if suits_kernels(x):
            return torch.from_numpy(self.times_array(as_array(x)))
        shape = len(self.starts) - 1, len(x)
        return torch.sparse_csr_tensor(self.starts, self.columns, self.values, shape) @ x


class Sparse:
    """A sparse matrix that keeps its transpose, which the backward pass multiplies by.

    Its entries are stored row by row. They get gradients if `with_values` is given such a tensor.
    """

    def __init__(self, matrix: Any, device: torch.device) -> None:
        with np.errstate(over="ignore"):  # The run reports an entry beyond float32 as an overflow.
            matrix = compact(matrix, np.float32)
        numbers = np.arange(matrix.nnz, dtype=np.int32)
        flipped = sp.csr_array((numbers, matrix.indices, matrix.indptr), matrix.shape).T.tocsr()

        def placed(*arrays: np.ndarray) -> list[Tensor]:
            return [torch.from_numpy(array).to(device) for array in arrays]

        self.shape = matrix.shape
        self.nbytes = 36 * matrix.nnz + 4 * sum(matrix.shape)
        self.rows = _Csr(*placed(matrix.indptr, matrix.indices, matrix.data))
        self.columns = _Csr(*placed(flipped.indptr, flipped.indices, matrix.data[flipped.data]))
        (self.places,) = placed(flipped.data)  # Where each entry of `columns` stands in `rows`.
        self.values = self.rows.values
        self._ends: list[Tensor] = []  # Filled on first use, for all copies at once.

    def __matmul__(self, x: "Tensor | Sparse") -> Tensor:
        if isinstance(x, Sparse):  # As in P @ h @ W, which is right but slower than P @ (h @ W).
            x = x.values.new_zeros(x.shape).index_put(x.ends(), x.values)
        if x.ndim != 2 or x.shape[0] != self.shape[1]:
            raise ValueError(f"Cannot multiply shapes {self.shape} and {tuple(x.shape)}.")
        if torch.is_grad_enabled() and (x.requires_grad or self.values.requires_grad):
            return _SparseProduct.apply(self, self.values, x)
        return self.rows.times(x)

    def ends(self) -> tuple[Tensor, Tensor]:
        """The row and the column of each stored entry."""
        if not self._ends:
            numbers = torch.arange(len(self.values), device=self.values.device)
            row = torch.searchsorted(self.rows.starts.long(), numbers, right=True) - 1
            self._ends[:] = row, self.rows.columns.long()
        return self._ends[0], self._ends[1]

    def softmax(self, scores: Tensor) -> "Sparse":
        """The same pattern, with the softmax over each row of a score for each stored entry."""
        row, _ = self.ends()
        blank = scores.new_zeros(self.shape[0])
        largest = blank.scatter_reduce(0, row, scores.detach(), "amax", include_self=False)
        raised = (scores - largest.index_select(0, row)).exp()
        return self.with_values(raised / blank.index_add(0, row, raised).index_select(0, row))

    def with_values(self, values: Tensor, flipped: Tensor | None = None) -> "Sparse":
        """The same pattern with other entries."""
        other, plain = copy(self), values.detach()
        flipped = plain.index_select(0, self.places) if flipped is None else flipped.detach()
        other.values = values
        other.rows = _Csr(self.rows.starts, self.rows.columns, plain)
        other.columns = _Csr(self.columns.starts, self.columns.columns, flipped)
        return other


def place(matrix: Matrix, device: torch.device) -> Sparse | Tensor:
    if isinstance(matrix, np.ndarray):
        # BLAS's sums depend on where an array starts, and torch's copy starts on a cache line.
        return torch.tensor(matrix, dtype=torch.float32, device=device).contiguous()
    return Sparse(matrix, device)


def dot(*factors: Any) -> Tensor:
    """dot(h, W) is h @ W, and dot(P, h, W) is P @ (h @ W).

    torch's own product is up to five times slower for the narrow W of a GCN, and its bookkeeping
    for two steps costs as much as one of the products.
    """
    P, (h, W) = factors[0] if len(factors) == 3 else None, factors[-2:]
    if not _is_narrow_product(P, h, W):
        return h @ W if P is None else P @ (h @ W)
    if torch.is_grad_enabled():
        return _NarrowProduct.apply(P, h, W)
    return _narrow_product(P, as_array(h), as_array(W))


class _SparseProduct(torch.autograd.Function):
    """Z = P x. The gradients are ∂x = Pᵀ ∂Z, and ∂P = ∂Z xᵀ at the entries that P stores."""

    @staticmethod
    def forward(context: Any, P: Sparse, values: Tensor, x: Tensor) -> Tensor:
        context.P = P
        if values.requires_grad:
            context.save_for_backward(x)
        return P.rows.times(x)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[None, Tensor | None, Tensor | None]:
        P, (_, grad_values, grad_x) = context.P, context.needs_input_grad
        return (
            None,
            _edge_products(P, gradient, *context.saved_tensors) if grad_values else None,
            P.columns.times(gradient) if grad_x else None,
        )


class _NarrowProduct(torch.autograd.Function):
    """Z = P h W. With G = Pᵀ ∂Z, the gradients are ∂h = G Wᵀ and ∂W = hᵀ G."""

    @staticmethod
    def forward(context: Any, P: Sparse | None, h: Tensor, W: Tensor) -> Tensor:
        context.factors = P, as_array(h), as_array(W)
        return _narrow_product(*context.factors)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[None, Tensor | None, Tensor]:
        P, h, W = context.factors
        G, grad_h = as_array(gradient), None
        if P is not None:
            G = P.columns.times_array(G)
        if context.needs_input_grad[1]:
            grad_h = torch.from_numpy(kernels.dense_product(G, W.T.copy()))
        return None, grad_h, torch.from_numpy(kernels.transposed_product(h, G))


def suits_kernels(x: Any) -> bool:
    dense = isinstance(x, Tensor) and x.layout is torch.strided
    return dense and x.is_cpu and x.dtype is torch.float32


def _is_narrow_product(P: Any, h: Any, W: Tensor) -> bool:
    if not (suits_kernels(h) and h.ndim == 2 and W.dtype is h.dtype):
        return False
    (nodes, features), (inputs, outputs) = h.shape, W.shape
    is_constant = isinstance(P, Sparse) and not P.values.requires_grad
    fits = P is None or (is_constant and P.shape[1] == nodes)
    return fits and features == inputs and outputs <= NARROW


def as_array(x: Tensor) -> np.ndarray:
    """Only for use where autograd is not watching x."""
    return np.ascontiguousarray(x.numpy())


def _narrow_product(P: Sparse | None, h: np.ndarray, W: np.ndarray) -> Tensor:
    z = kernels.dense_product(h, W)
    return torch.from_numpy(z if P is None else P.rows.times_array(z))


def _edge_products(P: Sparse, a: Tensor, b: Tensor) -> Tensor:
    if not suits_kernels(a):
        row, column = P.ends()
        return (a.index_select(0, row) * b.index_select(0, column)).sum(dim=1)
    starts, columns, _ = P.rows.arrays
    return torch.from_numpy(kernels.edge_products(starts, columns, as_array(a), as_array(b)))
