"""One pass through a module that its user has trained, for each layer's output and gradient."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from gcnviz.tracing.isolation import seeded, untouched
from gcnviz.tracing.layer_finder import trace
from gcnviz.tracing.recorder import record, tensors_in
from gcnviz.users_code import CodeError, explained_errors

_OTHER_INPUTS = "If it takes other arguments, pass them as inputs=(x, edge_index, ...)."
_OTHER_WAYS = (
    'Pass the names of its layers, as in layers=["conv1", "conv2"], or in place of the model a '
    "list of its activations, each of shape (nodes, units)."
)


class Captured(NamedTuple):
    """Each is by the layers' names. `ends_in_scores` if the last layer is the model's result."""

    activations: dict[str, np.ndarray]
    gradients: Sequence[float] = ()
    ends_in_scores: bool = False


def capture(
    model: nn.Module,
    arguments: tuple,
    x: Tensor,
    edges: Tensor,
    names: Sequence[str] | None,
    taught: tuple[np.ndarray, np.ndarray] | None,
) -> Captured:
    """`taught` is the training nodes and their classes, whose loss gives the gradients."""
    if isinstance(model, torch.jit.ScriptModule):
        raise CodeError(f"A TorchScript module takes no hooks. Pass the original. {_OTHER_WAYS}")
    model = getattr(model, "_orig_mod", model)  # This is what torch.compile wraps.
    if any(map(nn.parameter.is_lazy, model.parameters())):
        raise CodeError("Some of the model's weights have no shape yet. Call it once first.")
    _check_names(model, names)
    with torch.inference_mode(False), torch.enable_grad(), untouched(model), seeded(0, x.device):
        with explained_errors("The model failed", _OTHER_INPUTS):
            model.eval()
            call = record(model, lambda: model(*arguments), x, [edges])
        found = trace(call, names)
        if unused := [n for n in names or () if n not in {layer.name for layer in found.layers}]:
            raise CodeError(f"The layer {unused[0]} gave no result with a row for each node.")
        if not found.layers:
            raise CodeError(f"No layer of the model was seen to use the edges. {_OTHER_WAYS}")
        outputs, gradients = [layer.output for layer in found.layers], []
        if taught and found.scores is not None and taught[1].max() < found.scores.shape[1]:
            with explained_errors("The model's gradients could not be taken"):
                gradients = gradient_sizes(found.scores, outputs, *taught)
    activations = {layer.name: as_array(layer.output) for layer in found.layers}
    return Captured(activations, gradients, outputs[-1] is found.scores)


def gradient_sizes(
    scores: Tensor, layers: Sequence[Tensor], nodes: np.ndarray, classes: np.ndarray
) -> list[float]:
    """‖∂loss/∂H‖ of the cross-entropy on `nodes`, or NaN for a layer that has no gradient."""
    tracked = [h for h in layers if h.requires_grad and scores.requires_grad]
    rows, labels = (torch.tensor(each, device=scores.device).long() for each in (nodes, classes))
    loss = cross_entropy(scores[rows], labels)
    gradients = torch.autograd.grad(loss, tracked, allow_unused=True) if tracked else ()
    sizes = {
        id(h): float(gradient.double().norm())
        for h, gradient in zip(tracked, gradients, strict=True)
        if gradient is not None
    }
    return [sizes.get(id(h), np.nan) for h in layers]


def as_array(value: Any) -> np.ndarray:
    """A copy on the CPU, of a tensor in any layout or of anything that NumPy reads."""
    if isinstance(value, Tensor):
        value = value.detach().cpu().to_dense()
        is_half = value.is_floating_point() and value.itemsize < 4
        value = (value.float() if is_half else value).numpy()
    return np.array(value)


def takes_one_argument(forward: Callable) -> bool:
    """As in `forward(self, data)`."""
    parameters = list(inspect.signature(forward).parameters.values())
    return len(parameters) == 1 and parameters[0].kind is not inspect.Parameter.VAR_POSITIONAL


def first_rows(arguments: tuple, nodes: int) -> Tensor | None:
    """The first of a model's arguments that could be its features."""
    fitting = (
        t for t in tensors_in(arguments) if t.is_floating_point() and t.shape[:1] == (nodes,)
    )
    return next(fitting, None)


def _check_names(model: nn.Module, names: Sequence[str] | None) -> None:
    known = [name for name, _ in model.named_modules() if name]
    for name in names or ():
        if name not in known:
            some = ", ".join(known[:12]) + (", ..." if len(known) > 12 else "")
            raise CodeError(f"The model has no module {str(name)[:40]!r}. It has {some}.")
