"""DropEdge on the device: drop undirected edges, then renormalise what is left."""

import torch

from gcnviz.graph import compact
from gcnviz.nn.device import widest_float
from gcnviz.nn.fast.dropout import Dropout
from gcnviz.nn.fast.products import Sparse
from gcnviz.spectral.laplacians import Laplacian, with_loops


class EdgeSampler:
    """Rebuilds the operator offset + slope × L, where `line` is (offset, slope).

    Weights keep the device's widest type until they are normalised, as float32 makes 1e-50 zero.
    """

    def __init__(
        self, laplacian: Laplacian, line: tuple[float, float], rate: float, device: torch.device
    ) -> None:
        self.laplacian, self.line, self.rate = laplacian, line, rate
        looped = compact(with_loops(laplacian.graph.adjacency, 1))
        self.pattern = Sparse(looped.sign(), device)
        self.row, self.column = self.pattern.ends()
        self.loop, self.upper = self.row == self.column, (self.row < self.column).float()
        self.weights = torch.from_numpy(looped.data).to(widest_float(device)).to(device)
        self.weights[self.loop] = laplacian.self_loop

    def sample(self, drop: Dropout) -> Sparse:
        kept = drop(self.upper, self.rate) > 0
        matrix = self.weights * (kept | kept.index_select(0, self.pattern.places) | self.loop)
        degrees = matrix.new_zeros(self.pattern.shape[0]).index_add_(0, self.row, matrix)
        degrees = torch.where(degrees > 0, degrees, 1)
        for power, end in zip(self.laplacian.powers, (self.row, self.column), strict=True):
            matrix /= (degrees**power).index_select(0, end)
        identity = self.loop.to(matrix.dtype)
        if self.laplacian.is_normalized:
            matrix = identity - matrix
        offset, slope = self.line
        return self.pattern.with_values((offset * identity + slope * matrix).float())
