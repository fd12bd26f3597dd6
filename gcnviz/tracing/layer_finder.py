"""Finding the graph layers in a record of a forward pass, and each one's output.

A graph layer is a MessagePassing module, or a module that is given the edges, with any block that
wraps it alone. In a `forward` that sums over the edges by itself, it is those sums up to the next
activation or hop. Its output is its result after the norm, the activation and the skip that follow
it, and before dropout or a sum of all layers. Where the next layer's skip sets out before that norm
or activation, they belong to the next layer.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise, takewhile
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
    """`call` is None for a layer that is no module. `output` is the rows of `value`, flattened."""

    name: str
    call: Call | None
    output: Tensor
    value: Value

    def graphs(self) -> Iterator[Tensor]:
        """The lists of edges and the matrices that it was given, and then all that led to it."""
        given = self.call.given.values() if self.call else ()
        yield from (each.graph for values in given for each in values if each.graph is not None)
        earlier = sorted(_ancestors(self.value), key=lambda value: -value.time)
        yield from (each.graph for each in earlier if each.graph is not None)


class Trace(NamedTuple):
    """`scores` is the model's result, before any softmax at its end, if it has a row a node.

    `weighted` counts the operations that took a parameter. `combines_layers` if the model goes on
    to sum or average its layers' outputs. `ignores_weights` if the edges have weights that do not
    reach its result. The last `side_by_side` layers do not feed each other, as in a VGAE.
    """

    layers: list[Layer]
    scores: Tensor | None
    gives_probabilities: bool
    weighted: int
    combines_layers: bool
    ignores_weights: bool
    side_by_side: int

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
    used, end = _ancestors(*model.results), model.result
    gives_probabilities = end is not None and end.operation == "softmax"
    while end is not None and end.operation in SOFTMAXES:
        end = end.parents[0]
    steps = list(model.inside())
    found = [each for each in _layers(model, is_model=True) if each.result in used]
    found = found if names is None else _with_named(found, steps, names)
    found = [each for each in found if each.result.rows is not None]
    chains = _chains(found, steps, used, end)
    own = _without_read_out(chains, found[-1].result) if len(chains) > 1 else None
    before = _ancestors(found[-1].result) if found else set()
    abreast = 1 + len([*takewhile(lambda each: each.result not in before, found[-2::-1])])
    is_summed = own is not None and abreast == 1
    own = own[: len(chains[-2])] if own and abreast > 1 else own
    layers, seen = [], Counter[str]()
    for each, output in zip(found, _outputs([*chains[:-1], own] if own else chains), strict=True):
        if names is not None and not (each.call and each.call.name in names):
            continue
        name = each.call.name or type(each.call.module).__name__ if each.call else "sum over edges"
        seen[name] += 1
        name += f" ({seen[name]})" if seen[name] > 1 or not each.call else ""
        output = output if output.rows is not None else each.result
        assert output.rows is not None
        layers.append(Layer(name, each.call, output.rows.flatten(1), output))
    scores = None if end is None or end.rows is None else end.rows.flatten(1)
    weighted = sum(any(map(_is_parameter, value.parents)) for value in used)
    ignores_weights = bool(model.weights) and used.isdisjoint(model.weights)
    return Trace(layers, scores, gives_probabilities, weighted, is_summed, ignores_weights, abreast)


def _with_named(
    found: list[_Found], steps: Sequence[Value | Call], names: Collection[str]
) -> list[_Found]:
    """The named modules, and between them the layers that were found, where their outputs end."""
    calls = (step for step in steps if isinstance(step, Call) and step.name in names)
    named = [_Found(call.time, call.result, call) for call in calls if call.result]
    apart = [
        each
        for each in found
        if all(each.result.time < other.time or other.result.time < each.time for other in named)
    ]
    return sorted(named + apart, key=lambda each: each.time)


def _chains(
    found: Sequence[_Found], steps: Sequence[Value | Call], used: set[Value], end: Value | None
) -> list[list[Value]]:
    """For each layer, its result and the values that complete it."""
    starts = [each.time for each in found]
    starts += [step.time for step in steps if isinstance(step, Call) and step.takes_graph]
    values = [step for step in steps if isinstance(step, Value) and step.rows is not None]
    values = [value for value in values if value in used]
    chains: list[list[Value]] = []
    was_activated = False
    for each, following in zip(found, [*found[1:], None], strict=False):
        stop = min((time for time in starts if time > each.result.time), default=float("inf"))
        later = [value for value in values if each.result.time < value.time < stop]
        start = _activation_after(each, later)
        if chains and not following and not was_activated:
            start = None  # After bare hops, as in SGC, an activation belongs to the head.
        # Where the layers before it went on to weights and an activation, the last has weights too.
        ends_model = was_activated and not (start or following)
        was_activated = start is not None
        chains.append([end] if ends_model and end else _followed(each, start, later, following))
    return chains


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
            if is_model and sums and _is_within_reach(step, sums[-1]):  # A hop follows a hop.
                found.append(_Found(sums[0].time, sums[-1]))
                sums = []
            sums.append(step)
        elif sums and step.operation in ACTIVATIONS and _is_within_reach(step, sums[-1]):
            found.append(_Found(sums[0].time, sums[-1]))
            sums = []
    found += [_Found(sums[0].time, sums[-1])] if sums else []
    is_one_layer = len(found) == 1 or (call.takes_graph and not found and not _only_trims(call))
    if is_one_layer and has_rows and call.result and not is_model:
        return [_Found(call.time, call.result, call)]
    return sorted(found, key=lambda each: each.time)


def _only_trims(call: Call) -> bool:
    """Whether its result is the rows that it was given, or the first of them."""
    result = call.result
    if result is not None and result.operation in ("narrow", "getitem"):
        result = result.parents[0] if len(result.parents) == 1 else None
    return any(result in values for values in call.given.values())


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

    If the next layer is given one of those values, they end there. They end before a virtual node.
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
    last = next((value for values in given for value in values if value in chain), None)
    if last is None:
        fed = _ancestors(following.result, since=chain[0].time) if following else set()
        last = next((value for value in reversed(chain) if value in fed), chain[-1])
    chain = _leading_to(last, chain)
    virtual = (at for at, other in _merges(chain) if _is_spread_over_nodes(other))
    return chain[: next(map(chain.index, virtual), None)]


def _is_spread_over_nodes(value: Value) -> bool:
    """As in `per_graph[batch]`."""
    return value.operation in ("getitem", "index_select") and value.parents[0].rows is None


def _leading_to(last: Value, chain: Sequence[Value]) -> list[Value]:
    leading = _ancestors(last, since=chain[0].time)
    return [value for value in chain if value in leading]


def _without_read_out(chains: Sequence[Sequence[Value]], result: Value) -> list[Value] | None:
    """The last layer's own part of its chain, if the rest sums or averages all layers.

    Such a sum looks like a skip. But it is one more than any earlier layer has. The first layer
    often has no skip, so with two layers it must also add something that is a sum itself.
    """
    *earlier, last = chains
    most = max(len(_merges(chain)) for chain in earlier)
    extra = _merges(last)[most:]
    if len(earlier) == 1:
        inputs = _ancestors(result)
        extra = [
            (at, side) for at, side in extra if side.operation in _SKIPS and side not in inputs
        ]
    if not extra or extra[0][0] is last[0]:
        return None
    own = last[: last.index(extra[0][0])]
    ends_alike = (value for value in reversed(own) if value.operation == earlier[-1][-1].operation)
    return _leading_to(next(ends_alike, own[-1]), own)


def _merges(chain: Sequence[Value]) -> list[tuple[Value, Value]]:
    """Each value in which other rows join the chain, with those rows."""
    joining = (
        (value, [each for each in value.parents if each.rows is not None and each not in chain])
        for value in chain[1:]
    )
    return [(value, others[0]) for value, others in joining if others]


def _outputs(chains: Sequence[Sequence[Value]]) -> list[Value]:
    """The end of each layer's chain. But in h = h + conv(relu(norm(h))), it is the sum."""
    outputs = [chain[-1] for chain in chains]
    for place, (chain, following) in enumerate(pairwise(chains)):
        earlier = {*chain[:-1]} & _ancestors(chain[-1], since=chain[0].time)
        for skip in (value for value in following if value.operation in _SKIPS):
            if carried := [parent for parent in skip.parents if parent in earlier]:
                outputs[place : place + 2] = carried[0], skip
                break
    return list(map(_before_dropout, outputs))


def _before_dropout(value: Value) -> Value:
    """Dropout's noise would hide a collapse."""
    while "dropout" in value.operation and value.parents[0].rows is not None:
        value = value.parents[0]
    return value


def _ancestors(*values: Value, since: int = 0) -> set[Value]:
    found, waiting = set(), list(values)
    while waiting:
        if (value := waiting.pop()) not in found and value.time >= since:
            found.add(value)
            waiting += value.parents
    return found
