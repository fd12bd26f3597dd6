"""Models: ways to stack a rule's layers, and the table of them.

`forward` takes the rule's operator P, the features x (nodes, features) and the run's dropout,
and yields every stage in turn. The last is the class scores, (nodes, classes).
"""

from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise
from math import log, sqrt
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from gcnviz.nn.device import choose_device
from gcnviz.nn.layers import Dense, Layer
from gcnviz.nn.rules import RULES
from gcnviz.nn.settings import Settings
from gcnviz.nn.sparse import Dropout, Factor, dot

# Each overwrites its argument, a fresh product, which halves the memory that a layer touches.
ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": torch.relu_,
    "tanh": torch.tanh_,
    "elu": nn.functional.elu_,
    "linear": lambda h: h,
}

# The half-width of the uniform draw. With `identity`, square matrices start as I.
INITS: dict[str, Callable[[int, int], float]] = {
    "glorot": lambda inputs, outputs: sqrt(6 / (inputs + outputs)),
    "he": lambda inputs, outputs: sqrt(6 / inputs),
    "identity": lambda inputs, outputs: sqrt(6 / (inputs + outputs)),
    "uniform": lambda inputs, outputs: sqrt(1 / outputs),
}


class Shape(NamedTuple):
    nodes: int
    features: int
    classes: int


class Model(nn.Module):
    """What every model shares. A subclass gives `build`, `forward` and these facts:

    about, latex   what the screen says; in `latex`, LAYER stands for the rule's formula
    defaults       the settings that this model prefers to the general ones
    options        the settings that apply to this model but not to all
    any_rule       False if it needs a rule with one fixed operator
    head           whether a dense output layer follows the `depth` graph layers
    """

    about: ClassVar[str]
    latex: ClassVar[str]
    defaults: ClassVar[Mapping[str, Any]] = {}
    options: ClassVar[tuple[str, ...]] = ("hidden", "activation", "propagating")
    any_rule: ClassVar[bool] = True
    head: ClassVar[bool] = False

    def __init__(self, shape: Shape, settings: Settings) -> None:
        super().__init__()
        self.shape, self.settings = shape, settings
        self.device = choose_device(settings.device)
        self.activation = ACTIVATIONS[settings.activation]
        self.layers: list[Layer] = []
        self._generator = torch.Generator().manual_seed(settings.seed)
        self.build(shape, settings)
        self.to(self.device)

    def build(self, shape: Shape, settings: Settings) -> None:
        raise NotImplementedError

    @classmethod
    def counts_steps(cls) -> bool:
        """Whether the depth counts steps that spread class scores, with no weights at each."""
        return not cls.head and "propagating" not in cls.options

    @classmethod
    def response(cls, g: np.ndarray, settings: Settings) -> np.ndarray | None:
        """The gain of the propagation alone, given the operator's own; None if it has none."""
        return None

    def learned_response(self, g: np.ndarray) -> np.ndarray | None:
        """The gain that the present weights give, for a model that learns its filter."""
        return None

    def decay(self) -> list[tuple[list[Tensor], float]]:
        """The parameters under weight decay, in groups, with each group's rate."""
        every = self.settings.decay_on == "all"
        chosen = self.parameters() if every else (W for layer in self.layers[:1] for W in layer.W)
        return [(list(chosen), self.settings.weight_decay)]

    def add_layer(self, inputs: int, outputs: int, kind: type[Layer] = Dense) -> None:
        self.layers.append(kind(inputs, outputs, self.settings, self._draw, self.shape.nodes))
        self.add_module(f"layer{len(self.layers)}", self.layers[-1])

    def add_graph_layers(self, *widths: int) -> None:
        """The rule's layers. Those past the first `propagating` ignore the graph."""
        for number, ends in enumerate(pairwise(widths)):
            propagates = number < self.settings.propagating
            self.add_layer(*ends, RULES[self.settings.rule].layer if propagates else Dense)

    def _draw(self, inputs: int, outputs: int) -> Tensor:
        """Drawn on the CPU, so that a seed gives the same start on every device."""
        if self.settings.init == "identity" and inputs == outputs:
            return torch.eye(inputs, device=self.device)
        bound = INITS[self.settings.init](inputs, outputs)
        W = torch.empty(inputs, outputs).uniform_(-bound, bound, generator=self._generator)
        return W.to(self.device)


class GCN(Model):
    """Dropout acts on the first and last layers only, as in the paper's study of depth."""

    about = "Layers, one after another (Kipf and Welling 2017)."
    latex = r"H' = \sigma(LAYER)"
    options: ClassVar[tuple[str, ...]] = (*Model.options, "bottleneck")

    def build(self, shape: Shape, settings: Settings) -> None:
        widths = [settings.hidden] * (settings.depth - 1)
        if widths and settings.bottleneck:
            widths[-1] = 2
        self.add_graph_layers(shape.features, *widths, shape.classes)

    def forward(self, P: Factor, x: Factor, drop: Dropout) -> Iterator[Tensor]:
        *hidden, output = self.layers
        h = drop(x) if hidden else x
        for layer in hidden:
            h = self.step(h, layer(P, h), first=layer is hidden[0])
            yield h
        yield output(P, drop(h))

    def step(self, h: Any, z: Tensor, first: bool) -> Tensor:
        """From a hidden layer's input h and its product z to its output."""
        return self.activation(z)

    @classmethod
    def response(cls, g: np.ndarray, settings: Settings) -> np.ndarray | None:
        return g**settings.hops

    def learned_response(self, g: np.ndarray) -> np.ndarray | None:
        """The Frobenius norm of Π_l Σ_k f_k(λ) W_lk, the network without its activations."""
        gram = None  # Mᵀ M for the product M so far, at each λ: small, however wide the input.
        for layer in self.layers:
            f = layer.gains(g)
            W = np.stack([W.numpy(force=True) for W in layer.W]).astype(np.float64)
            if gram is None:
                pairs = np.einsum("kio,jip->kjop", W, W, optimize=True)
                gram = np.einsum("km,jm,kjop->mop", f, f, pairs, optimize=True)
            else:
                G = np.einsum("km,kio->mio", f, W)
                gram = G.mT @ gram @ G
            gram /= np.abs(gram).max() or 1
        assert gram is not None
        return np.sqrt(np.trace(gram, axis1=1, axis2=2).clip(0))


class DropEdge(GCN):
    """The trainer hands it an operator rebuilt from a new sample of the edges each epoch."""

    about = "Trains on a new random subset of the edges each epoch (Rong et al. 2020)."
    latex = r"H' = \sigma(LAYER),\ \text{edges resampled}"
    options = (*GCN.options, "edge_dropout")
    any_rule = False


class _Nonlinear(GCN):
    """A stack whose extra step cannot be told apart from its weights, so has no response."""

    options = Model.options

    @classmethod
    def response(cls, g: np.ndarray, settings: Settings) -> None:
        return None

    def learned_response(self, g: np.ndarray) -> None:
        return None


class Residual(_Nonlinear):
    about = "Adds each hidden layer's input to its output (Kipf and Welling 2017, appendix B)."
    latex = r"H' = \sigma(LAYER) + H"

    def step(self, h: Any, z: Tensor, first: bool) -> Tensor:
        return self.activation(z) if first else self.activation(z) + h


class PairNorm(_Nonlinear):
    about = "Centres and rescales every layer, so nodes stay apart (Zhao and Akoglu 2020)."
    latex = r"H' = \sigma(\operatorname{PairNorm}(LAYER))"

    def step(self, h: Any, z: Tensor, first: bool) -> Tensor:
        centred = z - z.mean(dim=0)
        return self.activation(centred / (centred.square().sum() / len(z) + 1e-12).sqrt())


class JKNet(Model):
    about = "Classifies from all layers side by side, shallow and deep (Xu et al. 2018)."
    latex = r"H' = \sigma(LAYER),\;\; Z = [H_1 \cdots H_L] W"
    head = True

    def build(self, shape: Shape, settings: Settings) -> None:
        self.add_graph_layers(shape.features, *[settings.hidden] * settings.depth)
        self.add_layer(settings.hidden * settings.depth, shape.classes)

    def forward(self, P: Factor, x: Factor, drop: Dropout) -> Iterator[Tensor]:
        *hidden, output = self.layers
        h, every = drop(x), []
        for layer in hidden:
            h = self.activation(layer(P, h))
            every.append(h)
            yield h
        yield output(None, drop(torch.cat(every, dim=1)))


class _Teleporting(Model):
    any_rule = False
    options: ClassVar[tuple[str, ...]] = ("hidden", "activation", "alpha")

    @classmethod
    def response(cls, g: np.ndarray, settings: Settings) -> np.ndarray | None:
        gain = np.ones_like(g)
        for _ in range(settings.depth):
            gain = (1 - settings.alpha) * g * gain + settings.alpha
        return gain


class GCNII(_Teleporting):
    about = "Mixes in the first layer, and keeps weights near the identity (Chen et al. 2020)."
    latex = r"H' = \sigma\big(((1{-}\alpha) P H + \alpha H_0)((1{-}\beta) I + \beta W)\big)"
    defaults: ClassVar = {"hidden": 32, "dropout": 0.6, "bias": True, "init": "uniform"}
    head = True
    CONVOLUTION_DECAY = 0.01

    def build(self, shape: Shape, settings: Settings) -> None:
        for ends in pairwise([shape.features, *[settings.hidden] * (settings.depth + 1)]):
            self.add_layer(*ends)
        self.add_layer(settings.hidden, shape.classes)
        for layer in self.layers[1:-1]:
            layer.bias = None

    def forward(self, P: Factor, x: Factor, drop: Dropout) -> Iterator[Tensor]:
        first, *hidden, output = self.layers
        h = h0 = self.activation(first(None, drop(x)))
        identity = torch.eye(self.settings.hidden, device=self.device)
        for number, layer in enumerate(hidden, start=1):
            mixed = torch.lerp(P @ drop(h), h0, self.settings.alpha)
            beta = log(0.5 / number + 1)
            h = self.activation(dot(mixed, torch.lerp(identity, layer.W[0], beta)))
            yield h
        yield output(None, drop(h))

    def decay(self) -> list[tuple[list[Tensor], float]]:
        first, *hidden, output = self.layers
        return [
            ([*first.parameters(), *output.parameters()], self.settings.weight_decay),
            ([layer.W[0] for layer in hidden], self.CONVOLUTION_DECAY),
        ]


class SGC(Model):
    """P^k (X W) equals (P^k X) W, and keeps the features sparse."""

    about = "No activations: one linear classifier on smoothed features (Wu et al. 2019)."
    latex = r"Z = P^{K} X W"
    defaults: ClassVar = {"learning_rate": 0.2, "dropout": 0.0, "weight_decay": 1e-5, "bias": True}
    options = ()
    any_rule = False

    def build(self, shape: Shape, settings: Settings) -> None:
        self.add_layer(shape.features, shape.classes)

    def forward(self, P: Factor, x: Factor, drop: Dropout) -> Iterator[Tensor]:
        (layer,) = self.layers
        z = layer.filter(None, drop(x))
        for _ in range(self.settings.depth - 1):
            z = P @ z
            yield z
        yield P @ z if layer.bias is None else P @ z + layer.bias

    @classmethod
    def response(cls, g: np.ndarray, settings: Settings) -> np.ndarray:
        return g**settings.depth


class APPNP(_Teleporting):
    about = (
        "Predicts with an MLP, then spreads it by personalised PageRank (Gasteiger et al. 2019)."
    )
    latex = r"Z' = (1{-}\alpha) P Z + \alpha Z_0,\;\; Z_0 = \operatorname{MLP}(X)"
    defaults: ClassVar = {"depth": 10, "hidden": 64, "bias": True}

    def build(self, shape: Shape, settings: Settings) -> None:
        self.add_layer(shape.features, settings.hidden)
        self.add_layer(settings.hidden, shape.classes)

    def predict(self, x: Factor, drop: Dropout) -> Tensor:
        first, second = self.layers
        return second(None, drop(self.activation(first(None, drop(x)))))

    def forward(self, P: Factor, x: Factor, drop: Dropout) -> Iterator[Tensor]:
        z = z0 = self.predict(x, drop)
        for _ in range(self.settings.depth):
            z = torch.lerp(P @ z, z0, self.settings.alpha)
            yield z


class GPR(APPNP):
    """γ starts as APPNP's coefficients."""

    about = "Learns how much each number of hops counts, even negatively (Chien et al. 2021)."
    latex = r"Z = \textstyle\sum_{k=0}^{K} \gamma_k P^k \operatorname{MLP}(X)"

    def build(self, shape: Shape, settings: Settings) -> None:
        super().build(shape, settings)
        gamma = (1 - settings.alpha) ** torch.arange(settings.depth + 1.0)
        gamma[:-1] *= settings.alpha
        self.gamma = nn.Parameter(gamma)

    def forward(self, P: Factor, x: Factor, drop: Dropout) -> Iterator[Tensor]:
        h = self.predict(x, drop)
        first, *rest = self.gamma
        z = first * h
        for gamma in rest:
            h = P @ h
            z = z + gamma * h
            yield z

    @classmethod
    def response(cls, g: np.ndarray, settings: Settings) -> None:
        return None

    def learned_response(self, g: np.ndarray) -> np.ndarray:
        return np.polynomial.polynomial.polyval(g, self.gamma.numpy(force=True).astype(float))


class LabelPropagation(Model):
    """Its input is the training labels, one-hot, and it has no weights."""

    about = "No features or weights: labels spread, and the known ones are held (Zhu et al. 2003)."
    latex = r"Y' = P Y,\;\; Y'_{\text{known}} = Y_{\text{known}}"
    defaults: ClassVar = {"depth": 32}
    options = ()
    any_rule = False

    def build(self, shape: Shape, settings: Settings) -> None:
        self.register_buffer("eye", torch.eye(shape.classes))

    def forward(self, P: Factor, labels: Factor, drop: Dropout) -> Iterator[Tensor]:
        y = known = labels @ self.get_buffer("eye")
        held = known.any(dim=1, keepdim=True)
        for _ in range(self.settings.depth):
            y = torch.where(held, known, P @ y)
            yield y


MODELS: dict[str, type[Model]] = {
    "gcn": GCN,
    "residual": Residual,
    "pairnorm": PairNorm,
    "dropedge": DropEdge,
    "jknet": JKNet,
    "gcnii": GCNII,
    "sgc": SGC,
    "appnp": APPNP,
    "gpr": GPR,
    "label-propagation": LabelPropagation,
}
