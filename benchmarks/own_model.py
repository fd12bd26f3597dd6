"""A user's PyTorch Geometric model on Cora: inspected, and trained through `build`."""

import time

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize
from torch.nn.functional import cosine_similarity, cross_entropy
from torch_geometric.data import Data
from torch_geometric.nn import GCN

import gcnviz
from benchmarks.peers import Row, alone, fastest, our_epoch, row, show
from gcnviz.graph import dense
from gcnviz.nn.network import input_features


def build(features: int, classes: int, depth: int) -> GCN:
    return GCN(features, 64, depth, classes, dropout=0.5, norm="batch_norm")


def by_hooks(model: GCN, data: Data) -> list[tuple]:
    """The script that a researcher would write. It has no distance from collapse."""
    layers, (source, target) = [], data.edge_index
    hooks = [
        conv.register_forward_hook(lambda *call: layers.append(call[2])) for conv in model.convs
    ]
    scores = model.eval()(data.x, data.edge_index)
    gradients = torch.autograd.grad(cross_entropy(scores[data.train], data.y[data.train]), layers)
    for hook in hooks:
        hook.remove()
    rows = []
    for layer, gradient in zip(layers, gradients, strict=True):
        h = layer.detach().relu()
        unit = normalize(h.numpy())
        probe = LogisticRegression(C=10, max_iter=1000).fit(unit[data.train], data.y[data.train])
        read = probe.score(unit[data.validation], data.y[data.validation])
        near = (
            (h[source] - h[target]).square().sum(),
            cosine_similarity(h[source], h[target]).mean(),
        )
        rows.append(
            (h.norm(), torch.linalg.svdvals(h), (h == 0).all(0), gradient.norm(), read, near)
        )
    return rows


def measure() -> list[Row]:
    experiment = gcnviz.Experiment("cora", model=build, depth=8, device="cpu")
    graph, split = experiment.load_graph(), experiment.load_split()
    data = Data(
        torch.tensor(dense(input_features(graph, graph.scaling))),
        torch.tensor(np.array(graph.adjacency.nonzero())).long(),
        y=torch.tensor(graph.labels),
        train_mask=torch.tensor(split.train),
        val_mask=torch.tensor(split.validation),
    )
    data.train, data.validation = split.train, split.validation
    model = build(data.num_features, graph.classes, 8)
    optimiser = torch.optim.Adam(model.parameters(), 0.01, weight_decay=5e-4, fused=True)

    def plain_epoch() -> None:
        optimiser.zero_grad()
        scores = model.train()(data.x, data.edge_index)
        cross_entropy(scores[split.train], data.y[split.train]).backward()
        optimiser.step()
        with torch.no_grad():
            model.eval()(data.x, data.edge_index)

    for _ in range(100):
        plain_epoch()
    inspect, start = gcnviz.inspect, time.perf_counter()
    report = inspect(model, data)
    first, start = time.perf_counter() - start, time.perf_counter()
    report.to_html()
    page = time.perf_counter() - start
    return [
        alone("`inspect`, the first call", first),
        row(
            "`inspect`, beside a script with hooks",
            *fastest([lambda: inspect(model, data), lambda: by_hooks(model, data)], 4),
        ),
        alone("The report's page, with eight t-SNEs", page),
        row(
            "An epoch through `build`, beside a plain loop on all cores",
            *fastest([our_epoch(graph, split, experiment.settings), plain_epoch], 4),
        ),
    ]


if __name__ == "__main__":
    show(measure())
