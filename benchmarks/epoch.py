"""An epoch (a training step and an evaluation) on Cora, beside PyTorch Geometric."""

from itertools import product

import torch

from benchmarks.peers import (
    THREADS,
    Row,
    Work,
    fastest,
    our_epoch,
    peer_epoch,
    peer_variants,
    row,
    show,
)
from gcnviz.experiment import Experiment
from gcnviz.nn.network import Network

DEPTHS = (2, 16, 64)
OTHERS = {
    "with BatchNorm and residual skips": {"norm": "batch", "skip": "residual"},
    "of gat, with 8 heads of 8 units": {"rule": "gat", "hidden": 8},
}


def bare_products(network: Network) -> Work:
    """An epoch's sparse products and nothing else: each twice forward and once back."""
    (nodes, features), settings = network.input.shape, network.settings
    W, h = torch.ones(features, settings.hidden), torch.ones(nodes, settings.hidden)
    inputs = [*[h] * (settings.depth - 1), torch.ones(nodes, network.graph.classes)]
    X, P = network.x, network.operator
    products = [(X.rows, W), (X.rows, W), (X.columns, h)]
    products += [(matrix, z) for z in inputs for matrix in (P.rows, P.rows, P.columns)]

    def work() -> None:
        for matrix, z in products:
            matrix.times(z)

    return work


def measure() -> list[Row]:
    rows = []
    for depth in DEPTHS:
        experiment = Experiment("cora", depth=depth, device="cpu")
        task = experiment.load_graph(), experiment.load_split(), experiment.settings
        works = [our_epoch(*task), bare_products(Network(*task))]
        works += [peer_epoch(*task, tutorial=True, threads=THREADS[-1]), *peer_variants(*task)]
        ours, bare, tutorial, *variants = fastest(works, seconds=2.4, rounds=12)
        name = f"An epoch on Cora at depth {depth}, beside"
        rows += [
            row(f"{name} PyG at its best", ours, min(variants)),
            row(f"{name} PyG's tutorial", ours, tutorial),
            row(f"{name} its own sparse products alone", ours, bare),
        ]
    for (words, settings), depth in product(OTHERS.items(), DEPTHS):
        experiment = Experiment("cora", depth=depth, device="cpu", **settings)
        task = experiment.load_graph(), experiment.load_split(), experiment.settings
        ours, *variants = fastest([our_epoch(*task), *peer_variants(*task)], seconds=2.4, rounds=6)
        name = f"An epoch on Cora at depth {depth} {words}, beside PyG at its best"
        rows.append(row(name, ours, min(variants)))
    return rows


if __name__ == "__main__":
    show(measure())
