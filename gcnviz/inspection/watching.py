"""`gcnviz.watch`: measuring a model's layers while its user's own loop trains it.

The gradients are read as the user's backward pass goes by, so they are those of the user's loss.
"""

import math
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from numbers import Integral
from typing import Any
from unittest.mock import patch

import torch
from torch import nn
from torch.amp import GradScaler

from gcnviz.errors import UserError
from gcnviz.inspection import notes
from gcnviz.inspection.batches import NodeFinder
from gcnviz.inspection.passes import Catcher, Caught, measured
from gcnviz.inspection.record import Record, Step
from gcnviz.inspection.symptoms import Known
from gcnviz.tracing.capture import size_of

Log = Callable[[dict[str, float]], Any]
_AWAITED = 16
"""The measured passes that may wait for one backward pass, as when a loss adds up several views."""


def watch(
    model: nn.Module, every: int = 20, log: Log | None = None
) -> AbstractContextManager[Record]:
    """Measure each graph layer while your own loop trains the model, inside a `with` block.

    every   the first training pass is measured, and then one in so many
    log     a function such as `wandb.log`, which is given a dict of numbers for each of them
    """
    if not isinstance(model, nn.Module):
        raise UserError(f"A {type(model).__name__} cannot be watched. Pass a torch module.")
    if isinstance(model, torch.jit.ScriptModule) or hasattr(model, "_orig_mod"):
        raise UserError(
            "The layers of a compiled model cannot be seen as they run. Train it without "
            "torch.compile or TorchScript while you watch it."
        )
    if isinstance(model, nn.DataParallel) and len(model.device_ids) > 1:
        raise UserError("DataParallel trains copies of the model. Watch it on one GPU.")
    if not isinstance(every, Integral) or every < 1:
        raise UserError(f"every must be a whole number of passes, at least 1, and not {every!r}.")
    if log is not None and not callable(log):
        raise UserError("log must be a function that takes a dict, such as wandb.log.")
    return _Block(_Watcher(model, int(every), log).watching())


class _Block(AbstractContextManager[Record]):
    """It only adds a message, for a user who leaves out the `with`."""

    def __init__(self, watching: AbstractContextManager[Record]) -> None:
        self._watching = watching

    def __enter__(self) -> Record:
        return self._watching.__enter__()

    def __exit__(self, *error: Any) -> Any:
        return self._watching.__exit__(*error)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"For record.{name}, train in `with gcnviz.watch(model) as record:`.")


class _Watcher:
    def __init__(self, model: nn.Module, every: int, log: Log | None) -> None:
        self.catcher = Catcher(model, every, self._keep, before=partial(self._report, _AWAITED))
        self.record, self.finder, self.log = Record(every), NodeFinder(), log
        self.waiting: deque[Step] = deque()
        self.loss_scale = 1.0

    @contextmanager
    def watching(self) -> Iterator[Record]:
        with self.catcher.catching(), self._reading_loss_scale():
            try:
                yield self.record
            finally:
                self._report(keep=0)
                if not self.catcher.passes:
                    self.record.note(notes.of_no_pass(self.catcher.saw_no_layer))
                elif self.catcher.passes <= self.catcher.every:
                    self.record.note(notes.of_one_step(self.catcher.passes, self.catcher.every))

    def _reading_loss_scale(self) -> AbstractContextManager:
        """Mixed precision multiplies the loss by a factor that only its GradScaler knows."""
        original = GradScaler.scale

        def scale(scaler: GradScaler, outputs: Any) -> Any:
            if self.waiting:
                self.loss_scale = scaler.get_scale()
            return original(scaler, outputs)

        return patch.object(GradScaler, "scale", scale)

    def _keep(self, caught: Caught) -> None:
        (number, made, found), bad_input = caught, self.catcher.bad_input
        try:
            nodes = made.nodes(found.layers, self.finder)
            known = Known(False, notes.is_batch(nodes), found.scores is None, found.side_by_side)
            step = Step(number, measured(found, nodes), known._replace(bad_input=bad_input))
        except Exception as error:  # Hours of training must not end for one measure.
            self.record.note(f"A pass could not be measured, because of a {type(error).__name__}.")
            return
        for row, layer in enumerate(found.layers):
            if place := layer.value.gradient:
                place.node.register_prehook(partial(self._read, step, row, place.output_nr))
        self.record.add(step)
        self.record.note(*notes.of_pass(found, nodes))
        self.waiting.append(step)

    def _read(self, step: Step, row: int, place: int, gradients: tuple) -> None:
        """A scaled gradient that overflows only tells its GradScaler to lower the scale."""
        size = size_of(gradients[place]) / self.loss_scale
        step.set_gradient(row, size if self.loss_scale == 1 or math.isfinite(size) else math.nan)

    def _report(self, keep: int) -> None:
        """Log the steps whose gradients have come, and the oldest of those that wait in vain."""
        while self.waiting and (self.waiting[0].has_gradient or len(self.waiting) > keep):
            step = self.waiting.popleft()
            if self.log:
                self.log(step.as_scalars())
