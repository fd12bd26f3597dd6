"""The one pass that `gcnviz.inspect` makes through a user's model, on copies of their data."""

import inspect
from collections.abc import Callable, Sequence
from itertools import chain
from math import isnan
from typing import Any

import torch
from torch import Tensor, nn

from gcnviz.analysis.nodes import Nodes
from gcnviz.graph import joined
from gcnviz.inspection import notes
from gcnviz.inspection.batches import NodeFinder
from gcnviz.inspection.inputs import Given
from gcnviz.inspection.non_finite import non_finite_input
from gcnviz.inspection.passes import Pass
from gcnviz.tracing.adjacency import Edges
from gcnviz.tracing.arguments import as_array, fields_of, graph_field, moved
from gcnviz.tracing.capture import (
    Captured,
    class_loss,
    gradients_at,
    has_forward,
    takes_one_argument,
)
from gcnviz.tracing.graph_forms import choose_form
from gcnviz.tracing.isolation import seeded, untouched
from gcnviz.tracing.layer_finder import Trace, trace
from gcnviz.users_code import CodeError, explained_errors

Loss = Callable[[Any, Any], Tensor]
_FAILURE = "The model failed"
_OTHER_INPUTS = "If it takes other arguments, pass them as inputs=(x, edge_index, ...)."
_OTHER_WAYS = (
    'Pass the names of its layers, as in layers=["conv1", "conv2"], or in place of the model a '
    "list of its activations, each of shape (nodes, units)."
)
_CHECKPOINTED = (
    "There is no gradient, as checkpoints with use_reentrant=True give it only to a real training "
    "step. Set use_reentrant=False, or use gcnviz.watch."
)
_OWN_LOSS = "For that of your own loss, pass loss=lambda output, batch: ..."


def owner_of(function: Any) -> nn.Module | None:
    """The module itself, or the one that it is a method of."""
    owner = getattr(function, "__self__", function)
    return getattr(owner, "_orig_mod", owner) if isinstance(owner, nn.Module) else None


def read_model(
    function: Any, given: Given, names: Sequence[str] | None, inputs: Any, loss: Loss | None
) -> tuple[Captured, dict[str, Nodes]]:
    """Its layers, and the nodes of those that have other nodes than the data, as after pooling."""
    model, names = owner_of(function), [names] if isinstance(names, str) else names
    assert model is not None
    _check(model, names)
    function = _entrance(model, given) if isinstance(function, nn.Module) else function
    device = next((t.device for t in chain(model.parameters(), model.buffers())), None)
    device = device or torch.as_tensor(getattr(given.data, graph_field(given.data))).device
    with torch.inference_mode(False), torch.enable_grad(), untouched(model), seeded(0, device):
        model.eval()
        given = given._replace(data=moved(given.data, device))
        made = Pass(model, function, *_arguments(function, given, inputs, device))
        with explained_errors(_FAILURE, _OTHER_INPUTS):
            call = made.recorded()
        found = _with_layers(trace(call, names), names)
        scores = found.scores if function is model else None
        if scores is not None and scores.shape != (given.graph.nodes, given.graph.classes):
            scores = None
        gradients = _gradients(found, _loss(call.returned, scores, given, loss), given)
    others = [layer for layer in found.layers if len(layer.output) != given.graph.nodes]
    nodes = dict(zip((each.name for each in others), made.nodes(others, NodeFinder()), strict=True))
    given.notes.extend(notes.of_pass(found, [given.nodes, *nodes.values()]))
    captured = Captured(
        {layer.name: as_array(layer.output) for layer in found.layers},
        gradients,
        ends_in_scores=found.layers[-1].output is scores,
        scores=None if scores is None else as_array(scores),
        may_classify=scores is not None,
        pools=found.scores is None,
        side_by_side=found.side_by_side,
        bad_input=non_finite_input(made.run.args, made.run.keywords),
    )
    return captured, nodes


def _check(model: nn.Module, names: Sequence[str] | None) -> None:
    if isinstance(model, torch.jit.ScriptModule):
        raise CodeError(f"A TorchScript module takes no hooks. Pass the original. {_OTHER_WAYS}")
    if any(map(nn.parameter.is_lazy, model.parameters())):
        raise CodeError("Some of the model's weights have no shape yet. Call it once first.")
    known = [name for name, _ in model.named_modules() if name]
    for name in names or ():
        if name not in known:
            some = ", ".join(known[:12]) + (", ..." if len(known) > 12 else "")
            raise CodeError(f"The model has no module {str(name)[:40]!r}. It has {some}.")


def _entrance(model: nn.Module, given: Given) -> Callable:
    if has_forward(model):
        return model
    if not callable(encode := getattr(model, "encode", None)):
        raise CodeError(
            "The model has no forward. Pass the method that uses the graph, as in "
            "gcnviz.inspect(model.embed, data)."
        )
    given.notes.append("The model has no forward, so its encode was called.")
    return encode


def _arguments(
    function: Callable, given: Given, inputs: Any, device: torch.device
) -> tuple[tuple, dict[str, Any]]:
    """Unless there are `inputs`: the features, the graph, and the fields that it has names for."""
    data, forward = given.data, getattr(function, "forward", function)
    if inputs is not None:
        with explained_errors("The function for the inputs failed"):
            inputs = inputs(data) if callable(inputs) else inputs
        return tuple(moved([*inputs] if isinstance(inputs, tuple | list) else [inputs], device)), {}
    fields = {name: each for name, each in fields_of(data).items() if isinstance(each, Tensor)}
    names = list(inspect.signature(forward).parameters)
    named = {name: fields[name] for name in names if name in fields}
    if takes_one_argument(forward) and not named:
        return (data,), {}
    x, field = getattr(data, "x", None), graph_field(data)
    arguments: tuple = x, getattr(data, field)
    if names[:1] != ["x"] and named.keys() >= {*names[:1]} and named:
        arguments = ()  # As in forward(z, pos, batch), or in forward(edge_index).
    named = {name: each for name, each in named.items() if name in names[len(arguments) :]}
    weights = fields.get("edge_weight")
    if arguments and field == "edge_index" and named.keys() <= {"edge_weight"}:
        edges = Edges(arguments[1], weights, given.graph.nodes)
        form = choose_form(function, x, edges, _FAILURE, _OTHER_INPUTS)
        dtype = x.dtype if isinstance(x, Tensor) and x.is_floating_point() else torch.float32
        formed = form.arguments(edges, dtype)
        arguments, named = (x, formed.graph), formed.named
        given.notes.extend(filter(None, [form.note]))
        weights = None if form.layout is not None else weights
    if from_data := [f"data.{name}" for name in named if name in fields]:
        given.notes.append(f"The model was {'also ' * bool(arguments)}given {joined(from_data)}.")
    if weights is not None and "edge_weight" not in named:
        given.notes.append("The edges' weights are not used, as the model takes no edge_weight.")
    return arguments, named


def _with_layers(found: Trace, names: Sequence[str] | None) -> Trace:
    if unused := [n for n in names or () if n not in {layer.name for layer in found.layers}]:
        raise CodeError(f"The layer {unused[0]} gave no result with a row for each node.")
    if not found.layers:
        raise CodeError(f"No layer of the model was seen to use the edges. {_OTHER_WAYS}")
    return found


def _loss(output: Any, scores: Tensor | None, given: Given, loss: Loss | None) -> Tensor | None:
    """The user's own, or else the cross-entropy of the class `scores` on the training nodes."""
    if loss is not None:
        with explained_errors("The loss failed", "It is called as loss(output, batch)."):
            value = loss(output, given.data)
        if not (isinstance(value, Tensor) and value.numel() == 1 and value.requires_grad):
            raise CodeError("The loss must return one number, as a tensor that has a gradient.")
        return value
    if given.split is not None and scores is not None:
        return class_loss(scores, given.split.train, given.graph.labels[given.split.train])
    why = "the nodes have no classes"
    if given.split is not None:
        why = f"the model's output is not each node's scores for the {given.graph.classes} classes"
    given.notes.append(f"There is no gradient, as {why}. {_OWN_LOSS}")
    return None


def _gradients(found: Trace, loss: Tensor | None, given: Given) -> list[float]:
    if loss is None:
        return []
    places = [layer.value.gradient for layer in found.layers]
    with explained_errors("The model's gradients could not be taken"):
        try:
            sizes = gradients_at(places, loss)
        except RuntimeError as error:
            if "use_reentrant" not in str(error):
                raise
            given.notes.append(_CHECKPOINTED)
            return []
    names = [layer.name for layer in found.layers]
    given.notes.extend(notes.of_gradients(names, (not isnan(size) for size in sizes)))
    return sizes
