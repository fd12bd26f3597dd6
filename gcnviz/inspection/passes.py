"""Catching the passes that a user's own loop makes through their model.

Hooks would miss a call such as `model.encode(...)`, so the model's methods are wrapped. A pass
that is caught is only read.
"""

import inspect
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial, update_wrapper
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.utils.module_tracker import ModuleTracker

from gcnviz.analysis.measures import measure
from gcnviz.analysis.nodes import Nodes
from gcnviz.inspection.batches import NodeFinder
from gcnviz.inspection.non_finite import non_finite_input
from gcnviz.tracing.arguments import as_array, roles, tensors_given
from gcnviz.tracing.capture import has_forward
from gcnviz.tracing.layer_finder import Layer, Trace, trace
from gcnviz.tracing.recorder import Call, record

Rows = dict[str, dict[str, float]]
"""Each layer's measures, by its name."""


class Pass:
    """One call of a model, or of one of its methods. It can be made again."""

    def __init__(self, model: nn.Module, method: Callable, args: tuple, kwargs: dict) -> None:
        self.model, self.run = model, partial(method, *args, **kwargs)
        given = tensors_given([*args, *kwargs.values()])
        self._x, self._edges = roles(given)
        self._others: list[Tensor] = [each for each in given if each is not self._x]

    def recorded(self, **options: Any) -> Call:
        return record(self.model, self.run, self._x, self._edges, **options)

    def nodes(self, layers: list[Layer], finder: NodeFinder) -> list[Nodes]:
        return [finder.nodes_of(layer, self._others) for layer in layers]


def measured(found: Trace, nodes: list[Nodes]) -> Rows:
    pairs = zip(found.layers, nodes, strict=True)
    return {layer.name: measure(as_array(layer.output), own) for layer, own in pairs}


class Caught(NamedTuple):
    """`number` counts the training passes before it."""

    number: int
    made: Pass
    found: Trace


class Catcher:
    """Hands the first training pass to `take`, and then one in `every`. `before` precedes each.

    A training pass is an outermost call of a method, in training mode and with gradients. A method
    with no graph layer, such as `decode`, is left out, and so is one that trains by itself.

    `bad_input` tells of NaN or infinity in any pass's input, since one such batch ruins the
    weights. It stays empty for a model that was seen to cope with them.
    """

    def __init__(
        self,
        model: nn.Module,
        every: int,
        take: Callable[[Caught], None],
        before: Callable[[], None] = lambda: None,
    ) -> None:
        self.model, self.every, self.take, self.before = model, every, take, before
        self.passes, self.saw_no_layer = 0, False
        self.bad_input, self._copes = "", False
        self._calls, self._steps = Counter[_Wrapped](), Counter[_Wrapped]()
        self._left_out: set[_Wrapped] = set()
        self._is_in_pass, self._tracker = False, ModuleTracker()

    @contextmanager
    def catching(self) -> Iterator[None]:
        with ExitStack() as wrapped:
            for module in self.model.modules():
                own: dict[str, Callable] = {
                    name: _Wrapped(getattr(module, name), partial(self._call, module))
                    for name in _methods(module, module is self.model)
                }
                own["__getstate__"] = partial(_unwrapped_state, module.__getstate__, [*own])
                wrapped.enter_context(_with_attributes(module, own))
            yield

    def _call(self, module: nn.Module, wrapped: "_Wrapped", args: tuple, kwargs: dict) -> Any:
        is_training = not self._is_in_pass and module.training and torch.is_grad_enabled()
        # Checkpointing calls layers again during the backward pass.
        if not is_training or wrapped in self._left_out or self._tracker.is_bw:
            return wrapped.method(*args, **kwargs)
        self.before()
        self._is_in_pass = True
        try:
            if not (self.bad_input or self._copes):
                self.bad_input = non_finite_input(args, kwargs)
            if self._calls[wrapped] % self.every == 0:
                return self._caught(wrapped, Pass(self.model, wrapped.method, args, kwargs))
            self._count(wrapped)
            return wrapped.method(*args, **kwargs)
        finally:
            self._is_in_pass = False

    def _count(self, wrapped: "_Wrapped") -> int:
        """The number of this pass. Methods that take turns, as two encoders do, share numbers."""
        step = max(self._steps[wrapped], self.passes - 1)
        self._calls[wrapped] += 1
        self._steps[wrapped] = self.passes = step + 1
        return step

    def _caught(self, wrapped: "_Wrapped", made: Pass) -> Any:
        def leave_out() -> None:
            self._left_out.add(wrapped)
            self._is_in_pass = False

        call = made.recorded(on_backward=leave_out, is_brief=True)
        if wrapped not in self._left_out and (found := trace(call)).layers:
            if self.bad_input and all(layer.output.isfinite().all() for layer in found.layers):
                self.bad_input, self._copes = "", True
            self.take(Caught(self._count(wrapped), made, found))
        elif self._calls[wrapped]:
            self._count(wrapped)
        else:
            self._left_out.add(wrapped)
            self.saw_no_layer = True
        return call.returned


class _Wrapped:
    """A method that reports its calls. Where a module copies itself, as in torch.fx, it stops."""

    def __init__(self, method: Callable, on_call: Callable) -> None:
        update_wrapper(self, method)
        self.method, self.on_call = method, on_call

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if torch.compiler.is_compiling():
            return self.method(*args, **kwargs)
        return self.on_call(self, args, kwargs)

    def __reduce__(self) -> tuple:
        return partial, (self.method,)


def _methods(module: nn.Module, is_model: bool) -> Iterator[str]:
    """Its `forward`, if it has one, and the model's other public methods that are not torch's."""
    if has_forward(module):
        yield "forward"
    members = inspect.getmembers_static(type(module), inspect.isfunction) if is_model else ()
    yield from (n for n, _ in members if not (n.startswith("_") or hasattr(nn.Module, n)))


@contextmanager
def _with_attributes(module: nn.Module, attributes: dict[str, Any]) -> Iterator[None]:
    before = {name: vars(module)[name] for name in attributes if name in vars(module)}
    vars(module).update(attributes)
    try:
        yield
    finally:
        for name in attributes:
            vars(module).pop(name, None)
        vars(module).update(before)


def _unwrapped_state(get_state: Callable[[], Any], names: list[str]) -> Any:
    """What a copy of a module, or a saved one, is made from. It must not need gcnviz to load."""
    if not isinstance(state := get_state(), dict):
        return state
    state = {name: value for name, value in state.items() if name != "__getstate__"}
    for name in names:
        if isinstance(state.get(name), _Wrapped):
            method = inspect.unwrap(state.pop(name), stop=lambda f: not isinstance(f, _Wrapped))
            state |= {} if inspect.ismethod(method) and method.__name__ == name else {name: method}
    return state
