"""How much each node's features matter to another node's class scores (Xu et al. 2018).

The influence of u on v is Σ |∂(v's class scores) / ∂(u's features)|, over all entries. The
features are those that the network gets, so any centring or row normalisation is already done.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor

from gcnviz.errors import UserError
from gcnviz.graph import dense
from gcnviz.nn.device import reproducible
from gcnviz.nn.fast.dropout import Dropout
from gcnviz.nn.fast.products import Sparse, place
from gcnviz.nn.network import Network
from gcnviz.nn.parts import Norm

DENSE_ENTRIES = 2**20
_OVERFLOW = "This network's numbers overflow, so its influence cannot be measured."


class Jacobian:
    """One forward pass of a network, which is then differentiated for one node after another.

    It takes the network over, since it holds the statistics of its norms fixed.
    """

    def __init__(self, network: Network) -> None:
        self._model = model = network.model
        for block in model.blocks:
            if block.norm.joins_nodes:
                block.norm.register_forward_hook(_with_fixed_statistics)
        try:
            self._forward(network, _DenseInput if _can_be_dense(network) else _SparseInput)
        except (AttributeError, TypeError):  # Edited code may do more with X than multiply it.
            self._forward(network, _DenseInput)
        if not self._scores.isfinite().all():
            raise UserError(_OVERFLOW)
        # Label propagation's input is the training labels, and other nodes have none to change.
        self._has_input = True if model.trains else dense(network.input).any(axis=1)

    def _forward(self, network: Network, kind: "type[_DenseInput | _SparseInput]") -> None:
        self._inputs = kind(network)
        with reproducible(), torch.enable_grad():
            self._scores = self._model.scores(network.operator, self._inputs.x, Dropout())

    def sizes(self, node: int) -> Iterator[np.ndarray]:
        """For each of the node's class scores, every node's Σ |∂score / ∂features|."""
        for column in range(self._scores.shape[1]):
            with reproducible(), self._model.explaining_errors():
                seed = torch.zeros_like(self._scores)
                seed[node, column] = 1
                gradients = _gradients(self._scores, self._inputs.leaves, seed)
                sizes = self._inputs.row_sums(gradients).numpy(force=True).astype(np.float64)
            if not np.isfinite(sizes).all():
                raise UserError(_OVERFLOW)
            yield sizes * self._has_input


def _gradients(scores: Tensor, leaves: list[Tensor], seed: Tensor) -> list[Tensor]:
    found: Any = [None]
    if scores.requires_grad and leaves:
        found = torch.autograd.grad(scores, leaves, seed, retain_graph=True, allow_unused=True)
    if any(gradient is None for gradient in found):
        raise UserError(
            "No gradient leads from this network's class scores back to the features, so their "
            "influence cannot be measured. A layer may ignore them, detach them or cache them."
        )
    return list(found)


def _with_fixed_statistics(norm: Any, inputs: tuple[Tensor], output: Tensor) -> Tensor:
    """The norm's own output, with the gradient that it has if its statistics are constants."""
    (z,) = inputs
    if not _is_as_it_says(norm, z):
        return output
    with torch.no_grad():
        parts = norm.standardising(z, 0)
        slope = (1 if parts.scale is None else parts.scale) / parts.deviation
    return output.detach() + slope * (z - z.detach())


@torch.no_grad()
def _is_as_it_says(norm: Norm, like: Tensor) -> bool:
    """Whether `standardising` describes `forward`, which may be a user's own or an edited one."""
    z = torch.randn(like.shape, generator=torch.Generator().manual_seed(0)).to(like)
    if (parts := norm.standardising(z, 0)) is None:
        return False
    said = (z - parts.mean) / parts.deviation * (1 if parts.scale is None else parts.scale)
    said = said if parts.shift is None else said + parts.shift
    return torch.allclose(said, norm.forward(z), rtol=1e-3, atol=1e-3)


def _can_be_dense(network: Network) -> bool:
    return isinstance(network.x, Tensor) or np.prod(network.x.shape) <= DENSE_ENTRIES


class _DenseInput:
    def __init__(self, network: Network) -> None:
        self.x = place(dense(network.input), network.device)
        assert isinstance(self.x, Tensor)
        self.leaves = [self.x.requires_grad_()]

    def row_sums(self, gradients: list[Tensor]) -> Tensor:
        return gradients[0].abs().sum(dim=1)


class _SparseInput:
    """Features too many to make dense. A layer only multiplies them, Z = X W, so it is enough to
    keep each such product: ∂/∂X = Σ (∂/∂Z) Wᵀ, which is then worked out a few rows at a time.
    """

    def __init__(self, network: Network) -> None:
        assert isinstance(network.x, Sparse)
        self.x, self._features, self.shape = self, network.x, network.x.shape
        self.leaves: list[Tensor] = []
        self._weights: list[Tensor] = []

    def __matmul__(self, W: Tensor) -> Tensor:
        self._weights.append(W.detach())
        self.leaves.append((self._features @ W.detach()).requires_grad_())
        return self.leaves[-1].clone()  # An activation may write to it.

    def row_sums(self, gradients: list[Tensor]) -> Tensor:
        G, W = torch.cat(gradients, dim=1), torch.cat(self._weights, dim=1)
        sums, reached = G.new_zeros(len(G)), G.any(dim=1).nonzero().ravel()
        for rows in reached.split(max(DENSE_ENTRIES // len(W), 1)):
            sums[rows] = (G[rows] @ W.T).abs_().sum(dim=1)
        return sums
