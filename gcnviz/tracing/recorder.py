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
from torch.overrides import TorchFunctionMode
from torch.utils.weak import WeakIdKeyDictionary


@dataclass(eq=False)
class Value:
    """A tensor at one moment. The tensor itself is kept, as `rows`, if it has a row for each node.

    operation       the function that made it, with no underscores around its name
    time            its place in the order of the pass
    from_features   it depends on the features or on a parameter
    from_edges      it depends on the edges
    is_graph        it lists edges, or is a matrix over the nodes that no feature went into
    """

    operation: str
    time: int
    parents: Sequence["Value"]
    from_features: bool
    from_edges: bool
    is_graph: bool = False
    rows: Tensor | None = None


@dataclass(eq=False)
class Call:
    """One call of a module. `given` has its tensors, by their places or keywords."""

    name: str
    module: nn.Module
    time: int
    given: dict[int | str, list[Value]]
    steps: list["Value | Call"] = field(default_factory=list)
    result: Value | None = None

    @property
    def takes_graph(self) -> bool:
        return any(value.is_graph for values in self.given.values() for value in values)

    @property
    def passes_messages(self) -> bool:
        """Whether it is PyTorch Geometric's MessagePassing, which so need not be imported."""
        return hasattr(self.module, "propagate") and hasattr(self.module, "message")

    def inside(self) -> Iterator["Value | Call"]:
        """Every value and call within it, in order."""
        for step in self.steps:
            yield step
            if isinstance(step, Call):
                yield from step.inside()


def record(
    model: nn.Module, forward: Callable[[], Any], x: Tensor, edges: Sequence[Tensor]
) -> Call:
    """The model's own call, when `forward` calls it with the features `x` and these `edges`."""
    tape = _Tape(x, edges)
    with ExitStack() as hooks:
        for name, module in model.named_modules():
            enter = partial(tape.enter, name)
            hooks.enter_context(module.register_forward_pre_hook(enter, with_kwargs=True))
            hooks.enter_context(module.register_forward_hook(tape.leave))
        with tape:
            forward()
    return next(step for step in tape.calls[0].steps if isinstance(step, Call))


def tensors_in(value: Any) -> Iterator[Tensor]:
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, list | tuple | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from tensors_in(part)


class _Tape(TorchFunctionMode):
    def __init__(self, x: Tensor, edges: Sequence[Tensor]) -> None:
        super().__init__()
        self.nodes, self.clock = len(x), count()
        self.calls = [Call("", nn.Module(), 0, {})]
        self.values = WeakIdKeyDictionary()
        for tensor in edges:
            self._note(tensor, "input", [], from_edges=True)
        self._note(x, "input", [], from_features=True)

    def __torch_function__(
        self, function: Any, types: Any, args: Any = (), kwargs: dict | None = None
    ) -> Any:
        name, kwargs = getattr(function, "__name__", ""), kwargs or {}
        if _overwrites(name, kwargs) and (old := self._value(args[0])).rows is not None:
            old.rows = old.rows.clone()
        result = function(*args, **kwargs)
        if made := list(tensors_in(args[0] if name == "__setitem__" else result)):
            parents = [self._value(tensor) for tensor in _sources(name, args, kwargs)]
            for tensor in made:
                self.calls[-1].steps.append(self._note(tensor, name.strip("_"), parents))
        return result

    def enter(self, name: str, module: nn.Module, args: tuple, kwargs: dict) -> None:
        arguments = {**dict(enumerate(args)), **kwargs}
        given = {key: [*map(self._value, tensors_in(each))] for key, each in arguments.items()}
        call = Call(name, module, next(self.clock), given)
        self.calls[-1].steps.append(call)
        self.calls.append(call)

    def leave(self, module: nn.Module, args: tuple, result: Any) -> None:
        """Of several results, as in `return scores, embedding`, the first counts."""
        self.calls.pop().result = next(map(self._value, tensors_in(result)), None)

    def _value(self, tensor: Tensor) -> Value:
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
        from_features |= any(parent.from_features for parent in parents)
        from_edges |= any(parent.from_edges for parent in parents)
        value = Value(operation, next(self.clock), parents, from_features, from_edges)
        shape, is_real = tensor.shape, tensor.is_floating_point()
        if not from_features:
            is_list = not is_real and (shape[:-1] == (2,) or (from_edges and len(shape) == 1))
            value.is_graph = is_list or shape == (self.nodes, self.nodes)
        elif is_real and len(shape) > 1 and shape[0] == self.nodes:
            value.rows = tensor if tensor.layout == torch.strided else None
        self.values[tensor] = value
        return value


def _overwrites(name: str, kwargs: dict) -> bool:
    is_method = name.endswith("_") and not name.endswith("__")
    is_operator = name in ("__iadd__", "__isub__", "__imul__", "__itruediv__", "__setitem__")
    return is_method or is_operator or bool(kwargs.get("inplace"))


def _sources(name: str, args: tuple, kwargs: dict) -> Iterator[Tensor]:
    """The tensors whose numbers go into a result. Some functions only copy a shape or a type."""
    if name.startswith("new_") or name.endswith("_like"):
        return iter(())
    return tensors_in(args[:1] if name.endswith("_as") or name == "to" else (args, kwargs))
