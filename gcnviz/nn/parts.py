"""The parts around a graph layer. A hidden layer is: propagate, normalise, activate, skip.

Every norm maps Z (nodes, width) to the same shape.
"""

from collections.abc import Callable
from typing import ClassVar, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import batch_norm, layer_norm

EPSILON = 1e-5
"""What a norm adds to a variance."""


class Standardising(NamedTuple):
    """What a norm does to one node's row: scale × (z − mean) / deviation + shift.

    `mean` and `deviation` are rows, or single numbers. `about` says what they are taken over.
    """

    mean: Tensor
    deviation: Tensor
    about: str
    scale: Tensor | None = None
    shift: Tensor | None = None


class Norm(nn.Module):
    """No norm. One that `joins_nodes` makes each row depend on all the others."""

    title: ClassVar[str] = ""
    about: ClassVar[str] = "The layer's values are not rescaled."
    joins_nodes: ClassVar[bool] = False

    def __init__(self, width: int) -> None:
        super().__init__()

    def forward(self, z: Tensor) -> Tensor:
        return z

    def standardising(self, z: Tensor, node: int) -> Standardising | None:
        """`forward` taken apart for the inspector, if it has that form."""
        return None


class _Rescaled(Norm):
    """A norm that ends with a learned scale γ and shift β for each unit."""

    def __init__(self, width: int) -> None:
        super().__init__(width)
        self.gamma, self.beta = nn.Parameter(torch.ones(width)), nn.Parameter(torch.zeros(width))

    def _over(self, values: Tensor, which: str) -> Standardising:
        deviation = (values.var(dim=0, correction=0) + EPSILON).sqrt()
        about = f"The mean is over {which}. The deviation is √(their variance + {EPSILON:.5f})."
        return Standardising(values.mean(dim=0), deviation, about, self.gamma, self.beta)


class BatchNorm(_Rescaled):
    """γ (z − mean) / √(variance + ε) + β, over all the nodes (Ioffe and Szegedy 2015).

    The batch is always the whole graph, so there are no running statistics to keep.
    """

    title = "BatchNorm"
    about = "Gives each unit mean 0 and variance 1 over all nodes, then a learned scale and shift."
    joins_nodes = True

    def forward(self, z: Tensor) -> Tensor:
        return batch_norm(z, None, None, self.gamma, self.beta, training=True, eps=EPSILON)

    def standardising(self, z: Tensor, node: int) -> Standardising:
        return self._over(z, "all nodes, for each unit")


class LayerNorm(_Rescaled):
    """γ (z − mean) / √(variance + ε) + β, over one node's units (Ba et al. 2016)."""

    title = "LayerNorm"
    about = "Gives each node mean 0 and variance 1 over its units, then a learned scale and shift."

    def forward(self, z: Tensor) -> Tensor:
        return layer_norm(z, z.shape[1:], self.gamma, self.beta, EPSILON)

    def standardising(self, z: Tensor, node: int) -> Standardising:
        return self._over(z[node], "all of this node's units")


class PairNorm(Norm):
    """(z − the mean row) / the root mean square length of those rows (Zhao and Akoglu 2020)."""

    title = "PairNorm"
    about = "Subtracts the mean embedding, and rescales all to a mean squared length of 1."
    joins_nodes = True

    def forward(self, z: Tensor) -> Tensor:
        centred = z - z.mean(dim=0)
        return centred / (centred.square().sum() / len(z) + 1e-12).sqrt()

    def standardising(self, z: Tensor, node: int) -> Standardising:
        return Standardising(
            z.mean(dim=0),
            (z.var(dim=0, correction=0).sum() + 1e-12).sqrt(),
            "The mean is over all nodes, for each unit. "
            "The deviation is the root mean square length of the centred embeddings.",
        )


NORMS: dict[str, type[Norm]] = {
    "none": Norm,
    "batch": BatchNorm,
    "layer": LayerNorm,
    "pair": PairNorm,
}


class Skip(NamedTuple):
    """`source` picks what is added, from this layer's input and the first layer's output."""

    title: str
    about: str
    latex: str = ""
    source: Callable[[Tensor, Tensor], Tensor] | None = None

    def uses(self) -> list[bool]:
        """Whether `source` takes from the layer's input, and whether from the first layer."""
        if self.source is None:
            return [False, False]
        return (self.source(*torch.eye(2)[:, None]) != 0).ravel().tolist()


SKIPS: dict[str, Skip] = {
    "none": Skip("", "Each layer's output replaces its input."),
    "residual": Skip(
        "Residual skip",
        "Adds each hidden layer's input to its output (He et al. 2016).",
        "H",
        lambda previous, first: previous,
    ),
    "initial": Skip(
        "Initial skip",
        "Adds the first layer's output to that of every later hidden layer.",
        r"H_\text{first}",
        lambda previous, first: first,
    ),
}

PART_WORDS: dict[tuple[str, str | bool], str] = {
    **{("norm", name): norm.title for name, norm in NORMS.items() if norm.title},
    **{("skip", name): skip.title.lower() for name, skip in SKIPS.items() if skip.title},
    ("root", True): "root weights",
    ("dense_ends", True): "dense ends",
    ("dropout_on", "all"): "dropout on all layers",
    ("center", True): "centred features",
}
"""What each part that a network can be given is called, by its setting and value."""
