"""Graph layers, before the norm and the activation.

Each maps h (nodes, inputs) to (nodes, outputs), given its rule's operator. They multiply by the
weights first, (P (h W)) rather than ((P h) W), so that sparse features are never made dense.
`dot(h, W)` is h @ W, and `dot(P, h, W)` is P @ (h @ W). P, and the first layer's h, may be sparse
matrices that can do nothing but multiply.

Edit a layer and start gcnviz again, and it trains what you wrote. The code in fast/ stands in for a
layer only after it has given the same results.
"""

from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple, TypeAlias

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor, nn

from gcnviz.graph import Matrix
from gcnviz.nn.activations import ACTIVATIONS
from gcnviz.nn.fast.dropout import Dropout
from gcnviz.nn.fast.products import Factor, dot, place
from gcnviz.nn.settings import Settings

Draw: TypeAlias = Callable[[int, int], Tensor]


class Slot(NamedTuple):
    """A layer's place in its network. It is `wide` if its outputs are the full hidden width."""

    inputs: int
    outputs: int
    nodes: int
    wide: bool = False


class Layer(nn.Module):
    """Holds the weights W_0 ... W_K, the root's and the bias. `filter` is the equation.

    one_operator      the layer is P h W, so a model may multiply by P without it
    learns_filter     its response depends on its weights
    has_root          it already weighs a node's own row apart from its neighbours'
    per_eigenvector   its operator is the dense Fourier basis, and it has a gain for each vector
    attends           its coefficients are computed from h: see attention.py
    """

    one_operator: ClassVar[bool] = False
    learns_filter: ClassVar[bool] = False
    has_root: ClassVar[bool] = False
    per_eigenvector: ClassVar[bool] = False
    attends: ClassVar[bool] = False

    def __init__(self, slot: Slot, settings: Settings, draw: Draw) -> None:
        super().__init__()
        shape = slot.inputs, slot.outputs
        # A plain list, because indexing a ParameterList costs as much as a small product.
        self.W = [nn.Parameter(draw(*shape)) for _ in range(self.terms(settings))]
        for k, weight in enumerate(self.W):
            self.register_parameter(f"W{k}", weight)
        self.root = nn.Parameter(draw(*shape)) if settings.root and not self.has_root else None
        self.bias = nn.Parameter(torch.zeros(slot.outputs)) if settings.bias else None

    def forward(self, operator: Any, h: Factor, drop: Dropout | None = None) -> Tensor:
        """`drop` is for what a layer drops out within itself."""
        return self.with_root_and_bias(self.filter(operator, h), h)

    def filter(self, operator: Any, h: Factor) -> Tensor:
        raise NotImplementedError

    def with_root_and_bias(self, z: Tensor, h: Factor) -> Tensor:
        z = z if self.root is None else z + dot(h, self.root)
        return z if self.bias is None else z + self.bias

    @staticmethod
    def terms(settings: Settings) -> int:
        """How many weight matrices `filter` has."""
        return 1

    @classmethod
    def hops(cls, settings: Settings) -> int:
        return max(cls.terms(settings) - 1, 1)

    @staticmethod
    def heads(settings: Settings) -> int:
        """How many times `hidden` a hidden layer's width is."""
        return 1

    @staticmethod
    def placed(operator: Matrix, settings: Settings, device: torch.device) -> Any:
        """The rule's operator, in the form that `forward` takes."""
        return place(operator, device)

    # The rest takes a layer apart for the screens, as Σ_k f_k(operator) h W_k.

    def steps(self, settings: Settings) -> list[str]:
        """What it does, for the network's diagram."""
        hops = self.hops(settings)
        mix = [] if not hops else ["mix"] if hops == 1 else [f"mix {hops} hops"]
        return [*mix, "weights"]

    @property
    def matrices(self) -> list[Tensor]:
        """Every W_k. The root's comes last."""
        return [*self.W] if self.root is None else [*self.W, self.root]

    def factors(self, operator: Any, x: Any) -> list[Any]:
        """f_k(operator) x for each term of `filter`."""
        raise NotImplementedError

    def coefficients(self, operator: Matrix, node: int) -> np.ndarray:
        """One node's row of each f_k(operator): (matrices, nodes)."""
        unit = np.eye(operator.shape[0], 1, -node)
        rows = self.factors(operator if self.per_eigenvector else operator.T, unit)
        return np.hstack(rows if self.root is None else [*rows, unit]).T

    def gains(self, eigenvalues: np.ndarray) -> np.ndarray:
        """f_k at each of the operator's eigenvalues: (matrices, eigenvalues)."""
        ones = np.ones_like(eigenvalues)
        # Seen from its own eigenvectors, the operator is a diagonal matrix.
        basis = sp.diags_array(ones if self.per_eigenvector else eigenvalues)
        gains = [gain[:, 0] for gain in self.factors(basis, ones[:, None])]
        return np.array(gains if self.root is None else [*gains, ones])

    def after_sum(self) -> "Layer | None":
        """A dense layer that this one applies to its activated sum, if it has one."""
        return None


class Dense(Layer):
    """Z = H W. It ignores the graph.

    H (nodes, inputs), W (inputs, outputs). In plain torch: `h @ W`.
    """

    has_root = True

    @classmethod
    def hops(cls, settings: Settings) -> int:
        return 0

    def filter(self, _: Any, h: Factor) -> Tensor:
        return dot(h, self.W[0])

    def factors(self, _: Any, x: Any) -> list[Any]:
        return [x]


class Convolution(Layer):
    """Z = P H W (Kipf and Welling 2017).

    P (nodes, nodes), H (nodes, inputs), W (inputs, outputs). In plain torch: `P @ (h @ W)`.
    """

    one_operator = True

    def filter(self, P: Factor, h: Factor) -> Tensor:
        return dot(P, h, self.W[0])

    def factors(self, P: Any, x: Any) -> list[Any]:
        return [P @ x]


class Polynomial(Layer):
    """Z = Σ L^k H W_k, for k from 0 to the order (Defferrard et al. 2016).

    L (nodes, nodes), H (nodes, inputs), each W_k (inputs, outputs). In plain torch, each step of
    the loop is `L @ z + h @ W`.
    """

    learns_filter = has_root = True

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
    """Z = H W_0 + S H W_1 (Kipf and Welling 2017). With the mean over neighbours for S, it is
    GraphSAGE (Hamilton et al. 2017).

    S (nodes, nodes), H (nodes, inputs), each W_k (inputs, outputs). In plain torch:
    `h @ W0 + S @ (h @ W1)`.
    """

    @staticmethod
    def terms(settings: Settings) -> int:
        return 2

    def filter(self, S: Factor, h: Factor) -> Tensor:
        return dot(h, self.W[0]) + dot(S, h, self.W[1])


class Chebyshev(Polynomial):
    """Z = Σ T_k(L) H W_k, with T_0 = I, T_1 = L and T_k = 2 L T_(k-1) − T_(k-2) (Defferrard et al.
    2016). L is the Laplacian, rescaled to eigenvalues from −1 to 1.

    L (nodes, nodes), H (nodes, inputs), each W_k (inputs, outputs). In plain torch, each step of
    the loop is `h @ W + 2 * (L @ b) - before`.
    """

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
    """Z = U diag(θ) Uᵀ H W (Bruna et al. 2014). θ starts at 1, which ignores the graph.

    U (nodes, nodes), θ (nodes, 1), H (nodes, inputs), W (inputs, outputs). In plain torch:
    `U @ (theta * (U.T @ (h @ W)))`.
    """

    learns_filter = per_eigenvector = True

    def __init__(self, slot: Slot, settings: Settings, draw: Draw) -> None:
        super().__init__(slot, settings, draw)
        self.theta = nn.Parameter(torch.ones(slot.nodes, 1))

    @classmethod
    def hops(cls, settings: Settings) -> int:
        return 10**6  # An eigenvector spans its whole component.

    def steps(self, settings: Settings) -> list[str]:
        return ["filter", "weights"]

    def filter(self, U: Tensor, h: Factor) -> Tensor:
        return U @ (self.theta * (U.T @ dot(h, self.W[0])))

    def factors(self, U: Any, x: Any) -> list[Any]:
        return [U @ (self.theta.numpy(force=True) * (U.T @ x))]


class Isomorphism(Layer):
    """Z = MLP((1 + ε) H + A H), the layer of GIN (Xu et al. 2019). ε is learned, from 0.

    A (nodes, nodes), H (nodes, inputs). The MLP is σ(· W) W', with W (inputs, hidden) and
    W' (hidden, outputs). In plain torch: `sigma(((1 + epsilon) * h + A @ h) @ W) @ W2`.
    """

    has_root = True

    def __init__(self, slot: Slot, settings: Settings, draw: Draw) -> None:
        super().__init__(slot._replace(outputs=settings.hidden), settings, draw)
        self.epsilon = nn.Parameter(torch.zeros(1))
        self.activation = ACTIVATIONS[settings.activation]
        self.second = Dense(slot._replace(inputs=settings.hidden), settings, draw)

    def forward(self, A: Any, h: Factor, drop: Dropout | None = None) -> Tensor:
        return self.second(None, self.activation(super().forward(A, h)))

    def filter(self, A: Factor, h: Factor) -> Tensor:
        z = dot(h, self.W[0])
        return (1 + self.epsilon) * z + A @ z

    def factors(self, A: Any, x: Any) -> list[Any]:
        return [(1 + self.epsilon.item()) * x + A @ x]

    def steps(self, settings: Settings) -> list[str]:
        return ["sum", "MLP"]

    def after_sum(self) -> Layer:
        return self.second
