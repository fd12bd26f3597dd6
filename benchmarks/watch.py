"""What `gcnviz.watch` adds to a user's own training loop, at its default of one pass in 20."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from torch_geometric.data import Batch, Data
from torch_geometric.nn import GCN, GIN, GraphSAGE, global_mean_pool
from torch_geometric.utils import k_hop_subgraph, to_undirected

import gcnviz
from benchmarks.peers import Row, duration, fastest, show
from gcnviz.graph import dense

STEPS = 100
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


def compared(work: str, model: nn.Module, batches: Sequence[Data], loss: Loss) -> Row:
    """The batches are made beforehand, so that no time in a loader hides the cost."""
    optimiser = torch.optim.Adam(model.parameters(), 1e-4)

    def plain() -> None:
        for step in range(STEPS):
            optimiser.zero_grad()
            loss(model, batches[step % len(batches)]).backward()
            optimiser.step()

    def watched() -> None:
        with gcnviz.watch(model):
            plain()

    ours, peer = fastest([watched, plain], 12, rounds=6)
    return work, duration(ours / STEPS), duration(peer / STEPS), f"{ours / peer - 1:+.1%}"


def measure() -> list[Row]:
    torch.manual_seed(0)
    data, graphs = cora(), small_graphs(448)
    by_64, by_16 = (
        [Batch.from_data_list(graphs[n * size :][:size]) for n in range(7)] for size in (64, 16)
    )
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
