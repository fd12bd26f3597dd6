"""Cora's full Fourier basis, beside PyGSP's."""

import logging

import pygsp

from benchmarks.peers import Row, fastest, row, show
from gcnviz.experiment import Experiment
from gcnviz.spectral import eigen
from gcnviz.spectral.laplacians import Laplacian


def measure() -> list[Row]:
    graph = Experiment("cora").load_graph()
    logging.disable(logging.WARNING)

    def ours() -> None:
        eigen.basis.__wrapped__(Laplacian(graph))  # Past the cache.

    def peer() -> None:
        pygsp.graphs.Graph(graph.adjacency, lap_type="normalized").compute_fourier_basis()

    return [row("Cora's full Fourier basis, beside PyGSP", *fastest([ours, peer], 1, rounds=3))]


if __name__ == "__main__":
    show(measure())
