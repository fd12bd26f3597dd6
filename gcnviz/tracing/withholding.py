"""Keeping a user's later layers off the graph, which gives more layers without more hops.

Such a layer is given a graph with a loop at each node and no other edge. With no edges at all, a
layer that adds no loops of its own would pass nothing on.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import cycle
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from gcnviz.tracing.arguments import is_edge_list, tensors_in
from gcnviz.tracing.layer_finder import Layer
from gcnviz.users_code import CodeError

Keys = list[int | str]
"""The places and keywords of some arguments."""


class Inlet(NamedTuple):
    """Where a layer takes the edges: its `module`'s name, if it is one, and which arguments.

    Unlike the layer, it holds no tensor and no model.
    """

    layer: str
    module: str | None
    keys: Keys


def inlets_of(layers: Sequence[Layer]) -> list[Inlet]:
    return [
        Inlet(each.name, each.call.name if each.call else None, _graph_arguments(each))
        for each in layers
    ]


class Withholding:
    """Of the layers with these `inlets`, only the first `kept` get the edges."""

    def __init__(self, inlets: Sequence[Inlet], kept: int) -> None:
        self.names = [inlet.layer for inlet in inlets[kept:]]
        # By each module's name, and for each call of it in turn, the arguments to replace.
        self._plans: dict[str, list[Keys]] = {}
        for number, (layer, module, keys) in enumerate(inlets):
            if number >= kept and not keys:
                raise _refusal(layer, "it is not a module that is given the data's edges")
            if module is not None:
                self._plans.setdefault(module, []).append(keys if number >= kept else [])

    @contextmanager
    def applied(self, model: nn.Module, seen: Callable[..., None] | None = None) -> Iterator[None]:
        """To the model that was traced, or to one like it.

        `seen` is told each withheld module, and what it is given.
        """

        def replace(turns: Iterator[Keys], module: nn.Module, args: tuple, kwargs: dict) -> Any:
            given = {**dict(enumerate(args)), **kwargs}
            if not (keys := [key for key in next(turns) if given.get(key) is not None]):
                return None
            nodes = _targets(next(each for key, each in given.items() if key not in keys))
            edges = {given[key].shape[1:] for key in keys if is_edge_list(given[key])} - {(nodes,)}
            keys += [key for key in [*given][1:] if getattr(given[key], "shape", ())[:1] in edges]
            lists_ends = all(given[key].ndim == 1 for key in keys)
            given |= {key: _loops_like(given[key], nodes, lists_ends) for key in keys}
            replaced = tuple(given.pop(place) for place in range(len(args))), given
            if seen:
                seen(module, *replaced)
            return replaced

        with ExitStack() as hooks:
            for name, plan in self._plans.items():
                hook, module = partial(replace, cycle(plan)), model.get_submodule(name)
                hooks.enter_context(module.register_forward_pre_hook(hook, with_kwargs=True))
            yield

    @torch.no_grad()
    def check(self, model: nn.Module, forward: Callable[[], Any]) -> None:
        """Refuse a model in which a withheld layer still lets one node change another's row.

        Each is tried on random rows, and again with the rows of half the nodes exchanged among
        them. That leaves a norm's statistics as they were, so only edges can tell the other half.
        """
        calls: list[tuple[nn.Module, tuple, dict]] = []
        with self.applied(model, lambda *call: calls.append(call)):
            forward()
        for name, (module, args, kwargs) in zip(self.names, calls, strict=False):
            given = [*args, *kwargs.values()]
            nodes = _targets(given[0])
            moved, still = torch.randperm(nodes).tensor_split(2)
            order = torch.arange(nodes).index_copy(0, moved, moved.roll(1))
            rows = [torch.rand_like(each) if _has_rows(each, nodes) else each for each in given]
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


def _targets(features: Any) -> int:
    """How many nodes a layer gives rows for. In a sampled pair, they are the first sources."""
    return min(len(each) for each in tensors_in(features))


def _has_rows(value: Any, nodes: int) -> bool:
    """Whether it has features for each node, and is not the matrix that stands for loops."""
    if not isinstance(value, Tensor) or value.layout != torch.strided or value.ndim < 2:
        return False
    is_loops = value.shape == (nodes, nodes) and bool(value.trace() == value.sum())
    return value.is_floating_point() and len(value) == nodes and not is_loops


def _loops_like(given: Tensor, nodes: int, lists_ends: bool) -> Tensor:
    """The loops, in the form of `given`: a matrix, a list of ends, or the edges' weights or types.

    `lists_ends` if the sources and the targets come as two arguments.
    """
    places = torch.arange(nodes, device=given.device)
    if given.layout != torch.strided:
        ones = torch.ones(nodes, dtype=given.dtype, device=given.device)
        loops = torch.sparse_coo_tensor(
            places.expand(2, -1), ones, given.shape, check_invariants=False
        )
        return loops.coalesce().to_sparse(layout=given.layout)
    if is_edge_list(given) or (lists_ends and not given.is_floating_point()):
        return places.expand(*given.shape[:-1], -1).to(given.dtype).contiguous()
    if given.shape == (nodes, nodes):
        return given.new_ones(nodes).diag()
    return given.new_full((nodes, *given.shape[1:]), int(given.is_floating_point()))


def _named(kwargs: dict[str, Any], values: list) -> dict[str, Any]:
    """The keywords of `kwargs`, with the last of `values`."""
    return dict(zip(kwargs, values[len(values) - len(kwargs) :], strict=True))


def _graph_arguments(layer: Layer) -> Keys:
    """Those of a layer's arguments that come from the edges, other than its features."""
    call = layer.call
    if call is None or not (call.takes_graph or call.passes_messages):
        return []
    return [
        key
        for place, (key, values) in enumerate(call.given.items())
        if any(v.is_graph or (place and v.from_edges and v.rows is None) for v in values)
    ]


def _refusal(name: str, why: str) -> CodeError:
    return CodeError(f"The edges cannot be withheld from the layer {name}: {why}.")
