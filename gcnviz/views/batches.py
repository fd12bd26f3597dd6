"""What every view of many runs shares: filling in, progress, and starting or cancelling."""

import hashlib
import time
from collections.abc import Callable, Generator, Sequence

from gcnviz.cache import Cache
from gcnviz.drawing import Frame, Header, Notes, Panel, panels
from gcnviz.experiment import Experiment
from gcnviz.experiment.plugins import PLUGINS, plugins_of
from gcnviz.runs import archive
from gcnviz.runs.batch import Batch
from gcnviz.runs.limits import LONG_SECONDS, duration
from gcnviz.runs.origin import code_version
from gcnviz.runs.result import Result
from gcnviz.runs.statistics import Cell
from gcnviz.runs.sweep import Sweep
from gcnviz.serving.steps import Pace, PoolWork
from gcnviz.sweeps.advice.search import Search
from gcnviz.sweeps.paper import Reproduction
from gcnviz.views.view import Knob

Results = Sequence[Result | None]
Plan = Sweep | Reproduction

REDRAW_SECONDS = 0.4
STATUS_SECONDS = 2.0
_OF_PLUGINS = Cache()
_LAST_SEEN = Cache()
PRESSED = Knob(
    "Pressed",
    "A hash of the experiments that were on screen when Start or Cancel was pressed. The "
    "press counts for those experiments alone.",
    text=True,
    default="",
    hidden=True,
)


def seeds_knob(default: int, most: int = 100) -> Knob:
    about = (
        "How many times each run is repeated. Each random seed gives other starting weights and, "
        "unless the split is public, another split."
    )
    return Knob("Seeds", about, low=1, high=most, default=default)


def first_run(cell: Cell) -> dict:
    """A table's link to the playground, which names the very score that it shows."""
    words = f"validation {cell.first_score}" if cell.first_score else "open"
    return panels.cell(words, action=panels.open_run(cell.experiment))


def click_caption(seeds: int) -> str:
    """For a chart of mean validation scores, since a click opens only one of their runs."""
    if seeds == 1:
        return "Each score is one run's. A click opens that run."
    return (
        f"Each score is a mean over {seeds} seeds. A click opens the first seed's run, whose own "
        "score can differ."
    )


def batch_name(experiments: Sequence[Experiment]) -> str:
    return hashlib.sha256("".join(e.digest for e in experiments).encode()).hexdigest()[:8]


def filling(
    experiments: Sequence[Experiment],
    draw: Callable[[Results], tuple[list[Panel], Notes]],
    pressed: str,
    starts_by_itself: bool = False,
) -> Generator:
    """Frames of `draw` as results come. While stopped, it shows the runs that are on disk.

    Long work always waits for Start.
    """
    experiments = [each.with_definitions() for each in experiments]
    batch = Batch(experiments, recall=recall)
    starts_by_itself = starts_by_itself and batch.seconds_left < LONG_SECONDS
    name = batch_name(experiments)
    running = (pressed == name) != starts_by_itself
    action = panels.set_knobs(pressed="" if pressed == name else name) | {"batch": name}
    remembered: set[int] = set()
    yield Header()

    def frame(shown: list[Panel], done: int, seconds: float) -> Frame:
        total = len(experiments)
        status, button = f"{done:,} of {total:,} runs", None
        if done < total:
            wait = _time_left(seconds) if running else f"about {duration(seconds)} to run"
            words = "Cancel" if running else "Start the rest" if done else "Start"
            status = f"{status} · {wait}"
            button = {"text": words, "action": action, "starts": not running}
        progress = done / total if running and button else None
        return Frame(shown, status=status, progress=progress, button=button)

    def draw_batch() -> tuple[list[Panel], Notes]:
        _remember(batch, remembered)
        return draw(list(batch.results))

    def frame_batch(shown: list[Panel]) -> Frame:
        return frame(shown, batch.finished, batch.seconds_left - batch.seconds_waited)

    if running:
        yield from following(batch, draw_batch, frame_batch)
        return
    results = list(map(recall, experiments))
    (shown, notes), missing = draw(results), results.count(None)
    yield frame(shown, len(results) - missing, batch.seconds_left * missing / len(results))
    yield notes


def following(
    work: Batch | Search,
    draw: Callable[[], tuple[list[Panel], Notes]],
    frame: Callable[[list[Panel]], Frame],
) -> Generator:
    """Advance the work to its end. Its pictures follow the results, and its status the clock."""
    drawn, when = None, 0.0
    try:
        while True:
            yield PoolWork(work.charge_to)
            work.advance()
            if work.is_recalling:  # A frame would show fewer runs than have finished.
                yield None
                continue
            quiet, state = time.monotonic() - when, (work.finished, work.done)
            if state != drawn and (work.done or quiet > REDRAW_SECONDS):
                drawn, when = state, time.monotonic()
                shown, notes = draw()
                yield frame(shown)
                yield notes
                yield Pace.BACKGROUND
            elif quiet > STATUS_SECONDS:
                when = time.monotonic()
                yield frame(shown)
            if work.done:
                return
            yield Pace.WAIT
    finally:
        work.cancel()


def _time_left(seconds: float) -> str:
    """
    >>> _time_left(300), _time_left(-5)
    ('about 5 minutes left', 'taking longer than estimated')
    """
    return f"about {duration(seconds)} left" if seconds > -1 else "taking longer than estimated"


def finished(experiments: Sequence[Experiment]) -> list[Result | None]:
    """The runs so far, with those that the next start repeats, such as failures."""
    return [recall(each) or _LAST_SEEN.get(each.digest) for each in experiments]


def recall(experiment: Experiment) -> Result | None:
    return _OF_PLUGINS.get(experiment.digest) if experiment.own_code else archive.recall(experiment)


def _remember(batch: Batch, places: set[int]) -> None:
    """A plugin's runs are reused until it is saved. Any other run may be missing from the disk."""
    for place, experiment in enumerate(batch.experiments):
        if place not in places and (result := batch.results[place]):
            places.add(place)
            is_reusable = PLUGINS and plugins_of(experiment) and _is_as_from_here(result)
            (_OF_PLUGINS if is_reusable else _LAST_SEEN).put(experiment.digest, result)


def _is_as_from_here(result: Result) -> bool:
    return result.origin is not None and result.origin.versions == code_version()
