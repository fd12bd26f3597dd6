"""What `gcnviz.watch` adds to a user's own training loop, at its default of one pass in 20."""

import time
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from itertools import chain, islice, repeat

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from torch_geometric.data import Data
from torch_geometric.loader import DataLoader
from torch_geometric.nn import GCN, GIN, GraphSAGE, global_mean_pool
from torch_geometric.utils import k_hop_subgraph, to_undirected

import gcnviz
from benchmarks.peers import Row, duration, show
from gcnviz.graph import dense

ROUNDS = 30
"""Each has 20 steps, of which one is measured."""
Loss = Callable[[nn.Module, Data], Tensor]


def cora() -> Data:
    graph = gcnviz.Experiment("cora").load_graph()
    edges = torch.tensor(np.array(graph.adjacency.nonzero())).long()
    return Data(torch.tensor(dense(graph.features)).float(), edges, y=torch.tensor(graph.labels))


def small_graphs(count: int) -> list[Data]:
    """About the size of molecules: rings of 15 to 34 nodes, with three chords."""
    graphs = []
    for number in range(count):
        ring = torch.arange(15 + number % 20)
        ends = torch.cat([torch.stack([ring, ring.roll(1)]), torch.randint(len(ring), (2, 3))], 1)
        graphs.append(Data(torch.randn(len(ring), 9), to_undirected(ends), y=number % 2))
    return graphs


def neighbourhood(data: Data) -> Data:
    nodes, edges, *_ = k_hop_subgraph(torch.randperm(len(data.x))[:64], 2, data.edge_index, True)
    return Data(data.x[nodes], edges, y=data.y[nodes])


def node_loss(model: nn.Module, batch: Data) -> Tensor:
    return cross_entropy(model(batch.x, batch.edge_index), batch.y)


def graph_loss(model: nn.Module, batch: Data) -> Tensor:
    h = model(batch.x, batch.edge_index, batch=batch.batch)
    return cross_entropy(global_mean_pool(h, batch.batch), batch.y)


def link_loss(model: nn.Module, data: Data) -> Tensor:
    z, edges = model(data.x, data.edge_index), data.edge_index
    pairs = torch.cat([edges, torch.randint(len(z), edges.shape)], dim=1)
    labels = (torch.arange(pairs.shape[1]) < edges.shape[1]).float()
    return binary_cross_entropy_with_logits((z[pairs[0]] * z[pairs[1]]).sum(dim=1), labels)


def compared(work: str, model: nn.Module, batches: Iterable[Data], loss: Loss) -> Row:
    """A watched model and its twin take turns, step by step, to share any noise."""

    def steps(own: nn.Module) -> Iterator[float]:
        optimiser, start = torch.optim.Adam(own.parameters(), 1e-4), time.perf_counter()
        for batch in chain.from_iterable(repeat(batches)):
            optimiser.zero_grad()
            loss(own, batch).backward()
            optimiser.step()
            yield time.perf_counter() - start
            start = time.perf_counter()

    turns = zip(steps(model), steps(deepcopy(model)), strict=True)
    with gcnviz.watch(model):
        seconds = np.array(list(islice(turns, 20 * ROUNDS)))
    rounds = seconds.reshape(ROUNDS, 20, 2).mean(axis=1)
    ours, peer = np.median(rounds, axis=0)
    added = np.median(rounds[:, 0] / rounds[:, 1]) - 1
    return work, duration(ours), duration(peer), f"{added:+.1%}"


def measure() -> list[Row]:
    torch.manual_seed(0)
    data, graphs = cora(), small_graphs(448)
    by_64, by_16 = (DataLoader(graphs, size, shuffle=True) for size in (64, 16))
    sampled = [neighbourhood(data) for _ in range(7)]
    return [
        compared("Graphs by 64: GIN, 5 × 64", GIN(9, 64, 5, 2, norm="batch"), by_64, graph_loss),
        compared("Graphs by 16: GCN, 3 × 16", GCN(9, 16, 3, 2), by_16, graph_loss),
        compared("Links on Cora: GCN, 2 × 64", GCN(1433, 64, 2), [data], link_loss),
        compared("Sampled Cora: GraphSAGE, 2 × 64", GraphSAGE(1433, 64, 2, 7), sampled, node_loss),
        compared("Nodes of Cora: GCN, 8 × 64", GCN(1433, 64, 8, 7), [data], node_loss),
    ]


if __name__ == "__main__":
    show(measure())
