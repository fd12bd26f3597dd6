"""What a Report and a Record share: they show as a page in a notebook, and as text elsewhere."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from gcnviz.diagnosis import headline
from gcnviz.diagnosis.findings import Finding
from gcnviz.exports import html


class Page(ABC):
    @abstractmethod
    def to_html(self) -> str: ...

    def save(self, path: str | Path) -> None:
        """Write it as one HTML file, which works offline."""
        Path(path).write_text(self.to_html(), encoding="utf-8")

    def _repr_html_(self) -> str:
        return html.in_iframe(self.to_html(), height=1000)

    @staticmethod
    def _as_text(layers: pd.DataFrame, findings: Sequence[Finding], notes: Sequence[str]) -> str:
        table = layers.to_string(index=False, float_format="{:.3g}".format)
        found = [f"{headline.title(kind)}: {evidence}" for kind, evidence in findings]
        return "\n".join([table, "", *(found or ["No clear fault."]), *notes])
