"""The same GCN in PyTorch Geometric, and the clock that both sides are measured by."""

import time
import warnings
from collections.abc import Callable, Iterable
from itertools import pairwise
from math import inf
from typing import TypeAlias

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, dropout

from gcnviz.graph import Graph, Split, dense
from gcnviz.nn.device import reproducible
from gcnviz.nn.network import Network, input_features
from gcnviz.nn.settings import Settings
from gcnviz.nn.training import Trainer

Row: TypeAlias = tuple[str, str, str, str]
Work: TypeAlias = Callable[[], object]

THREADS = sorted({1, torch.get_num_threads()})

warnings.filterwarnings("ignore", module="torch_geometric")


class PeerGCN(nn.Module):
    """Of the settings it reads the rule gat, the norm batch and the skip residual."""

    def __init__(self, graph: Graph, settings: Settings, cached: bool) -> None:
        from torch_geometric.nn import GATConv, GCNConv

        super().__init__()
        heads = settings.propagation.layer.heads(settings)
        hidden = [settings.hidden * heads] * (settings.depth - 1)
        self.rate, self.has_skips = settings.dropout, settings.skip == "residual"
        self.layers, self.norms = nn.ModuleList(), nn.ModuleList()
        for number, (inputs, outputs) in enumerate(
            pairwise([graph.features.shape[1], *hidden, graph.classes])
        ):
            if settings.rule == "gat":  # Its edges come with their self-loops.
                count = heads if number < len(hidden) else 1
                options = {"add_self_loops": False, "bias": settings.bias}
                self.layers.append(GATConv(inputs, outputs // count, count, **options))
            else:
                self.layers.append(GCNConv(inputs, outputs, cached=cached, bias=settings.bias))
        for width in hidden:
            norm = nn.BatchNorm1d(width, track_running_stats=False)
            self.norms.append(norm if settings.norm == "batch" else nn.Identity())

    def forward(self, x: Tensor, edges: Tensor) -> Tensor:
        *hidden, output = self.layers
        h = self.drop(x)
        for number, (layer, norm) in enumerate(zip(hidden, self.norms, strict=True)):
            z = norm(layer(h, edges)).relu()
            h = z + h if number and self.has_skips else z
        return output(self.drop(h), edges)

    def drop(self, x: Tensor) -> Tensor:
        if not self.training:
            return x
        if not x.is_sparse_csr:
            return dropout(x, self.rate)
        values = dropout(x.values(), self.rate)
        return torch.sparse_csr_tensor(x.crow_indices(), x.col_indices(), values, x.shape)


def peer_epoch(
    graph: Graph,
    split: Split,
    settings: Settings,
    *,
    tutorial: bool = False,
    sparse_adjacency: bool = True,
    threads: int = 1,
) -> Work:
    """A training step and an evaluation.

    The tutorial has dense features, a list of edges and no cache. Otherwise features are sparse
    where ours are, the normalisation is cached, and Adam is fused.
    """
    device = torch.device(settings.device)
    features = input_features(graph, settings.scaling(graph), settings.center)
    sparse_features = sp.issparse(features) and not tutorial
    x = (_csr(features) if sparse_features else torch.tensor(dense(features))).to(device)
    loops = sp.eye_array(graph.nodes, format="csr")
    adjacency = graph.adjacency + loops if settings.rule == "gat" else graph.adjacency
    if sparse_adjacency and not tutorial:
        edges = _csr(adjacency).to(device)
    else:
        edges = torch.tensor(np.stack(adjacency.nonzero())).long().to(device)
    labels = torch.tensor(graph.labels, device=device)
    parts = [torch.tensor(part, device=device).long() for part in split[:2]]
    model = PeerGCN(graph, settings, cached=not tutorial).to(device)
    groups = [{"params": model.layers[0].parameters(), "weight_decay": settings.weight_decay}]
    groups.append({"params": [*model.layers[1:].parameters(), *model.norms.parameters()]})
    optimizer = torch.optim.Adam(groups, settings.learning_rate, fused=not tutorial)

    def epoch() -> list[float]:
        torch.set_num_threads(threads)
        torch.set_flush_denormal(not tutorial)
        model.train()
        optimizer.zero_grad()
        cross_entropy(model(x, edges)[parts[0]], labels[parts[0]]).backward()
        optimizer.step()
        model.eval()
        with torch.no_grad():
            scores = model(x, edges)
            pairs = [(scores[part], labels[part]) for part in parts]
            losses = [cross_entropy(*pair) for pair in pairs]
            right = [(own.argmax(dim=1) == truth).float().mean() for own, truth in pairs]
            return torch.stack([*losses, *right]).tolist()

    return epoch


def our_epoch(graph: Graph, split: Split, settings: Settings) -> Work:
    trainer = Trainer(Network(graph, split, settings), split)

    def epoch() -> None:
        with reproducible():
            trainer.step()

    epoch()  # The first step only evaluates.
    return epoch


def peer_variants(
    graph: Graph, split: Split, settings: Settings, threads: Iterable[int] = THREADS
) -> list[Work]:
    """The ways to write PyTorch Geometric that can be its best."""
    return [
        peer_epoch(graph, split, settings, sparse_adjacency=sparse, threads=count)
        for sparse in (True, False)
        for count in threads
    ]


def fastest(works: list[Work], seconds: float, rounds: int = 4) -> list[float]:
    """Each work's shortest call, in about `seconds` each. They take turns, to share any noise."""
    best = [inf] * len(works)
    for _ in range(rounds):
        for number, work in enumerate(works):
            end = time.perf_counter() + seconds / rounds
            while (start := time.perf_counter()) < end:
                work()
                best[number] = min(best[number], time.perf_counter() - start)
    torch.set_num_threads(THREADS[-1])
    torch.set_flush_denormal(False)
    return best


def row(work: str, ours: float, peer: float) -> Row:
    return work, duration(ours), duration(peer), f"{peer / ours:.{1 if peer > ours else 2}f}×"


def alone(work: str, ours: float) -> Row:
    """A time that has a target and no peer."""
    return work, duration(ours), "", ""


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.999 else f"{1000 * seconds:.3g} ms"


def show(rows: list[Row]) -> None:
    if rows:
        print("| work | gcnviz | peer | ratio |\n|---|---:|---:|---:|")
    for cells in rows:
        print(f"| {' | '.join(cells)} |")


def _csr(matrix: sp.csr_array) -> Tensor:
    indices = (torch.tensor(array).long() for array in (matrix.indptr, matrix.indices))
    return torch.sparse_csr_tensor(*indices, torch.tensor(matrix.data).float(), matrix.shape)
