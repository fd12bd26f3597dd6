"""The Record that `gcnviz.watch` fills: each layer's measures, step by step."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from gcnviz.analysis.measures import JUDGED_BY, MEASURES
from gcnviz.diagnosis.findings import Finding
from gcnviz.exports import html
from gcnviz.inspection import pictures
from gcnviz.inspection.page import Page
from gcnviz.inspection.passes import Rows
from gcnviz.inspection.symptoms import Symptoms, symptoms

MOST_STEPS = 500
_COLUMNS = [*MEASURES, *JUDGED_BY]


class Step:
    """One measured pass. `number` counts the training passes before it."""

    def __init__(self, number: int, rows: Rows, is_batch: bool = False) -> None:
        self.number, self.names, self.is_batch = number, list(rows), is_batch
        self.values = np.array([[row.get(c, np.nan) for c in _COLUMNS] for row in rows.values()])
        self.has_overflowed = any(np.isinf(row["size"]) for row in rows.values())
        self.has_gradient = False

    def set_gradient(self, row: int, size: float) -> None:
        self.values[row, _COLUMNS.index("gradient")], self.has_gradient = size, True

    def as_scalars(self) -> dict[str, float]:
        """Named as TensorBoard and Weights & Biases group them: by measure, and then by layer."""
        return {"gcnviz/step": self.number} | {
            f"{measure}/{name}": float(value)
            for name, row in zip(self.names, self.values, strict=True)
            for measure, value in zip(MEASURES, row, strict=False)
            if not np.isnan(value)
        }


class Record(Page):
    """It can be read while training goes on. A notebook shows it as pictures by layer and step.

    layers     a DataFrame with a row for each measured step and layer
    findings   the symptoms at the last of those steps, each with a `kind` and its `evidence`
    notes      what was assumed or left out
    """

    def __init__(self, every: int) -> None:
        self._spacing = self._every = every
        self._steps: list[Step] = []
        self._overflow: Step | None = None
        self._notes: dict[str, None] = {}

    def add(self, step: Step) -> None:
        """Beyond MOST_STEPS, every other one goes. The latest stays, and the first to overflow."""
        if step.has_overflowed and not self._overflow:
            self._overflow = step
        self._spacing *= 2 if len(self._steps) >= MOST_STEPS else 1
        self._steps = [
            each
            for each in [*self._steps, step]
            if each.number % self._spacing < self._every
            or each.number == step.number
            or each is self._overflow
        ]

    def note(self, *notes: str) -> None:
        self._notes |= dict.fromkeys(notes)

    @property
    def layers(self) -> pd.DataFrame:
        return _table(self._steps).drop(columns=[*JUDGED_BY])

    @property
    def findings(self) -> list[Finding]:
        return self._symptoms().findings

    @property
    def notes(self) -> list[str]:
        thinned = f"To bound its memory, the record keeps one step in {self._spacing:,}."
        return [*self._symptoms().notes, *self._notes, *[thinned] * (self._spacing > self._every)]

    def _last(self) -> list[Step]:
        """A model that is trained through several methods has a Step for each."""
        return [each for each in self._steps if each.number == self._steps[-1].number]

    def _symptoms(self) -> Symptoms:
        found: dict[str, Finding] = {}
        notes = []
        for step in [self._overflow] if self._overflow and not self._has_recovered else self._last():
            own = symptoms(_table([step]), is_batch=step.is_batch)
            when = f"At step {step.number:,}: "
            found |= {kind: Finding(kind, when + evidence) for kind, evidence in own.findings}
            notes += [when + note for note in own.notes]
        if self._overflow and self._has_recovered:
            notes.append(f"The numbers overflowed at step {self._overflow.number:,}, and recovered.")
        return Symptoms([*found.values()], notes)

    @property
    def _has_recovered(self) -> bool:
        return not any(each.has_overflowed for each in self._last())

    def to_html(self) -> str:
        """One page that works offline: each measure by layer and step, and the last step's table."""
        items = pictures.training_frames(self.layers, self.findings, self.notes)
        return html.page("A network, by layer and by step of training", 0, items)

    def __repr__(self) -> str:
        if not self._steps:
            return "\n".join(self.notes) or "Nothing has been measured yet."
        last = _table(self._last()).drop(columns=[*JUDGED_BY, "probe"])
        return self._as_text(last, self.findings, self.notes)


def _table(steps: Iterable[Step]) -> pd.DataFrame:
    rows = [
        (step.number, name, *values)
        for step in steps
        for name, values in zip(step.names, step.values, strict=True)
    ]
    types = {"step": int} | dict.fromkeys(_COLUMNS, float)
    return pd.DataFrame(rows, columns=["step", "name", *_COLUMNS]).astype(types)
