"""What is kept of one pass through a network: each layer's output, and its gradient's size."""

import inspect
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.autograd.graph import GradientEdge, get_gradient_edge
from torch.nn.functional import cross_entropy


class Captured(NamedTuple):
    """Each is by the layers' names. `ends_in_scores` if the last layer gives the class `scores`.

    `may_classify` is false for a model that is known to give no such scores, such as an encoder.
    A model `pools` if its result has no row for each node. `side_by_side` is as in a Trace.
    `bad_input` says where the model was given NaN or infinity, if it was.
    """

    activations: dict[str, np.ndarray]
    gradients: Sequence[float] = ()
    ends_in_scores: bool = False
    scores: np.ndarray | None = None
    may_classify: bool = True
    pools: bool = False
    side_by_side: int = 1
    bad_input: str = ""


def class_loss(scores: Tensor, nodes: np.ndarray, classes: np.ndarray) -> Tensor:
    rows, labels = (torch.tensor(each, device=scores.device).long() for each in (nodes, classes))
    return cross_entropy(scores[rows], labels)


def gradient_sizes(
    scores: Tensor, layers: Sequence[Tensor], nodes: np.ndarray, classes: np.ndarray
) -> list[float]:
    """‖∂loss/∂H‖ of the cross-entropy on `nodes`."""
    places = [get_gradient_edge(h) if h.requires_grad else None for h in layers]
    return gradients_at(places, class_loss(scores, nodes, classes))


def gradients_at(places: Sequence[GradientEdge | None], loss: Tensor) -> list[float]:
    """The size of the loss's gradient at each place, or NaN where there is none."""
    tracked = [place for place in places if place and loss.requires_grad]
    gradients = torch.autograd.grad(loss, tracked, allow_unused=True) if tracked else ()
    sizes = dict(zip(map(id, tracked), map(size_of, gradients), strict=True))
    return [sizes.get(id(place), np.nan) for place in places]


def size_of(gradient: Tensor | None) -> float:
    """Its norm, in float64 on the CPU: tiny numbers have no square in float32, nor MPS float64."""
    return np.nan if gradient is None else float(gradient.detach().cpu().double().norm())


def has_forward(module: nn.Module) -> bool:
    return type(module).forward is not nn.Module.forward or "forward" in vars(module)


def takes_one_argument(forward: Callable) -> bool:
    """As in `forward(self, data)`."""
    parameters = list(inspect.signature(forward).parameters.values())
    return len(parameters) == 1 and parameters[0].kind is not inspect.Parameter.VAR_POSITIONAL
