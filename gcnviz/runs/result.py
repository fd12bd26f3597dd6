"""The Result: what is kept of a run that nobody watches."""

import logging
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace
from math import isnan, nan

import numpy as np

from gcnviz.errors import UserError
from gcnviz.experiment import Experiment
from gcnviz.runs.layer_table import Rows, measuring_layers
from gcnviz.runs.origin import Origin, here
from gcnviz.runs.run import LiveRun
from gcnviz.serving.steps import Steps, finish
from gcnviz.users_code import located

_OVERFLOWED = "The numbers overflowed before the first epoch, so there is no score."


@dataclass(frozen=True, eq=False)
class Result:
    """Equal results have equal numbers, however long they took.

    A run that failed, or that overflowed before its first epoch, has NaN for every score.

    train, validation, test   scores by the experiment's metric, at the reported epoch
    accuracy                  on the test set, whatever the metric
    diverged                  the run overflowed, and the scores come from the epochs before
    error                     why the run was refused or crashed
    epoch                     the reported epoch
    thumbnail                 (n, 2), the last hidden layer at a fixed scale
    layers                    each layer's measures at the reported epoch, if they were asked for
    last_hidden               the number of the last hidden layer among them, from 1
    remark                    the model's own, on how it was run
    origin                    the versions and the device that computed it
    """

    train: float = nan
    validation: float = nan
    test: float = nan
    accuracy: float = nan
    diverged: bool = False
    error: str = ""
    epoch: int = 0
    seconds: float = field(default=0.0, compare=False)
    thumbnail: np.ndarray | None = field(default=None, compare=False, repr=False)
    layers: Rows = field(default_factory=list, compare=False, repr=False)
    last_hidden: int = field(default=0, compare=False, repr=False)
    remark: str = field(default="", compare=False, repr=False)
    origin: Origin | None = field(default=None, compare=False, repr=False)

    def __eq__(self, other: object) -> bool:
        """Unlike numbers, two missing scores are equal."""
        pairs = ((getattr(self, f.name), getattr(other, f.name)) for f in fields(self) if f.compare)
        return isinstance(other, Result) and all(a == b or (a != a and b != b) for a, b in pairs)

    @property
    def has_scores(self) -> bool:
        return not (self.error or isnan(self.validation))

    @property
    def why_no_scores(self) -> str:
        return "" if self.has_scores else self.error or _OVERFLOWED

    @property
    def device(self) -> str | None:
        return self.origin.device if self.origin else None


def result_of(run: LiveRun) -> Result:
    return Result(
        train=run.score("train"),
        validation=run.score("validation"),
        test=run.score("test"),
        accuracy=run.accuracy,
        diverged=run.diverged,
        epoch=run.reported,
        thumbnail=run.thumbnail(),
        remark=run.network.model.remark,
        origin=here(run.network.device.type),
    )


def attempt(experiment: Experiment, measures: bool = False) -> Result:
    """Train one experiment. Whatever goes wrong is in the Result, and is not raised."""
    return finish(attempting(experiment, measures))


def attempting(experiment: Experiment, measures: bool = False) -> Steps[Result]:
    """The same in steps. The time between two steps does not count as the run's."""
    steps, seconds = _training(experiment, measures), 0.0
    try:
        while True:
            start = time.perf_counter()
            found = next(steps)
            seconds += time.perf_counter() - start
            if found:
                return replace(found, seconds=seconds)
            yield None
    except UserError as error:
        return Result(error=str(error))
    except Exception as error:
        if place := located(error):
            return Result(error=place)
        logging.getLogger(__name__).exception("%r crashed", experiment)
        return Result(error=f"The run crashed with {type(error).__name__}: {str(error)[:300]}")


def _training(experiment: Experiment, measures: bool) -> Iterator[Result | None]:
    run = yield from LiveRun(experiment).training()
    layers = (yield from measuring_layers(run, run.reported)) if measures else []
    yield replace(result_of(run), layers=layers, last_hidden=run.last_hidden)
