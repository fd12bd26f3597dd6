"""`gcnviz.watch`: measuring a model on the passes that its user's own loop makes.

Hooks would miss a call such as `model.encode(...)`, so the model's methods are wrapped. A measured
pass is only read, and the gradients are read as the user's backward pass goes by.
"""

import inspect
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial, update_wrapper
from numbers import Integral
from typing import Any
from unittest.mock import patch

import torch
from torch import Tensor, nn
from torch.amp import GradScaler
from torch.utils.module_tracker import ModuleTracker

from gcnviz.analysis.measures import measure
from gcnviz.errors import UserError
from gcnviz.inspection import notes
from gcnviz.inspection.batches import NodeFinder
from gcnviz.inspection.record import Record, Step
from gcnviz.tracing.arguments import as_array, roles, tensors_given
from gcnviz.tracing.capture import size_of
from gcnviz.tracing.layer_finder import Trace, trace
from gcnviz.tracing.recorder import record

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
    return _Watcher(model, int(every), log).watching()


class _Wrapped:
    """A method that reports its calls. In a copy of the model, or a saved one, it no longer does."""

    def __init__(self, method: Callable, on_call: Callable) -> None:
        update_wrapper(self, method)
        self.method, self.on_call = method, on_call

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if torch.compiler.is_compiling():
            return self.method(*args, **kwargs)
        return self.on_call(self, args, kwargs)

    def __reduce__(self) -> tuple:
        return partial, (self.method,)


class _Watcher:
    """A pass is an outermost call of a method, in training mode and with gradients.

    Each method's first pass is measured. One with no graph layer, such as `decode`, is then left
    out, and so is one that trains by itself, such as `fit`.
    """

    def __init__(self, model: nn.Module, every: int, log: Log | None) -> None:
        self.model, self.every, self.log = model, every, log
        self.record, self.finder, self.tracker = Record(every), NodeFinder(), ModuleTracker()
        self.calls, self.steps = Counter[_Wrapped](), Counter[_Wrapped]()
        self.left_out: set[_Wrapped] = set()
        self.waiting: deque[Step] = deque()
        self.is_in_pass, self.loss_scale = False, 1.0

    @contextmanager
    def watching(self) -> Iterator[Record]:
        with ExitStack() as wrapped:
            for module, name in _methods(self.model):
                method = _Wrapped(getattr(module, name), partial(self._call, module))
                wrapped.enter_context(patch.object(module, name, method))
            wrapped.enter_context(self._reading_loss_scale())
            try:
                yield self.record
            finally:
                self._report(keep=0)

    def _reading_loss_scale(self) -> AbstractContextManager:
        """Mixed precision multiplies the loss by a factor that only its GradScaler knows."""
        original = GradScaler.scale

        def scale(scaler: GradScaler, outputs: Any) -> Any:
            if self.waiting:
                self.loss_scale = scaler.get_scale()
            return original(scaler, outputs)

        return patch.object(GradScaler, "scale", scale)

    def _call(self, module: nn.Module, wrapped: _Wrapped, args: tuple, kwargs: dict) -> Any:
        run = partial(wrapped.method, *args, **kwargs)
        is_training = not self.is_in_pass and module.training and torch.is_grad_enabled()
        # Checkpointing calls layers again during the backward pass.
        if not is_training or wrapped in self.left_out or self.tracker.is_bw:
            return run()
        self._report(keep=_AWAITED)
        self.is_in_pass = True
        try:
            if self.calls[wrapped] % self.every == 0:
                return self._measured(wrapped, run, tensors_given([*args, *kwargs.values()]))
            self._count(wrapped)
            return run()
        finally:
            self.is_in_pass = False

    def _count(self, wrapped: _Wrapped) -> int:
        """The number of this pass. Methods that take turns, as two encoders do, share numbers."""
        step = max(self.steps[wrapped], self.record.passes - 1)
        self.calls[wrapped] += 1
        self.steps[wrapped] = self.record.passes = step + 1
        return step

    def _measured(self, wrapped: _Wrapped, run: Callable, given: list[Tensor]) -> Any:
        def leave_out() -> None:
            self.left_out.add(wrapped)
            self.is_in_pass = False

        x, edges = roles(given)
        call = record(self.model, run, x, edges, on_backward=leave_out)
        if wrapped not in self.left_out and (found := trace(call)).layers:
            self._keep(self._count(wrapped), found, [each for each in given if each is not x])
        elif self.calls[wrapped]:
            self._count(wrapped)
        else:
            self.left_out.add(wrapped)
        return call.returned

    def _keep(self, number: int, found: Trace, given: list[Tensor]) -> None:
        nodes = [self.finder.nodes_of(layer, given) for layer in found.layers]
        rows = {
            layer.name: measure(as_array(layer.output), *own)
            for layer, own in zip(found.layers, nodes, strict=True)
        }
        step = Step(number, rows)
        for row, layer in enumerate(found.layers):
            if place := layer.value.gradient:
                place.node.register_prehook(partial(self._read, step, row, place.output_nr))
        self.record.add(step, notes.of_pass(found, nodes))
        self.waiting.append(step)

    def _read(self, step: Step, row: int, place: int, gradients: tuple) -> None:
        step.set_gradient(row, size_of(gradients[place]) / self.loss_scale)

    def _report(self, keep: int) -> None:
        """Log the steps whose gradients have come, and the oldest of those that wait in vain."""
        while self.waiting and (self.waiting[0].has_gradient or len(self.waiting) > keep):
            step = self.waiting.popleft()
            if self.log:
                self.log(step.as_scalars())


def _methods(model: nn.Module) -> Iterator[tuple[nn.Module, str]]:
    """Every module's `forward`, and the model's other public methods that are not torch's."""
    yield from ((module, "forward") for module in model.modules())
    for name, _ in inspect.getmembers_static(type(model), inspect.isfunction):
        if not (name.startswith("_") or hasattr(nn.Module, name)):
            yield model, name
