"""The preset deep-minesweeper at several depths, beside Luo et al. (2024). It takes minutes."""

from benchmarks.peers import Row, show
from gcnviz.experiment.presets import PRESETS
from gcnviz.runs.batch import Batch
from gcnviz.runs.statistics import interval
from gcnviz.runs.sweep import Sweep

PUBLISHED = {12: 0.979}


def measure(seeds: int = 5) -> list[Row]:
    sweep = Sweep(PRESETS["deep-minesweeper"].experiment, {"depth": [1, 2, 4, 8, 12]}, seeds)
    rows = []
    for cell in sweep.cells(Batch(sweep.experiments).wait()):
        assert cell.test, cell.error
        depth = cell.experiment["depth"]
        work = f"Test ROC AUC on Minesweeper at depth {depth}, {seeds} seeds, beside the published"
        quoted = PUBLISHED.get(depth)
        beside = (str(quoted), f"{cell.test.mean - quoted:+.3f}") if quoted else ("", "")
        rows.append((work, interval(cell.test, "roc-auc"), *beside))
    return rows


if __name__ == "__main__":
    show(measure())
