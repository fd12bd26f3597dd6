"""20 seeds on Cora, beside PyTorch Geometric at its best on the same cores.

Each side has a warm pool of one single-threaded process a core, which suits both better than
threads do. The peer has sparse features, a cached normalisation and fused Adam, and whichever
form of the adjacency is faster here. Our side also scores, draws and stores every run.
"""

import tempfile
import time
from pathlib import Path
from unittest import mock

import loky
import torch

from benchmarks.peers import Row, Work, fastest, peer_epoch, row, show
from gcnviz.experiment import Experiment
from gcnviz.runs.batch import Batch
from gcnviz.runs.sweep import Sweep
from gcnviz.runs.workers import POOL

SEEDS = 20
ROUNDS = 2
BASE = Experiment("cora", device="cpu")


def ours(seeds: int) -> float:
    """With an empty archive, so that every run is trained."""
    with tempfile.TemporaryDirectory() as empty:
        experiments = Sweep(BASE, {}, seeds).experiments
        with mock.patch("gcnviz.runs.archive._folder", return_value=Path(empty)):
            start = time.perf_counter()
            results = Batch(experiments).wait()
            seconds = time.perf_counter() - start
    assert all(result and result.accuracy > 0.75 for result in results), results
    return seconds


def peer_run(seed: int, sparse_adjacency: bool) -> None:
    torch.manual_seed(seed)
    epoch = _peer_epoch(sparse_adjacency)
    for _ in range(BASE["epochs"]):
        epoch()


def _peer_epoch(sparse_adjacency: bool) -> Work:
    graph, split = BASE.load_graph(), BASE.load_split()
    return peer_epoch(graph, split, BASE.settings, sparse_adjacency=sparse_adjacency)


def peer(pool: loky.Executor, seeds: int, sparse_adjacency: bool) -> float:
    start = time.perf_counter()
    list(pool.map(peer_run, range(seeds), [sparse_adjacency] * seeds))
    return time.perf_counter() - start


def measure() -> list[Row]:
    with_matrix, with_edge_list = fastest([_peer_epoch(True), _peer_epoch(False)], 1)
    sparse_adjacency = with_matrix < with_edge_list
    with loky.ProcessPoolExecutor(POOL.count, env={"OMP_NUM_THREADS": "1"}) as pool:
        ours(2 * POOL.count)
        peer(pool, 2 * POOL.count, sparse_adjacency)
        rounds = [(ours(SEEDS), peer(pool, SEEDS, sparse_adjacency)) for _ in range(ROUNDS)]
        POOL.stop()
    work = f"{SEEDS} seeds on Cora, {POOL.count} cores (PyTorch Geometric at its best)"
    return [row(work, *map(min, zip(*rounds, strict=True)))]


if __name__ == "__main__":
    show(measure())
