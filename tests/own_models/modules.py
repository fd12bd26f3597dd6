"""Models as users write them, and a small graph in PyTorch Geometric's form."""

from functools import cache
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

from gcnviz import Experiment
from gcnviz.graph import dense

SMALL = Experiment(nodes=200, epochs=30)


@cache
def small_data(nodes=200):
    experiment = Experiment(nodes=nodes)
    graph, split = experiment.load_graph(), experiment.load_split()
    masks = [torch.tensor(np.isin(np.arange(nodes), part)) for part in split]
    return SimpleNamespace(
        x=torch.tensor(dense(graph.features)),
        edge_index=torch.tensor(np.array(graph.adjacency.nonzero())).long(),
        y=torch.tensor(graph.labels),
        **dict(zip(("train_mask", "val_mask", "test_mask"), masks, strict=True)),
    )


def mean_of_neighbours(h, edge_index):
    source, target = edge_index
    degree = torch.bincount(target, minlength=len(h))[:, None] + 1
    return h.index_add(0, target, h.index_select(0, source)) / degree


class Conv(nn.Module):
    def __init__(self, inputs, outputs):
        super().__init__()
        self.linear = nn.Linear(inputs, outputs, bias=False)
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, x, edge_index):
        return mean_of_neighbours(self.linear(x), edge_index) + self.bias


class MatrixConv(nn.Linear):
    """As in pygcn."""

    def forward(self, x, adj):
        return torch.spmm(adj, x @ self.weight.T) + self.bias


class Net(nn.Module):
    """Its activation and dropout are functions, which no hook sees."""

    def __init__(self, features, classes, depth, conv=Conv, act=F.relu, dropout=0.0):
        super().__init__()
        widths = [features, *[16] * (depth - 1), classes]
        self.convs = nn.ModuleList(conv(*pair) for pair in pairwise(widths))
        self.act, self.dropout = act, dropout

    def forward(self, x, edge_index):
        for conv in self.convs[:-1]:
            x = F.dropout(self.act(conv(x, edge_index)), self.dropout, self.training)
        return self.convs[-1](x, edge_index)


class TakesMatrix(Net):
    def __init__(self, features, classes, depth, conv=MatrixConv):
        super().__init__(features, classes, depth, conv)

    def forward(self, x, adj):
        return super().forward(x, adj)


def by_hand(net, data):
    x, layers = data.x, []
    for conv in net.convs:
        x = conv(x, data.edge_index)
        layers.append(x := x if conv is net.convs[-1] else net.act(x))
    return [h.detach().numpy() for h in layers]


def plain(features, classes, depth):
    return Net(features, classes, depth, dropout=0.3)


def easy_to_train(features, classes, depth, conv=Conv):
    """Only its hops can harm it."""
    net = Net(features, classes, depth, conv, F.elu)
    for layer in net.convs[1:-1]:
        nn.init.eye_(next(W for W in layer.parameters() if W.ndim == 2))
    return net


def trained(model, data, epochs=40):
    optimiser = torch.optim.Adam(model.parameters(), 0.01)
    for _ in range(epochs):
        optimiser.zero_grad()
        scores = model(data.x, data.edge_index)
        F.cross_entropy(scores[data.train_mask], data.y[data.train_mask]).backward()
        optimiser.step()
    return model


PLUGIN = '''import torch.nn.functional as F
from torch import nn


class Conv(nn.Linear):
    def forward(self, x, edge_index):
        h = super().forward(x)
        return h.index_add(0, edge_index[1], h[edge_index[0]]) / 7


class _Net(nn.ModuleList):
    def forward(self, x, edge_index):
        for conv in self[:-1]:
            x = F.relu(conv(x, edge_index))
        return self[-1](x, edge_index)


def mine(features, classes, depth):
    """A *plain* network."""
    widths = [features, *[16] * (depth - 1), classes]
    return _Net(Conv(*ends) for ends in zip(widths, widths[1:]))
'''
