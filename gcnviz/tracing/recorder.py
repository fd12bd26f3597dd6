"""A record of one forward pass: which modules were called, and what each tensor was made from.

Hooks see the modules. A `TorchFunctionMode` sees what hooks cannot, such as a call of `F.relu`.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any

import torch
from torch import Tensor, nn
from torch.autograd.graph import GradientEdge, get_gradient_edge
from torch.overrides import TorchFunctionMode, _get_current_function_mode, _pop_mode_temporarily
from torch.utils.weak import WeakIdKeyDictionary

from gcnviz.tracing.arguments import nodes_in, tensors_in


@dataclass(eq=False)
class Value:
    """A tensor at one moment. The tensor itself is kept only as `rows` or as `graph`.

    operation       the function that made it, with no underscores around its name
    time            its place in the order of the pass
    from_features   it depends on the features or on a parameter
    from_edges      it depends on the edges
    rows            the tensor, if it has a row for each node
    graph           the tensor, if it lists edges or is a matrix over the nodes, and no feature went
                    into it
    """

    operation: str
    time: int
    parents: Sequence["Value"]
    from_features: bool
    from_edges: bool
    rows: Tensor | None = None
    graph: Tensor | None = None
    _gradient: GradientEdge | None = None

    @property
    def is_graph(self) -> bool:
        return self.graph is not None

    @property
    def gradient(self) -> GradientEdge | None:
        """Where a backward pass delivers the gradient of its rows."""
        has_gradient = self.rows is not None and self.rows.requires_grad
        return get_gradient_edge(self.rows) if has_gradient else self._gradient  # type: ignore[arg-type]

    def preserve(self) -> None:
        """For when its tensor is about to be overwritten."""
        if self.rows is not None:
            self._gradient, self.rows = self.gradient, self.rows.detach().clone()


@dataclass(eq=False)
class Call:
    """One call of a module. `given` has its tensors' values, by their places or keywords.

    A layer that passes messages also keeps its `arguments`. The outermost call keeps what it
    `returned`, and the edges' `weights`.
    """

    name: str
    module: nn.Module
    time: int
    given: dict[int | str, list[Value]]
    steps: list["Value | Call"] = field(default_factory=list)
    results: list[Value] = field(default_factory=list)
    arguments: Sequence = ()
    returned: Any = None
    weights: Sequence[Value] = ()

    @property
    def result(self) -> Value | None:
        """Of several, as in `return scores, embedding`, the first."""
        return next(iter(self.results), None)

    @property
    def takes_graph(self) -> bool:
        return any(value.is_graph for values in self.given.values() for value in values)

    @property
    def passes_messages(self) -> bool:
        return passes_messages(self.module)

    def inside(self) -> Iterator["Value | Call"]:
        """Every value and call within it, in order."""
        for step in self.steps:
            yield step
            if isinstance(step, Call):
                yield from step.inside()


def passes_messages(module: nn.Module) -> bool:
    """Whether it is PyTorch Geometric's MessagePassing, which so need not be imported."""
    return hasattr(type(module), "propagate") and hasattr(type(module), "message")


def record(
    model: nn.Module,
    forward: Callable[[], Any],
    x: Tensor | None,
    edges: Sequence[Tensor],
    on_backward: Callable[[], None] | None = None,
    is_brief: bool = False,
) -> Call:
    """One pass, in which `forward` gives the model or a method of it `x` and these `edges`.

    If `forward` goes on to train, the record ends there, and `on_backward` is told. A record
    that `is_brief` takes each of PyTorch Geometric's own layers for one operation, which is faster.
    """
    with ExitStack() as hooks:
        tape = _Tape(model, x, edges, hooks, on_backward, is_brief)
        weights = [
            tape.value(each) for each in edges if each.ndim == 1 and each.is_floating_point()
        ]
        for name, module in _modules(model, is_brief):
            enter = partial(tape.enter, name)
            # It goes first, to see the edges even where another hook withholds them.
            hook = module.register_forward_pre_hook(enter, prepend=True, with_kwargs=True)
            hooks.enter_context(hook)
            hooks.enter_context(module.register_forward_hook(tape.leave))
        with tape, tape.pause:
            returned = forward()
    whole = tape.calls[0]
    whole.results = [*map(tape.value, tensors_in(returned))]
    own = (step for step in whole.steps if isinstance(step, Call) and step.module is model)
    call = next(own, whole)
    call.returned, call.weights = returned, weights
    return call


def _modules(model: nn.Module, is_brief: bool) -> Iterator[tuple[str, nn.Module]]:
    closed: tuple[str, ...] = ()
    for name, module in model.named_modules():
        if not name.startswith(closed):
            closed = (f"{name}.".lstrip("."),) if is_brief and _is_library_layer(module) else ()
            yield name, module


def _is_library_layer(module: nn.Module) -> bool:
    """Unlike a user's, it is known not to overwrite the rows that it is given."""
    return passes_messages(module) and type(module).__module__.startswith("torch_geometric.")


class _Tape(TorchFunctionMode):
    """`counts` has the numbers of nodes. Sampling and pooling give layers different ones."""

    def __init__(
        self,
        model: nn.Module,
        x: Tensor | None,
        edges: Sequence[Tensor],
        hooks: ExitStack,
        on_backward: Callable[[], None] | None,
        is_brief: bool,
    ) -> None:
        super().__init__()
        self.hooks, self.on_backward, self.has_ended = hooks, on_backward, False
        self.is_brief, self.pause = is_brief, ExitStack()
        self.skipped: Call | None = None
        self.clock, self.values = count(), WeakIdKeyDictionary()
        self.counts = {len(x)} if x is not None else {*map(nodes_in, edges)}
        self.calls = [Call("", model, 0, {})]
        for tensor in edges:
            self._note(tensor, "input", [], from_edges=True)
        if x is not None:
            self._note(x, "input", [], from_features=True)

    def __torch_function__(
        self, function: Any, types: Any, args: Any = (), kwargs: dict | None = None
    ) -> Any:
        name, kwargs = getattr(function, "__name__", ""), kwargs or {}
        if name == "backward" and self.on_backward and not self.has_ended:
            self.has_ended = True
            self.hooks.close()
            self.on_backward()
        if self.has_ended:
            return function(*args, **kwargs)
        if _overwrites(name, kwargs) and args and isinstance(args[0], Tensor):
            self.value(args[0]).preserve()
        result = function(*args, **kwargs)
        if made := list(tensors_in(args[0] if name == "__setitem__" else result)):
            parents = [self.value(tensor) for tensor in sources_of(name, args, kwargs)]
            for tensor in made:
                self.calls[-1].steps.append(self._note(tensor, name.strip("_"), parents))
        return result

    def enter(self, name: str, module: nn.Module, args: tuple, kwargs: dict) -> None:
        arguments = {**dict(enumerate(args)), **kwargs}
        given = {key: [*map(self.value, tensors_in(each))] for key, each in arguments.items()}
        call = Call(name, module, next(self.clock), given)
        call.arguments = [*arguments.values()] if call.passes_messages else ()
        self.calls[-1].steps.append(call)
        self.calls.append(call)
        if self.is_brief and _is_library_layer(module) and _get_current_function_mode() is self:
            self.pause.enter_context(_pop_mode_temporarily())
            self.skipped = call

    def leave(self, module: nn.Module, args: tuple, result: Any) -> None:
        call, tensors = self.calls.pop(), list(tensors_in(result))
        if call is self.skipped:
            given = [value for values in call.given.values() for value in values]
            call.steps += [self._note(each, "propagate", given, True) for each in tensors]
            self.pause.close()
        call.results = [*map(self.value, tensors)]
        if call.passes_messages and tensors and tensors[0].ndim == 2:
            self.counts.add(len(tensors[0]))
            call.results[0].rows = tensors[0]

    def value(self, tensor: Tensor) -> Value:
        if (known := self.values.get(tensor)) is not None:
            return known
        return self._note(tensor, "stored", [], from_features=isinstance(tensor, nn.Parameter))

    def _note(
        self,
        tensor: Tensor,
        operation: str,
        parents: list[Value],
        from_features: bool = False,
        from_edges: bool = False,
    ) -> Value:
        for parent in parents:
            from_features |= parent.from_features
            from_edges |= parent.from_edges
        value = Value(operation, next(self.clock), parents, from_features, from_edges)
        shape, is_real = tensor.shape, tensor.is_floating_point()
        if not from_features:
            is_list = not is_real and (shape[:-1] == (2,) or (from_edges and len(shape) == 1))
            is_square = len(shape) == 2 and shape[0] == shape[1]
            if is_square and tensor.layout != torch.strided:
                self.counts.add(shape[0])
            value.graph = tensor if is_list or (is_square and shape[0] in self.counts) else None
        elif is_real and len(shape) > 1 and shape[0] in self.counts:
            value.rows = tensor if tensor.layout == torch.strided else None
        self.values[tensor] = value
        return value


def _overwrites(name: str, kwargs: dict) -> bool:
    is_method = name.endswith("_") and not name.endswith("__")
    is_operator = name in ("__iadd__", "__isub__", "__imul__", "__itruediv__", "__setitem__")
    return is_method or is_operator or bool(kwargs.get("inplace"))


def sources_of(name: str, args: tuple, kwargs: dict) -> Iterator[Tensor]:
    """The tensors whose numbers go into a result. Some functions only copy a shape or a type."""
    if name.startswith("new_") or name.endswith("_like"):
        return iter(())
    return tensors_in(args[:1] if name.endswith("_as") or name == "to" else (args, kwargs))
