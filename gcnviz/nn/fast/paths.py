"""The fast paths. Each stands in for some plain code only if it gives that code's results.

The two are compared before a run trains, so after an edit to a layer, the edited code trains.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from gcnviz.nn import attention, parts
from gcnviz.nn.fast import fused, products
from gcnviz.nn.fast.comparison import ROUNDING, TRIALS, Call, agree, are_close
from gcnviz.nn.fast.dropout import Dropout
from gcnviz.nn.fast.products import NARROW, Sparse, dot
from gcnviz.nn.layers import Convolution
from gcnviz.nn.model import Model

Sample = Callable[[], tuple[Any, Any]]
"""Gives the operator and the features to compare on."""


class _BatchNorm(parts.BatchNorm):
    def forward(self, z: Tensor) -> Tensor:
        if products.suits_kernels(z) and z.shape[1:] == self.gamma.shape:
            return fused.BatchNorm.apply(z, self.gamma, self.beta, parts.EPSILON)
        return parts.BatchNorm.forward(self, z)


class _Attention(attention.Attention):
    def forward(self, graphs: dict[int, Sparse], h: Any, drop: Dropout | None = None) -> Tensor:
        z, drop = dot(h, self.W[0]), drop or Dropout()
        if not (products.suits_kernels(z) and type(drop) is Dropout):
            return attention.Attention.forward(self, graphs, h, drop)
        mixed = fused.attention(graphs[1], z, self.a, attention.SLOPE, drop)
        return self.with_root_and_bias(mixed, h)


def speed_up_layers(model: Model, sample: Sample) -> None:
    """Turn each BatchNorm and attention layer into its subclass above, where the two agree."""

    def calling(kind: Any) -> Call:
        if issubclass(kind, parts.BatchNorm):
            return lambda norm, z, _: kind.forward(norm, z)
        return lambda layer, h, drop: kind.forward(layer, P, h, drop)

    subclasses: dict[type, type] = {parts.BatchNorm: _BatchNorm, attention.Attention: _Attention}
    modules = [module for module in model.modules() if type(module) in subclasses]
    if model.is_opaque or not modules or not products.suits_kernels(next(model.parameters())):
        return
    P, x = sample()
    verdicts: dict[tuple, bool] = {}  # Modules of one class and shape need only one comparison.
    for module in modules:
        plain, W = type(module), next(module.parameters())
        fast, key = subclasses[plain], (plain, W.shape)
        if key not in verdicts:
            hidden = torch.empty(x.shape[0], len(W), requires_grad=True)
            like = x if module in model.layers[:1] else hidden
            verdicts[key] = agree(module, like, calling(plain), calling(fast), ROUNDING)
        if verdicts[key]:
            module.__class__ = fast


def fastest_scores(model: Model, sample: Sample) -> Callable[..., Tensor]:
    """The whole network as one fused call, if that gives the very bits of `model.scores`."""
    if not _can_be_fused(model):
        return model.scores
    P, x = sample()
    if not (isinstance(P, Sparse) and P.shape == (x.shape[0], x.shape[0])):
        return model.scores
    plain: Call = lambda copy, h, drop: copy.scores(P, h, drop)  # noqa: E731
    is_same = agree(model, x, plain, lambda copy, h, drop: _fused(copy).scores(P, h, drop), 0)
    return _fused(model).scores if is_same else model.scores


def _can_be_fused(model: Model) -> bool:
    """Whether a comparison is worth making, and every array has the shape that the kernels need."""
    s, layers = model.settings, model.layers
    if len(layers) < 2 or any(type(each) is not Convolution or not each.W for each in layers):
        return False
    (first, *middle, last), norms, *_ = _fused(model)
    width = len(last)
    return (
        (s.activation, s.dropout_on, s.root, s.bias) == ("relu", "ends", False, False)
        and s.skip in ("none", "residual")
        and s.norm in ("none", "batch")
        and [each.shape for each in norms] in ([], [(width,)] * 2 * (len(layers) - 1))
        and products.suits_kernels(first)
        and first.shape == (model.shape.features, width)
        and all(W.shape == (width, width) for W in middle)
        and max(last.shape) <= NARROW
    )


def _fused(model: Model) -> fused.Stack:
    Ws: list[Tensor] = [layer.W[0] for layer in model.layers]
    norms: list[Tensor] = [each for block in model.blocks for each in block.norm.parameters()]
    return fused.Stack(Ws, norms, parts.EPSILON, model.settings.skip == "residual")


def fastest_measures(plain: Callable, model: Model, nodes: list[tuple[Tensor, Tensor]]) -> Callable:
    """An epoch's losses and scores in a kernel, if that gives what `plain` gives."""
    scores = torch.empty(model.shape.nodes, model.shape.classes, device=model.device)
    if model.settings.metric != "accuracy" or not products.suits_kernels(scores):
        return plain
    scores.normal_(generator=torch.Generator().manual_seed(0))
    trials = [(size * scores, nodes, torch.ones(())) for size, _ in TRIALS]
    if not all(are_close(plain(*trial), fused.measures(*trial)) for trial in trials):
        return plain
    # A user's module may give its scores in another precision.
    return lambda scores, *more: (fused.measures if products.suits_kernels(scores) else plain)(
        scores, *more
    )
