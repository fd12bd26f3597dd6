"""The Record that `gcnviz.watch` fills: each layer's measures, step by step."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from gcnviz.analysis.measures import JUDGED_BY, MEASURES
from gcnviz.diagnosis.findings import Finding
from gcnviz.exports import html
from gcnviz.inspection import pictures
from gcnviz.inspection.notes import of_gradients, of_table
from gcnviz.inspection.page import Page
from gcnviz.inspection.passes import Rows
from gcnviz.inspection.symptoms import Known, Symptoms, symptoms

MOST_STEPS = 500
_COLUMNS = [*MEASURES, *JUDGED_BY]


class Step:
    """One measured pass. `number` counts the training passes before it."""

    def __init__(self, number: int, rows: Rows, known: Known) -> None:
        self.number, self.names, self.known = number, list(rows), known
        self.values = np.array([[row.get(c, np.nan) for c in _COLUMNS] for row in rows.values()])
        self.has_overflowed = any(np.isinf(row["size"]) for row in rows.values())
        self._reached: set[int] = set()

    def set_gradient(self, row: int, size: float) -> None:
        self.values[row, _COLUMNS.index("gradient")] = size
        self._reached.add(row)

    @property
    def has_gradient(self) -> bool:
        return bool(self._reached)

    def gradient_notes(self) -> list[str]:
        if not self._reached:
            return [
                f"No gradient reached any layer at step {self.number:,}. If the loop makes passes "
                "that it does not train on, put those under torch.no_grad()."
            ]
        return of_gradients(self.names, [row in self._reached for row in range(len(self.names))])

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
        """Once numbers have overflowed for good, the step at which they did says the most."""
        found: dict[str, Finding] = {}
        steps, notes = self._last(), []
        if self._overflow and any(each.has_overflowed for each in steps):
            steps = [self._overflow]
        elif self._overflow:
            notes.append(f"The numbers overflowed at step {self._overflow.number:,}, for a while.")
        for step in steps:
            own = symptoms(table := _table([step]), step.known)
            when = f" This was measured at step {step.number:,}."
            found |= {kind: Finding(kind, evidence + when) for kind, evidence in own.findings}
            notes += [*own.notes, *of_table(table), *step.gradient_notes()]
        return Symptoms([*found.values()], notes)

    def to_html(self) -> str:
        """One page that works offline: the measures by layer and step, and the last in a table."""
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
