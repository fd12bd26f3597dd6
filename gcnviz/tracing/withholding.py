"""Keeping a user's later layers off the graph, which gives more layers without more hops.

Such a layer is given a graph with a loop at each node and no other edge. With no edges at all, a
layer that adds no loops of its own would pass nothing on.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch import Tensor, nn

from gcnviz.tracing.layer_finder import Layer
from gcnviz.tracing.recorder import Call, tensors_in
from gcnviz.users_code import CodeError

Arguments = tuple[tuple, dict[str, Any]]


class Withholding:
    """Of a trace's `layers`, only the first `kept` get the edges."""

    def __init__(self, layers: Sequence[Layer], kept: int, nodes: int) -> None:
        self.nodes = nodes
        self.names = [layer.name for layer in layers[kept:]]
        # For each module, and each call of it in turn, the arguments to replace.
        self._plans: dict[nn.Module, list[list[int | str]]] = {}
        for number, layer in enumerate(layers):
            keys = _graph_arguments(layer) if number >= kept else []
            if layer.call:
                self._plans.setdefault(layer.call.module, []).append(keys)

    @contextmanager
    def applied(self, seen: Callable[[nn.Module, Arguments], None] | None = None) -> Iterator[None]:
        """For one forward pass. `seen` is told what each withheld layer is given."""
        turns = {module: iter(plan) for module, plan in self._plans.items() if any(plan)}

        def replace(module: nn.Module, args: tuple, kwargs: dict) -> Arguments | None:
            if not (keys := next(turns[module], None)):
                return None
            given = {**dict(enumerate(args)), **kwargs}
            given |= {key: self._loops_like(given[key]) for key in keys}
            replaced = tuple(given.pop(place) for place in range(len(args))), given
            if seen:
                seen(module, replaced)
            return replaced

        with ExitStack() as hooks:
            for module in turns:
                hooks.enter_context(module.register_forward_pre_hook(replace, with_kwargs=True))
            yield

    @torch.no_grad()
    def check(self, forward: Callable[[], Any]) -> None:
        """Refuse a model in which a withheld layer still lets one node change another's row.

        Each is tried on random rows, and again with the rows of half the nodes exchanged among
        them. That leaves a norm's statistics as they were, so only edges can tell the other half.
        """
        calls: list[tuple[nn.Module, Arguments]] = []
        with self.applied(lambda *call: calls.append(call)):
            forward()
        moved, still = torch.randperm(self.nodes).tensor_split(2)
        order = torch.arange(self.nodes).index_copy(0, moved, moved.roll(1))
        for name, (module, (args, kwargs)) in zip(self.names, calls, strict=False):
            given = [*args, *kwargs.values()]
            rows = [torch.rand_like(each) if self._has_rows(each) else each for each in given]
            exchanged = [
                old if new is old else new[order] for new, old in zip(rows, given, strict=True)
            ]
            first, second = (
                next(tensors_in(module.forward(*each[: len(args)], **_named(kwargs, each))))[still]
                for each in (rows, exchanged)
            )
            if (first - second).abs().max() > 1e-3 * first.abs().max():
                raise _refusal(
                    name, "it goes on using edges that it has stored, as with cached=True"
                )

    def _has_rows(self, value: Any) -> bool:
        """Whether it has features for each node, and is not the matrix that stands for loops."""
        if not isinstance(value, Tensor) or value.layout != torch.strided or value.ndim < 2:
            return False
        is_loops = value.shape == (self.nodes, self.nodes) and bool(value.trace() == value.sum())
        return value.is_floating_point() and len(value) == self.nodes and not is_loops

    def _loops_like(self, given: Tensor) -> Tensor:
        """The loops, in the form of `given`: a matrix, a list of ends, or the edges' weights."""
        nodes = torch.arange(self.nodes, device=given.device)
        if given.shape == (self.nodes, self.nodes):
            ones = torch.ones(self.nodes, dtype=given.dtype, device=given.device)
            if given.layout == torch.strided:
                return ones.diag()
            loops = torch.sparse_coo_tensor(nodes.expand(2, -1), ones).coalesce()
            return loops.to_sparse(layout=given.layout)
        if given.is_floating_point():
            return given.new_ones(self.nodes, *given.shape[1:])
        return nodes.expand(*given.shape[:-1], -1).to(given.dtype).contiguous()


def _named(kwargs: dict[str, Any], values: list) -> dict[str, Any]:
    """The keywords of `kwargs`, with the last of `values`."""
    return dict(zip(kwargs, values[len(values) - len(kwargs) :], strict=True))


def _graph_arguments(layer: Layer) -> list[int | str]:
    """The places and keywords of a layer's arguments that come from the edges alone."""
    call: Call | None = layer.call
    if call is None or not call.takes_graph:
        raise _refusal(layer.name, "it is not a module that is given them as an argument")
    return [
        key
        for key, values in call.given.items()
        if any(each.is_graph or (each.from_edges and each.rows is None) for each in values)
    ]


def _refusal(name: str, why: str) -> CodeError:
    return CodeError(f"The edges cannot be withheld from the layer {name}: {why}.")
