"""Finding NaN and infinity in what a user's model is given."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import torch
from torch import Tensor
from torch.utils.weak import WeakIdKeyDictionary

from gcnviz.graph import counted
from gcnviz.tracing.arguments import fields_of, graph_field, tensors_in

_FINITE = WeakIdKeyDictionary()
"""Each tensor's count of edits when it was found finite. A loop may pass it at every step."""


def non_finite_input(args: Sequence, kwargs: Mapping[str, Any]) -> str:
    """A sentence on the first argument that has NaN or infinity, or else ""."""
    for name, tensor in _named(args, kwargs):
        count = 0
        with suppress(RuntimeError):  # A tensor that cannot be read must not end a user's loop.
            count = _count(tensor)
        if count:
            return (
                f"The input is not finite: {name}, of shape {tuple(tensor.shape)}, has NaN or "
                f"infinity in {counted(count, 'place')}. That spreads to every layer after it, "
                "and says nothing about the model. Fill in or remove those values."
            )
    return ""


def _named(args: Sequence, kwargs: Mapping[str, Any]) -> Iterator[tuple[str, Tensor]]:
    """NaN in a Data's labels only marks those that are missing."""
    given = {f"argument {number}": each for number, each in enumerate(args, start=1)} | {**kwargs}
    for name, value in given.items():
        parts = {name: value}
        if graph_field(value):
            fields = {"x": None} | fields_of(value)
            parts = {f"data.{n}": fields[n] for n in fields if n not in ("y", "edge_label")}
        for own, part in parts.items():
            yield from ((own, each) for each in tensors_in([part]) if each.is_floating_point())


def _count(tensor: Tensor) -> int:
    edits = None if tensor.is_inference() else tensor._version
    if edits is not None and _FINITE.get(tensor) == edits:
        return 0
    values = tensor.detach()
    if values.layout != torch.strided:
        values = values._values() if values.is_sparse else values.values()
    # A sum is several times faster than a test of each number, but it can overflow by itself.
    count = 0 if values.sum().isfinite() else int((~values.isfinite()).sum())
    if not count:
        _FINITE[tensor] = edits
    return count
