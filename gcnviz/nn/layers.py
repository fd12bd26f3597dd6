"""Graph layers, before the activation.

Each maps h (nodes, inputs) to (nodes, outputs), given its rule's operator. They multiply by the
weights first, (P (h W)) rather than ((P h) W), so that sparse features are never made dense.
`dot(h, W)` is h @ W, and `dot(P, h, W)` is P @ (h @ W).
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import torch
from torch import Tensor, nn

from gcnviz.nn.settings import Settings
from gcnviz.nn.sparse import Factor, dot

Draw: TypeAlias = Callable[[int, int], Tensor]


class Layer(nn.Module):
    """Holds the weights W_0 ... W_K and the bias; `filter` is the equation."""

    def __init__(self, inputs: int, outputs: int, settings: Settings, draw: Draw, nodes: int):
        super().__init__()
        # A plain list, because indexing a ParameterList costs as much as a small product.
        self.W = [nn.Parameter(draw(inputs, outputs)) for _ in range(self.terms(settings))]
        for k, weight in enumerate(self.W):
            self.register_parameter(f"W{k}", weight)
        self.bias = nn.Parameter(torch.zeros(outputs)) if settings.bias else None

    @staticmethod
    def terms(settings: Settings) -> int:
        """How many weight matrices the layer has."""
        return 1

    @classmethod
    def hops(cls, settings: Settings) -> int:
        return max(cls.terms(settings) - 1, 1)

    def forward(self, operator: Any, h: Factor) -> Tensor:
        z = self.filter(operator, h)
        return z if self.bias is None else z + self.bias

    def filter(self, operator: Any, h: Factor) -> Tensor:
        raise NotImplementedError

    def factors(self, operator: Any, x: Any) -> list[Any]:
        """f_k(operator) x for each k, where the layer is Σ f_k(operator) h W_k."""
        raise NotImplementedError

    def gains(self, eigenvalues: np.ndarray) -> np.ndarray:
        """f_k at each of the operator's eigenvalues: (terms, eigenvalues)."""
        return np.array(self.factors(_Diagonal(eigenvalues), np.ones_like(eigenvalues)))


class Dense(Layer):
    @classmethod
    def hops(cls, settings: Settings) -> int:
        return 0

    def filter(self, _: Any, h: Factor) -> Tensor:
        return dot(h, self.W[0])

    def factors(self, _: Any, x: Any) -> list[Any]:
        return [x]


class Convolution(Layer):
    def filter(self, P: Factor, h: Factor) -> Tensor:
        return dot(P, h, self.W[0])

    def factors(self, P: Any, x: Any) -> list[Any]:
        return [P @ x]


class Polynomial(Layer):
    @staticmethod
    def terms(settings: Settings) -> int:
        return settings.order + 1

    def filter(self, L: Factor, h: Factor) -> Tensor:
        z = dot(h, self.W[-1])
        for W in reversed(self.W[:-1]):  # Horner's rule
            z = L @ z + dot(h, W)
        return z

    def factors(self, L: Any, x: Any) -> list[Any]:
        powers = [x]
        for _ in self.W[1:]:
            powers.append(L @ powers[-1])
        return powers


class FirstOrder(Polynomial):
    @staticmethod
    def terms(settings: Settings) -> int:
        return 2

    def filter(self, S: Factor, h: Factor) -> Tensor:
        return dot(h, self.W[0]) + dot(S, h, self.W[1])


class Chebyshev(Polynomial):
    def filter(self, L: Factor, h: Factor) -> Tensor:
        b, before = dot(h, self.W[-1]), torch.zeros(())
        for W in reversed(self.W[1:-1]):  # Clenshaw's recurrence
            b, before = dot(h, W) + 2 * (L @ b) - before, b
        return dot(h, self.W[0]) + L @ b - before

    def factors(self, L: Any, x: Any) -> list[Any]:
        T = [x, L @ x]
        for _ in self.W[2:]:
            T.append(2 * (L @ T[-1]) - T[-2])
        return T


class Spectral(Layer):
    """Starts with θ = 1, as a layer that ignores the graph."""

    def __init__(self, inputs: int, outputs: int, settings: Settings, draw: Draw, nodes: int):
        super().__init__(inputs, outputs, settings, draw, nodes)
        self.theta = nn.Parameter(torch.ones(nodes, 1))

    @classmethod
    def hops(cls, settings: Settings) -> int:
        return 10**6  # An eigenvector spans its whole component.

    def filter(self, U: Tensor, h: Factor) -> Tensor:
        return U @ (self.theta * (U.T @ dot(h, self.W[0])))

    def factors(self, U: Any, x: Any) -> list[Any]:
        return [U @ (self.theta.numpy(force=True) * (U.T @ x))]

    def gains(self, eigenvalues: np.ndarray) -> np.ndarray:
        return self.theta.numpy(force=True).T.astype(np.float64)


class _Diagonal:
    """An operator as seen from its own eigenvectors."""

    def __init__(self, eigenvalues: np.ndarray) -> None:
        self.eigenvalues = eigenvalues

    def __matmul__(self, x: np.ndarray) -> np.ndarray:
        return self.eigenvalues * x
