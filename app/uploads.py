"""This browser's datasets, which are read in turn with everybody else's work."""

from collections.abc import Mapping
from secrets import token_hex

import viewer
from scheduling import SCHEDULER

from gcnviz.cache import MB
from gcnviz.data.files import Choices, Reading, Refusal
from gcnviz.datasets.library import Library, Upload, reading_or_refusal
from gcnviz.graph import OWN_GRAPH
from gcnviz.serving.memory import Need
from gcnviz.serving.steps import Steps


def library() -> Library:
    return Library(viewer.store(), _read_in_turn)


def find(graph: str) -> Upload | None:
    return library().find(graph) if graph.startswith(OWN_GRAPH) else None


def _read_in_turn(files: Mapping[str, bytes], choices: Choices) -> Reading | Refusal:
    def steps() -> Steps[Reading | Refusal]:
        yield None
        return reading_or_refusal(files, choices)

    size = sum(map(len, files.values()))
    need = Need(30 * size, heavy=size > 10 * MB)  # A table takes many times its size in memory.
    return SCHEDULER.result(token_hex(8), steps(), need, viewer.browser())
