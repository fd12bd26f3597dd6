"""Models that multiply by the rule's operator P themselves, once for each unit of depth."""

from collections.abc import Iterator
from itertools import pairwise
from math import log
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from gcnviz.nn.fast.dropout import Dropout
from gcnviz.nn.fast.products import Factor, dot
from gcnviz.nn.model import Model, Shape
from gcnviz.nn.outline import Outline, Stage
from gcnviz.nn.settings import Settings
from gcnviz.nn.step_sums import Step, Sum, Term


class _Teleporting(Model):
    any_rule = False
    options: ClassVar[tuple[str, ...]] = ("hidden", "activation", "alpha")

    @classmethod
    def response(cls, g: np.ndarray, settings: Settings) -> np.ndarray | None:
        gain = np.ones_like(g)
        for _ in range(settings.depth):
            gain = (1 - settings.alpha) * g * gain + settings.alpha
        return gain

    def teleport(self, mix: Tensor, name: str, start: Tensor, meaning: str) -> Sum:
        alpha = self.settings.alpha
        return Sum(
            f"mix in {name}",
            f"(1 − α) × mix + α × {name}, where {name} is {meaning}.",
            [Term("mix", mix, 1 - alpha), Term(name, start, alpha)],
        )


class GCNII(_Teleporting):
    title = "Deep GCN (GCNII)"
    summary = "Mixes the first layer back into every later one."
    about = "Mixes in the first layer, and keeps weights near the identity (Chen et al. 2020)."
    latex = r"M = (1{-}\alpha) P H + \alpha H_0,\;\; H' = \sigma((1{-}\beta) M + \beta M W)"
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
            beta = self.beta(number)
            h = self.activation(dot(mixed, torch.lerp(identity, layer.W[0], beta)))
            yield h
        yield output(None, drop(h))

    @staticmethod
    def beta(number: int) -> float:
        """β = log(0.5 / layer + 1), so deeper layers stay nearer to the identity."""
        return log(0.5 / number + 1)

    def step_sums(self, x: Factor, step: Step) -> list[Sum]:
        h0 = self.activation(self.layers[0](None, x))[step.node]
        s = self.teleport(step.mix, "H₀", h0, "its embedding after the first, dense layer")
        beta, W = self.beta(step.number), self.layers[step.number].W[0]
        z = Sum(
            "stay near the identity",
            f"(1 − β) × s + β × sW, where β = ln(0.5 / {step.number} + 1).",
            [Term("s", s.value, 1 - beta), Term("s", s.value, beta, W)],
            "z",
            activated=True,
        )
        return [s._replace(name="s"), z]

    def outline(self) -> Outline:
        dense = ["weights", *self.activation_step]
        hidden = [Stage(["mix", *dense], [0])] * self.settings.depth
        return Outline([*hidden, Stage(["weights"])], dense, self.settings.hidden)

    def decay(self) -> list[tuple[list[Tensor], float]]:
        first, *hidden, output = self.layers
        return [
            ([*first.parameters(), *output.parameters()], self.settings.weight_decay),
            ([layer.W[0] for layer in hidden], self.CONVOLUTION_DECAY),
        ]


class SGC(Model):
    """P^k (X W) equals (P^k X) W, and keeps the features sparse."""

    title = "Linear (SGC)"
    summary = "Smooths the features, then applies one linear classifier."
    about = "No activations: one linear classifier on smoothed features (Wu et al. 2019)."
    latex = r"Z = P^{K} X W"
    defaults: ClassVar = {"learning_rate": 0.2, "dropout": 0.0, "weight_decay": 1e-5, "bias": True}
    counts_steps = True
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

    def step_sums(self, x: Factor, step: Step) -> list[Sum]:
        bias, mix = self.layers[0].bias, Term("mix", step.mix)
        about = "The weights were used once, before step 1, whose input is X W."
        if bias is None or step.number < self.settings.depth:
            return [Sum("keep the mix as it is", about, [mix])]
        return [Sum("add the bias", about, [mix, Term("the bias", bias)])]

    def outline(self) -> Outline:
        return Outline([Stage(["mix"])] * self.settings.depth, ["weights"], self.shape.classes)

    @classmethod
    def response(cls, g: np.ndarray, settings: Settings) -> np.ndarray:
        return g**settings.depth


class APPNP(_Teleporting):
    title = "PageRank (APPNP)"
    summary = "Predicts from features, then spreads the predictions."
    about = (
        "Predicts with an MLP, then spreads it by personalised PageRank (Gasteiger et al. 2019)."
    )
    latex = r"Z' = (1{-}\alpha) P Z + \alpha Z_0,\;\; Z_0 = \operatorname{MLP}(X)"
    defaults: ClassVar = {"depth": 10, "hidden": 64, "bias": True}
    counts_steps = True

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

    def step_sums(self, x: Factor, step: Step) -> list[Sum]:
        z0 = self.predict(x, Dropout())[step.node]
        return [self.teleport(step.mix, "Z₀", z0, "what the MLP makes of its own features")]

    def outline(self) -> Outline:
        return Outline([Stage(["mix"], [0])] * self.settings.depth, ["MLP"], self.shape.classes)


class GPR(APPNP):
    """γ starts as APPNP's coefficients."""

    title = "Learned hops (GPR)"
    summary = "Learns how much each number of hops counts."
    about = "Learns how much each number of hops counts, even negatively (Chien et al. 2021)."
    latex = r"Z = \textstyle\sum_{k=0}^{K} \gamma_k P^k \operatorname{MLP}(X)"
    learns_filter = True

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

    def step_sums(self, x: Factor, step: Step) -> list[Sum]:
        if step.before is None:
            so_far = Term("Z₀", self.predict(x, Dropout())[step.node], float(self.gamma[0]))
            about = "γ₀ × Z₀ + γ₁ × mix, where Z₀ is what the MLP makes of its own features."
        else:
            so_far = Term("the sum so far", step.before)
            about = "The sum so far + γ × mix. Each step mixes the last step's mixes, not its sums."
        hop = Term("mix", step.mix, float(self.gamma[step.number]))
        return [Sum(f"add hop {step.number}, times its learned γ", about, [so_far, hop])]

    def outline(self) -> Outline:
        """Each stage is the sum so far, to which it adds the next hop."""
        stages = [Stage(["mix", "× γ"], [before]) for before in range(self.settings.depth)]
        return Outline(stages, ["MLP"], self.shape.classes)

    @classmethod
    def response(cls, g: np.ndarray, settings: Settings) -> None:
        return None

    def learned_response(self, g: np.ndarray) -> np.ndarray:
        return np.polynomial.polynomial.polyval(g, self.gamma.numpy(force=True).astype(float))


class LabelPropagation(Model):
    """Its input is the training labels, one-hot, and it has no weights."""

    title = "Label propagation"
    summary = "Spreads the known labels, with no features or weights."
    about = "Spreads the known labels along the edges, and keeps them fixed (Zhu et al. 2003)."
    latex = r"Y' = P Y,\;\; Y'_{\text{known}} = Y_{\text{known}}"
    defaults: ClassVar = {"depth": 32}
    counts_steps = True
    trains = False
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

    def step_sums(self, x: Factor, step: Step) -> list[Sum]:
        known = (x @ self.get_buffer("eye"))[step.node]
        if known.any():
            terms = [Term("mix", step.mix, 0), Term("its label", known)]
            return [Sum("hold its label", "A training node ignores the mix.", terms)]
        about = "It is not a training node, so it has no label to hold."
        return [Sum("keep the mix as it is", about, [Term("mix", step.mix)])]

    def outline(self) -> Outline:
        return Outline([Stage(["mix", "hold labels"])] * self.settings.depth)
