"""Finding the graph layers in a record of a forward pass, and each one's output.

A graph layer is a MessagePassing module, or a module that is given the edges, with any block that
wraps it alone. In a `forward` that sums over the edges by itself, it is those sums up to the next
activation. Its output is its result after the norm, the activation and the skip that follow it.
Where the next layer's skip sets out before that norm or activation, they belong to the next layer.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from torch import Tensor

from gcnviz.tracing.recorder import Call, Value

# fmt: off
ACTIVATIONS = {
    "relu", "relu6", "leaky_relu", "prelu", "rrelu", "elu", "selu", "celu", "gelu", "silu", "mish",
    "tanh", "hardtanh", "sigmoid", "softplus", "softsign", "hardswish", "clamp", "clamp_min",
}
PRODUCTS = {
    "linear", "matmul", "rmatmul", "mm", "sparse_mm", "spmm", "addmm", "sparse_addmm", "bmm",
    "einsum",
}
# fmt: on
SUMS = {"index_add", "index_reduce", "index_put", "scatter_add", "scatter_reduce"}
SOFTMAXES = {"softmax", "log_softmax"}
_SKIPS = {"add", "iadd", "radd"}
_SKIPS_AND_NORMS = {*_SKIPS, "batch_norm", "layer_norm", "rms_norm", "normalize"}


class Layer(NamedTuple):
    """`call` is None for a layer that is no module. `output` is (nodes, width)."""

    name: str
    call: Call | None
    output: Tensor


class Trace(NamedTuple):
    """`scores` is the model's result, before any softmax at its end, if it has a row a node.

    `weighted` counts the operations that took a parameter.
    """

    layers: list[Layer]
    scores: Tensor | None
    gives_probabilities: bool
    weighted: int

    @property
    def stages(self) -> list[Tensor]:
        """The layers' outputs, and then the scores unless the last layer gives them."""
        outputs = [layer.output for layer in self.layers]
        has_head = self.scores is not None and not (outputs and outputs[-1] is self.scores)
        return [*outputs, self.scores] if has_head else outputs  # type: ignore[list-item]


class _Found(NamedTuple):
    time: int
    result: Value
    call: Call | None = None


def trace(model: Call, names: Collection[str] | None = None) -> Trace:
    """With `names`, the modules of those names are the layers."""
    used, end = _ancestors(model.result), model.result
    gives_probabilities = end is not None and end.operation == "softmax"
    while end is not None and end.operation in SOFTMAXES:
        end = end.parents[0]
    steps = list(model.inside())
    if names is None:
        found = [each for each in _layers(model, is_model=True) if each.result in used]
    else:
        calls = (step for step in steps if isinstance(step, Call) and step.name in names)
        found = [_Found(call.time, call.result, call) for call in calls if call.result]
    found = [each for each in found if each.result.rows is not None]
    starts = [each.time for each in found]
    starts += [step.time for step in steps if isinstance(step, Call) and step.takes_graph]
    values = [step for step in steps if isinstance(step, Value) and step in used]
    values = [value for value in values if value.rows is not None]
    chains, was_activated = [], False
    for each, following in zip(found, [*found[1:], None], strict=False):
        stop = min((time for time in starts if time > each.result.time), default=float("inf"))
        later = [value for value in values if each.result.time < value.time < stop]
        start = _activation_after(each, later)
        # Where the layers before it went on to weights and an activation, the last has weights too.
        ends_model = was_activated and not (start or following)
        was_activated = start is not None
        chains.append([end] if ends_model and end else _followed(each, start, later, following))
    layers, seen = [], Counter[str]()
    for each, output in zip(found, _outputs(chains), strict=True):
        name = each.call.name or type(each.call.module).__name__ if each.call else "sum over edges"
        seen[name] += 1
        name += f" ({seen[name]})" if seen[name] > 1 or not each.call else ""
        rows = output.rows if output.rows is not None else each.result.rows
        assert rows is not None
        layers.append(Layer(name, each.call, rows.flatten(1)))
    scores = None if end is None or end.rows is None else end.rows.flatten(1)
    weighted = sum(any(map(_is_parameter, value.parents)) for value in used)
    return Trace(layers, scores, gives_probabilities, weighted)


def _is_parameter(value: Value) -> bool:
    return value.operation == "stored" and value.from_features


def _layers(call: Call, is_model: bool = False) -> list[_Found]:
    has_rows = call.result is not None and call.result.rows is not None
    if call.passes_messages and call.result:
        return [_Found(call.time, call.result, call)]
    found: list[_Found] = []
    sums: list[Value] = []
    for step in _flattened(call):
        if isinstance(step, _Found):
            found.append(step)
        elif _is_sum_over_edges(step):
            sums.append(step)
        elif sums and step.operation in ACTIVATIONS and _is_within_reach(step, sums[-1]):
            found.append(_Found(sums[0].time, sums[-1]))
            sums = []
    if is_model and not found:  # With no activations, as in SGC, each sum is a step.
        return [_Found(each.time, each) for each in sums]
    found += [_Found(sums[0].time, sums[-1])] if sums else []
    is_one_layer = len(found) == 1 or (call.takes_graph and not found)
    if is_one_layer and has_rows and call.result and not is_model:
        return [_Found(call.time, call.result, call)]
    return sorted(found, key=lambda each: each.time)


def _flattened(call: Call) -> Iterator[_Found | Value]:
    """Its steps, with each module replaced by its layers, or if it has none by its values."""
    for step in call.steps:
        if isinstance(step, Value):
            yield step
        else:
            yield from _layers(step) or (each for each in step.inside() if isinstance(each, Value))


def _is_sum_over_edges(value: Value) -> bool:
    if value.rows is None or value.operation not in SUMS | PRODUCTS:
        return False
    if any(parent.is_graph for parent in value.parents):
        return True
    if value.operation in SUMS:  # Its index may be a list of edges, repeated for each unit.
        return any(parent.from_edges and not parent.from_features for parent in value.parents)
    # Attention's matrix depends on the features too.
    left = value.parents[0]
    return left.from_edges and left.operation in ("softmax", "sparse_coo_tensor")


def _is_within_reach(value: Value, source: Value) -> bool:
    """Whether `value` has a row for each node, and was made from `source`."""
    return value.rows is not None and source in _ancestors(value, since=source.time)


def _activation_after(layer: _Found, later: Sequence[Value]) -> Value | None:
    """For a layer that only mixes, as in relu(linear(P h)), the activation that completes it."""
    if layer.call and any(True for _ in layer.call.module.parameters()):
        return None
    if layer.result.operation in ACTIVATIONS or (layer.call and not _mixes(layer.call)):
        return None
    candidates = (value for value in later if value.operation in ACTIVATIONS)
    return next((value for value in candidates if _is_within_reach(value, layer.result)), None)


def _mixes(call: Call) -> bool:
    return call.takes_graph or call.passes_messages


def _followed(
    layer: _Found, activated: Value | None, later: Sequence[Value], following: _Found | None
) -> list[Value]:
    """The values that come from the layer's result with no weights and no change of shape.

    If the next layer is given one of those values, they end there.
    """
    chain = [activated or layer.result]
    for value in later:
        assert value.rows is not None and chain[0].rows is not None
        keeps_shape = value.rows.numel() == chain[0].rows.numel()
        # Between layers that are no modules, other work is the start of the next one.
        is_allowed = layer.call or not activated or value.operation in _SKIPS_AND_NORMS
        is_new_layer = value.operation in PRODUCTS | SUMS | SOFTMAXES
        if keeps_shape and is_allowed and not is_new_layer and {*value.parents} & {*chain}:
            chain.append(value)
    given = following.call.given.values() if following and following.call else ()
    last = next((value for values in given for value in values if value in chain), chain[-1])
    return chain[: chain.index(last) + 1]


def _outputs(chains: Sequence[Sequence[Value]]) -> list[Value]:
    """The end of each layer's chain. But in h = h + conv(relu(norm(h))), it is the sum."""
    outputs = [chain[-1] for chain in chains]
    for place, (chain, following) in enumerate(pairwise(chains)):
        earlier = {*chain[:-1]} & _ancestors(chain[-1], since=chain[0].time)
        for skip in (value for value in following if value.operation in _SKIPS):
            if carried := [parent for parent in skip.parents if parent in earlier]:
                outputs[place : place + 2] = carried[0], skip
                break
    return outputs


def _ancestors(value: Value | None, since: int = 0) -> set[Value]:
    found, waiting = set(), [value] if value else []
    while waiting:
        if (value := waiting.pop()) not in found and value.time >= since:
            found.add(value)
            waiting += value.parents
    return found
