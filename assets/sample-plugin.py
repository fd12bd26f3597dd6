"""A plugin with one model and one rule. Try: gcnviz app --plugin assets/sample-plugin.py"""

from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import nn

from gcnviz.nn.rules import Rule


class MeanLayer(nn.Linear):
    """Weights, and then the mean over a node and its neighbours."""

    def forward(self, x, edge_index):
        h, (source, target) = super().forward(x), edge_index
        counts = 1 + torch.bincount(target, minlength=len(h))
        return h.index_add(0, target, h.index_select(0, source)) / counts[:, None]


class Mine(nn.Module):
    """Layers that take the mean, with ReLU between them."""

    def __init__(self, features, classes, depth):
        super().__init__()
        widths = [features, *[16] * (depth - 1), classes]
        self.layers = nn.ModuleList(MeanLayer(*ends) for ends in pairwise(widths))

    def forward(self, x, edge_index):
        for layer in self.layers[:-1]:
            x = F.relu(layer(x, edge_index))
        return self.layers[-1](F.dropout(x, 0.5, self.training), edge_index)


lazy = Rule(
    "Half a node, and half its neighbours.",
    r"\tfrac12 (I + S) H W",
    line=lambda laplacian: (1, -0.5),
    gain="1 − λ/2",
)
