"""A finished sweep, as the tables that a program reads."""

from functools import cached_property

import pandas as pd

from gcnviz.errors import UserError
from gcnviz.runs.statistics import Cell
from gcnviz.runs.sweep import Results, Sweep
from gcnviz.sweeps import tables


class FinishedSweep:
    """Scores go from 0 to 1, and a margin is half of a 95% t-interval."""

    def __init__(self, plan: Sweep, results: Results, is_measured: bool = False) -> None:
        self.plan, self.results, self._is_measured = plan, results, is_measured

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each combination of the settings, with its means over the seeds."""
        return tables.cells_table(self.plan, self.results)

    @cached_property
    def runs(self) -> pd.DataFrame:
        """A row for each run."""
        return tables.runs_table(self.plan, self.results)

    @cached_property
    def layers(self) -> pd.DataFrame:
        """A row for each layer of each run, measured at the epoch whose scores count."""
        return tables.layers_table(self.measured_cells())

    def measured_cells(self) -> list[Cell]:
        """The cells, whose results have their `layers`."""
        if not self._is_measured:
            raise UserError(
                "This sweep kept only scores. To keep each layer's measures too, repeat it as "
                "gcnviz.sweep(..., measures=True)."
            )
        return self.plan.cells(self.results)

    def to_latex(self, x: str | None = None, score: str = "test") -> str:
        """A score as a table for the package booktabs, with a column for each value of `x`."""
        return tables.to_latex(self.plan, self.results, x, score)

    def to_csv(self) -> str:
        """A row for each run with every setting, as `gcnviz sweep --csv` writes it."""
        return self.plan.to_csv(self.results)

    def __repr__(self) -> str:
        table = self.table.to_string(index=False, float_format="{:.3f}".format)
        return "\n".join([table, "", *self.plan.summary(self.results)])
