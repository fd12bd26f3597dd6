"""The Record that `gcnviz.watch` fills: each layer's measures, step by step."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from gcnviz.analysis.measures import MEASURES
from gcnviz.diagnosis.findings import Finding


MOST_STEPS = 500
_COLUMNS = [*MEASURES, "width", "spread"]
_GRADIENT = _COLUMNS.index("gradient")


class Step:
    """One measured pass. `number` counts the training passes before it."""

    def __init__(self, number: int, rows: Mapping[str, Mapping[str, float]]) -> None:
        self.number, self.names, self.has_gradient = number, list(rows), False
        self.values = np.array([[row.get(c, np.nan) for c in _COLUMNS] for row in rows.values()])

    def set_gradient(self, row: int, size: float) -> None:
        self.values[row, _GRADIENT], self.has_gradient = size, True

    def as_scalars(self) -> dict[str, float]:
        """Named as TensorBoard and Weights & Biases group them: by measure, and then by layer."""
        return {"gcnviz/step": self.number} | {
            f"{measure}/{name}": float(value)
            for name, row in zip(self.names, self.values, strict=True)
            for measure, value in zip(MEASURES, row, strict=False)
            if not np.isnan(value)
        }


class Record:
    def __init__(self, every: int) -> None:
        self.every, self.passes = every, 0
        self._steps: list[Step] = []
        self._notes: dict[str, None] = {}

    def add(self, step: Step, notes: Sequence[str]) -> None:
        self._steps.append(step)
        self._notes |= dict.fromkeys(notes)

    @property
    def table(self) -> pd.DataFrame:
        rows = [(s.number, n, *v) for s in self._steps for n, v in zip(s.names, s.values)]
        return pd.DataFrame(rows, columns=["step", "name", *_COLUMNS])
