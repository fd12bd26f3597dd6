"""Dropout, whose masks are drawn from a number, so that the backward pass need not store them."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from gcnviz.nn.fast import kernels, products
from gcnviz.nn.fast.products import Sparse


class Dropout:
    """One run's dropout, with its own stream of masks. Without a seed it changes nothing."""

    def __init__(self, rate: float = 0.0, seed: int | None = None) -> None:
        self.rate = rate
        self.random = None if seed is None else np.random.default_rng([seed, 1])

    def __call__(self, x: Any, rate: float | None = None) -> Any:
        rate = self.rate if rate is None else rate
        if (key := self.next_key(rate)) is None:
            return x
        if isinstance(x, Sparse):  # Zeros stay zero, so only the stored entries are drawn for.
            if x.values.requires_grad:
                return x.with_values(_Dropped.apply(x.values, rate, key))
            values = _dropped(x.values, rate, key)
            if not products.suits_kernels(values):
                return x.with_values(values)
            return x.with_values(values, _dropped(x.columns.values, rate, key, x.places))
        return _Dropped.apply(x, rate, key)

    def next_key(self, rate: float) -> int | None:
        """The number that the next mask is drawn from, or None if nothing is dropped."""
        if self.random is None or not rate:
            return None
        return int(self.random.bit_generator.random_raw()) >> 1


class _Dropped(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, rate: float, key: int) -> Tensor:
        context.mask = rate, key
        return _dropped(x, rate, key)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return _dropped(gradient, *context.mask), None, None


def _dropped(x: Tensor, rate: float, key: int, places: Tensor | None = None) -> Tensor:
    if not products.suits_kernels(x):
        generator = torch.Generator(x.device).manual_seed(key)
        return x * (torch.rand(x.shape, generator=generator, device=x.device) >= rate) / (1 - rate)
    indices = None if places is None else places.numpy()
    values = kernels.dropout(x.numpy().ravel(), indices, rate, key)
    return torch.from_numpy(values.reshape(x.shape))
