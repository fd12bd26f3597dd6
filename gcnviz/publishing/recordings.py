"""Real runs, each recorded as one compressed file that the player reads as a whole reel."""

import gzip
import json
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import as_completed
from contextlib import closing
from typing import Any

import numpy as np
from loky.process_executor import BrokenProcessPool

from gcnviz.diagnosis.outcome import Dead
from gcnviz.diagnosis.trials import Trial, training
from gcnviz.drawing import Reel, picture_cache
from gcnviz.errors import UserError
from gcnviz.experiment import Experiment
from gcnviz.lessons.slides import Shot
from gcnviz.runs.workers import POOL
from gcnviz.serving.steps import NAP, Pace, finish
from gcnviz.views import depth_stops
from gcnviz.views.view import View

Recorded = tuple[bytes, Trial | None]
Task = tuple[Callable[..., Recorded], tuple]


def zipped(content: Any) -> bytes:
    """Bytes as they are, and anything else as JSON."""
    if not isinstance(content, bytes):
        content = json.dumps(content, separators=(",", ":")).encode()
    return gzip.compress(content, 6, mtime=0)


class Recordings:
    """Names the files first, and makes them afterwards on all cores.

    A name covers all that its file depends on, so a browser's cache never shows an older run.
    """

    def __init__(self) -> None:
        self._in_the_pool: dict[str, Task] = {}
        self._here: dict[str, Task] = {}
        self.trials: dict[str, Trial] = {}
        """By their digests, the runs of the depth sliders whose files are made."""

    def __len__(self) -> int:
        return len(self._in_the_pool) + len(self._here)

    def of_shot(self, shot: Shot, is_still: bool) -> str:
        view, experiment, values = shot.scene(is_still)
        key = view.key, view.subject(experiment, values).display_key, view.reel_values(values)
        # A view of many runs uses the pool by itself.
        tasks = self._here if view.batch else self._in_the_pool
        tasks[name := _name(key)] = _record_shot, (shot, is_still)
        return name

    def of_stop(self, experiment: Experiment) -> str:
        self._in_the_pool[name := _name(("stop", experiment.digest))] = _record_stop, (experiment,)
        return name

    def files(self) -> Iterator[tuple[str, bytes]]:
        """Each name with its content, as soon as it is ready."""
        # A worker's caches grow, and the pool then replaces it. That does no harm.
        warnings.filterwarnings("ignore", "A worker was restarted")
        names = {POOL.call(task, *given): name for name, (task, given) in self._in_the_pool.items()}
        try:
            for future in as_completed(names):
                content, trial = future.result()
                self.trials |= {trial.experiment.digest: trial} if trial else {}
                yield names[future], content
            for name, (record, arguments) in self._here.items():
                yield name, record(*arguments)[0]
        except (BrokenProcessPool, MemoryError) as error:
            raise UserError("A recording was ended, probably for lack of memory.") from error
        finally:
            POOL.stop()


def _name(subject: tuple) -> str:
    return f"{picture_cache.key(subject)}.bin"


def _record_shot(shot: Shot, is_still: bool) -> Recorded:
    """A refusal is recorded too, and shown as the app would show it."""
    view, experiment, values = shot.scene(is_still)
    subject, values = view.subject(experiment, values), view.reel_values(values)
    try:
        items = _items(view, subject, values)
        buttons = [item["frame"]["button"] for item in items if "frame" in item]
        if view.batch and buttons[-1]:  # Nobody can press Start in a recording.
            items = _items(view, subject, values | buttons[-1]["action"]["set"])
    except UserError as error:
        return _answer([], str(error)), None
    return _answer(items), None


def _items(view: View, subject: Experiment, values: dict[str, Any]) -> list[dict]:
    reel = Reel(subject["depth"], view.source(subject, values))
    with closing(view.reel(subject, **values)) as items:
        for item in items:
            reel.add(item)
            if item is Pace.WAIT:
                time.sleep(NAP)
    return list(json.loads(reel.since(0)[0]))


def _record_stop(experiment: Experiment) -> Recorded:
    """Only the best epoch is recorded, so it has no clock."""
    header, *rest = json.loads(finish(depth_stops.items(experiment, None)))
    header["header"]["clock"] = ""
    return _answer([header, *rest]), _trial(experiment)


def _trial(experiment: Experiment) -> Trial:
    """It is kept beside the run's reel, so that publishing again trains nothing."""
    if (kept := picture_cache.recall(key := ("trial", experiment.digest))) is None:
        kept = json.dumps([finish(training(experiment))], default=np.ndarray.tolist)
        picture_cache.keep(key, kept)
    (measures,) = json.loads(kept)
    typed = {"resampled": np.array(measures["resampled"]), "dead": Dead(*measures["dead"])}
    return Trial(experiment, **measures | typed)


def _answer(items: list, error: str = "") -> bytes:
    return zipped({"items": items, "cursor": len(items), "state": "done", "error": error})
