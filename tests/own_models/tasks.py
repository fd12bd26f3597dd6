"""Three tasks that gcnviz does not train itself, each in an ordinary PyTorch Geometric loop."""

from functools import cache

import numpy as np
import torch
import torch.nn.functional as F
from scipy.sparse.csgraph import connected_components
from torch import nn
from torch_geometric.data import Data
from torch_geometric.loader import DataLoader
from torch_geometric.nn import GCNConv, SAGEConv, global_mean_pool
from torch_geometric.utils import k_hop_subgraph, to_undirected

from tests.own_models.modules import small_data


class Encoder(nn.Module):
    """It keeps its layers' outputs, so that they can be measured by hand."""

    def __init__(self, features, depth, conv=GCNConv, width=16, dropout=0.0):
        super().__init__()
        self.convs = nn.ModuleList(conv(width if n else features, width) for n in range(depth))
        self.dropout, self.kept = dropout, None

    def encode(self, x, edge_index):
        for conv in self.convs:
            x = conv(x, edge_index).relu()
            if self.kept is not None:
                x.retain_grad()
                self.kept.append(x)
            x = F.dropout(x, self.dropout, self.training)
        return x


class GraphClassifier(Encoder):
    def __init__(self, depth, conv=GCNConv, width=16, dropout=0.0):
        super().__init__(4, depth, conv, width, dropout)
        self.head = nn.Linear(width, 2)

    def forward(self, x, edge_index, batch):
        return self.head(global_mean_pool(self.encode(x, edge_index), batch))


class LinkPredictor(Encoder):
    """It has no forward."""

    def __init__(self, depth, conv=GCNConv, width=16, dropout=0.0):
        super().__init__(small_data().x.shape[1], depth, conv, width, dropout)
        self.head = nn.Linear(width, width)

    def decode(self, z, pairs):
        z = self.head(z)
        # The gradient of z[nodes] is added up in any order on several threads, so it never repeats.
        return (z.index_select(0, pairs[0]) * z.index_select(0, pairs[1])).sum(dim=1)


class NodeClassifier(Encoder):
    def __init__(self, depth, conv=SAGEConv, width=16, dropout=0.0):
        super().__init__(small_data().x.shape[1], depth, conv, width, dropout)
        self.head = nn.Linear(width, 5)

    def forward(self, x, edge_index):
        return self.head(self.encode(x, edge_index))


@cache
def graphs(count=96, least=8):
    """Rings with a few chords. In those of class 1, the first feature is a little higher."""
    random, found = torch.Generator().manual_seed(0), []
    for number in range(count):
        ring = torch.arange(least + number % 7)
        chords = torch.randint(len(ring), (2, least // 2), generator=random)
        edges = torch.cat([torch.stack([ring, ring.roll(1)]), chords[:, chords[0] != chords[1]]], 1)
        x = torch.randn(len(ring), 4, generator=random)
        x[:, 0] += number % 2
        found.append(Data(x, to_undirected(edges), y=torch.tensor([number % 2])))
    return found


@cache
def neighbourhoods():
    """As from a NeighborLoader: the nodes to classify come first, and then those around them."""
    data, found = small_data(), []
    for seeds in data.train_mask.nonzero()[:, 0].split(10):
        nodes, edges, places, _ = k_hop_subgraph(seeds, 2, data.edge_index, True, directed=True)
        order = (~torch.isin(torch.arange(len(nodes)), places)).argsort(stable=True)
        own = Data(data.x[nodes[order]], order.argsort()[edges], y=data.y[nodes[order]])
        found.append(own.update({"batch_size": len(seeds)}))
    return found


def graph_loss(model, batch):
    return F.cross_entropy(model(batch.x, batch.edge_index, batch.batch), batch.y)


def link_loss(model, data):
    edges = data.edge_index
    pairs = torch.cat([edges, torch.randint(len(data.x), edges.shape)], dim=1)
    labels = (torch.arange(pairs.shape[1]) < edges.shape[1]).float()
    return F.binary_cross_entropy_with_logits(
        model.decode(model.encode(data.x, edges), pairs), labels
    )


def node_loss(model, batch):
    seeds = slice(batch.batch_size)
    return F.cross_entropy(model(batch.x, batch.edge_index)[seeds], batch.y[seeds])


# Each has its model, a function that gives an epoch's batches, and its loss.
TASKS = {
    "graphs": (GraphClassifier, lambda: DataLoader(graphs()[:64], 16, shuffle=True), graph_loss),
    "links": (LinkPredictor, lambda: [small_data()] * 4, link_loss),
    "sampled": (NodeClassifier, neighbourhoods, node_loss),
}


def train(model, task, epochs, rate=0.01):
    """The losses."""
    _, batches, loss_of = TASKS[task]
    optimiser, losses = torch.optim.Adam(model.parameters(), rate), []
    for _ in range(epochs):
        model.train()
        for batch in batches():
            optimiser.zero_grad()
            (loss := loss_of(model, batch)).backward()
            optimiser.step()
            losses.append(loss.item())
    return losses


@torch.no_grad()
def graph_accuracy(model):
    (batch,) = DataLoader(graphs()[64:], 32)
    scores = model.eval()(batch.x, batch.edge_index, batch.batch)
    return (scores.argmax(dim=1) == batch.y).float().mean().item()


def by_hand(layer, batch):
    """The measures of a layer that has kept its gradient, by dense formulas."""
    h, A = layer.detach().double().numpy(), np.zeros((len(layer), len(layer)))
    A[*batch.edge_index.numpy()] = 1
    A = np.maximum(A, A.T)
    scale, component_of = (A.sum(axis=1) + 1) ** -0.5, connected_components(A)[1]
    graph_of = getattr(batch, "batch", None)

    def singular_values(group_of):
        return [np.linalg.svd(h[group_of == n], compute_uv=False) for n in np.unique(group_of)]

    whole = singular_values(np.zeros(len(h)) if graph_of is None else graph_of.numpy())
    shares = [values[values > 1e-9] / values.sum() for values in whole]
    off = sum((values[1:] ** 2).sum() for values in singular_values(component_of))
    smoothed = scale[:, None] * (A + np.eye(len(h))) * scale @ h
    return {
        "size": np.sqrt((h**2).mean()),
        "distance": np.sqrt(off) / np.linalg.norm(h),
        "dirichlet_energy": np.trace(h.T @ (h - smoothed)),
        "effective_rank": np.mean([np.exp(-(each * np.log(each)).sum()) for each in shares]),
        "dead_units": np.mean(h.max(axis=0) == 0),
        "gradient": layer.grad.norm().item(),
    }
