"""t-SNE of Cora's trained hidden layer, beside scikit-learn and openTSNE on every core."""

import time
from collections.abc import Callable

import numpy as np
import openTSNE
from sklearn import manifold

import gcnviz
from benchmarks.peers import Row, row, show

PEERS = {
    "scikit-learn": lambda h: manifold.TSNE(random_state=0, n_jobs=-1).fit_transform(h),
    "openTSNE": lambda h: openTSNE.TSNE(random_state=0, n_jobs=-1).fit(h),
}


def judged(
    draw: Callable[[np.ndarray], np.ndarray], h: np.ndarray, calls: int
) -> tuple[float, float]:
    """The shortest call's seconds, and the picture's trustworthiness."""
    times = []
    for _ in range(calls):
        start = time.perf_counter()
        points = np.asarray(draw(h))
        times.append(time.perf_counter() - start)
    return min(times), manifold.trustworthiness(h, points, n_neighbors=10)


def measure() -> list[Row]:
    run = gcnviz.train(gcnviz.Experiment("cora", device="cpu"))
    h = run.layers(run.reported, [1])[1]
    ours, our_trust = judged(gcnviz.tsne, h, calls=6)
    rows = []
    for name, draw in PEERS.items():
        peer, trust = judged(draw, h, calls=2)
        trusts = f"{our_trust:.4f}", f"{trust:.4f}", f"{our_trust - trust:+.4f}"
        rows.append(row(f"t-SNE of Cora's hidden layer, beside {name}", ours, peer))
        rows.append((f"Its trustworthiness (10 neighbours), beside {name}", *trusts))
    return rows


if __name__ == "__main__":
    show(measure())
