"""The attention layer, whose coefficients on the edges are computed from the nodes' rows."""

import scipy.sparse as sp
import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu

from gcnviz.graph import Matrix
from gcnviz.nn.fast.dropout import Dropout
from gcnviz.nn.fast.products import Factor, Sparse, dot
from gcnviz.nn.layers import Draw, Layer, Slot
from gcnviz.nn.settings import Settings

SLOPE = 0.2


class Attention(Layer):
    """z_i = Σ_j α_ij W h_j, over i's neighbours and i itself (Veličković et al. 2018), where

        α_ij = softmax_j e_ij    and    e_ij = LeakyReLU(aᵀ [W h_i, W h_j]).

    Each head has its own W and a, and their outputs stand side by side. An output layer has one.
    H (nodes, inputs), W (inputs, heads × width), a (heads, 2, width). In plain torch, with a dense
    α for one head: `alpha @ (h @ W)`.

    The heads are computed together, on a graph that has a copy of every edge for each head. There,
    node i of head k is number i × heads + k.
    """

    attends = True

    def __init__(self, slot: Slot, settings: Settings, draw: Draw) -> None:
        super().__init__(slot, settings, draw)
        self.count = settings.heads if slot.wide else 1
        self.width = slot.outputs // self.count
        vectors = [draw(2 * self.width, 1).view(2, self.width) for _ in range(self.count)]
        self.a = nn.Parameter(torch.stack(vectors))

    def forward(self, graphs: dict[int, Sparse], h: Factor, drop: Dropout | None = None) -> Tensor:
        edges, z = graphs[self.count], dot(h, self.W[0])
        drop = drop or Dropout()
        alpha = edges.softmax(self.scores(edges, z))
        mixed = (drop(alpha) @ z.reshape(-1, self.width)).view(z.shape)
        return self.with_root_and_bias(mixed, h)

    def scores(self, edges: Sparse, z: Tensor) -> Tensor:
        """e_ij for each stored edge, given z = H W. It is the sum of a part from either end."""
        i, j = edges.ends()
        own, other = (dot(z, torch.block_diag(*a[:, :, None])).ravel() for a in self.a.unbind(1))
        return leaky_relu(own.index_select(0, i) + other.index_select(0, j), SLOPE)

    def steps(self, settings: Settings) -> list[str]:
        return ["weights", "attention"]

    @staticmethod
    def heads(settings: Settings) -> int:
        return settings.heads

    @staticmethod
    def placed(operator: Matrix, settings: Settings, device: torch.device) -> dict[int, Sparse]:
        """The graph with its copies, for each number of heads that a layer may have."""
        return {
            heads: Sparse(sp.kron(operator, sp.eye_array(heads), format="csr"), device)
            for heads in {1, settings.heads}
        }
