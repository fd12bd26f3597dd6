"""The server's one scheduler, and the depth sliders that may give it work."""

from collections.abc import Callable
from dataclasses import dataclass
from weakref import WeakValueDictionary

from gcnviz.runs.workers import POOL
from gcnviz.serving.jobs import Job
from gcnviz.serving.scheduler import Scheduler

SCHEDULER = Scheduler(on_crowd=POOL.warm)


@dataclass(frozen=True)
class Slider:
    """`start` takes a depth and whether it is asked for. `kept` gives the finished stops' items."""

    start: Callable[[int, bool], Job]
    kept: Callable[[], dict[int, str]]


SLIDERS: WeakValueDictionary[str, Slider] = WeakValueDictionary()
"""Each tab's slider, by an unguessable token. Its session keeps it alive."""
