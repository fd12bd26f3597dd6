"""Models that stack the rule's layers, with the parts that the settings choose around each."""

from collections.abc import Iterator
from itertools import compress
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor

from gcnviz.nn.fast.dropout import Dropout
from gcnviz.nn.fast.products import Factor
from gcnviz.nn.layers import Layer
from gcnviz.nn.model import Block, Model, Shape
from gcnviz.nn.outline import Outline, Stage
from gcnviz.nn.parts import NORMS, SKIPS
from gcnviz.nn.settings import Settings

PARTS = ("norm", "skip", "root", "dense_ends", "dropout_on")


class Stack(Model):
    """Hidden layers H' = σ(norm(layer(H))) + skip, and then an output layer.

    With `dense_ends`, the first layer and the output layer are dense, and every graph layer is
    a hidden one. Dropout acts on the inputs of the first graph layer and the output layer, as in
    Kipf and Welling's study of depth, or with `dropout_on` on those between them too. So dense ends
    read the features whole, as in Luo et al. (2024).
    """

    options: ClassVar[tuple[str, ...]] = (*Model.options, *PARTS)
    reads_every_layer: ClassVar[bool] = False

    def forward(self, P: Any, x: Factor, drop: Dropout) -> Iterator[Tensor]:
        inner = drop if self.settings.dropout_on == "all" else Dropout()
        h: Any = x
        first: Any = None
        kept: list[Tensor] = []
        if self.settings.dense_ends:
            h = first = self.activation(self.layers[0](None, x))
        for number, (layer, norm, skip) in enumerate(self.blocks):
            z = self.activation(norm(layer(P, inner(h) if number else drop(h), inner)))
            h = z + skip.source(h, first) if skip.source else z
            first = h if first is None else first
            kept = [*kept, h] if self.reads_every_layer else []
            yield h
        yield self.layers[-1](P, drop(torch.cat(kept, dim=1) if kept else h), inner)

    def build(self, shape: Shape, settings: Settings) -> None:
        widths, inputs = self.hidden_widths(settings), shape.features
        if settings.dense_ends:
            self.add_layer(inputs, inputs := self.width(settings))
        wide, fitting = len(widths) - settings.bottleneck, self._fits(settings)
        if len(widths) < settings.depth:
            self.add_graph_layers(inputs, *widths, shape.classes, wide=wide)
        else:
            self.add_graph_layers(inputs, *widths, wide=wide)
            self.add_layer(sum(widths) if self.reads_every_layer else widths[-1], shape.classes)
        for layer, width, fits in zip(self.graph_layers, widths, fitting, strict=False):
            norm = NORMS[settings.norm](width)
            self.blocks.append(Block(layer, norm, SKIPS[settings.skip if fits else "none"]))
            self.add_module(f"norm{len(self.blocks)}", norm)

    def outline(self) -> Outline:
        def steps(layer: Layer) -> list[str]:
            return layer.steps(self.settings) + ["+ root"] * (layer.root is not None)

        first, stages = int(not self.settings.dense_ends), []
        for before, (layer, norm, skip) in enumerate(self.blocks):
            named = [norm.title or self.settings.norm] * (self.settings.norm != "none")
            sources = sorted({*compress((before, first), skip.uses())})
            stages.append(Stage([*steps(layer), *named, *self.activation_step], sources))
        joined = range(1, len(stages)) if self.reads_every_layer else ()
        stages.append(Stage(["join"] * bool(joined) + steps(self.layers[-1]), joined))
        if not self.settings.dense_ends:
            return Outline(stages)
        return Outline(stages, ["weights", *self.activation_step], self.width(self.settings))

    @classmethod
    def hidden_widths(cls, settings: Settings) -> list[int]:
        widths = [cls.width(settings)] * (cls.stages(settings) - 1)
        return [*widths[:-1], 2] if widths and settings.bottleneck else widths

    @classmethod
    def _fits(cls, settings: Settings) -> list[bool]:
        """Whether a skip fits each hidden graph layer: it follows a hidden layer as wide as it."""
        return [
            (number > 0 or settings.dense_ends) and width == cls.width(settings)
            for number, width in enumerate(cls.hidden_widths(settings))
        ]

    @classmethod
    def idle_parts(cls, settings: Settings) -> tuple[str, ...]:
        fits = cls._fits(settings)
        return () if any(fits) else ("skip",) if fits else ("norm", "skip")


class GCN(Stack):
    title = "GCN-style stack"
    summary = "Layers of the chosen type, one after another."
    about = "Layers, one after another (Kipf and Welling 2017)."
    latex = "H' = BLOCK"
    options: ClassVar[tuple[str, ...]] = (*Stack.options, "bottleneck")

    @classmethod
    def is_plain(cls, settings: Settings) -> bool:
        return not cls.parts_in_force(settings)

    @classmethod
    def response(cls, g: np.ndarray, settings: Settings) -> np.ndarray | None:
        """`forward` for one frequency, with every weight matrix I and no activation.

        What a norm or a root does to a frequency depends on what has been learned.
        """
        if settings.root or "norm" in cls.parts_in_force(settings):
            return None
        if cls.is_plain(settings):
            return g**settings.hops
        P, fitting = torch.tensor(g), [*cls._fits(settings), False]  # The output has no skip.
        h = torch.ones_like(P)
        first: Any = h if settings.dense_ends else None
        for number in range(settings.depth):
            z = P * h if number < settings.hops else h
            skip = SKIPS[settings.skip if fitting[number] else "none"]
            h = z + skip.source(h, first) if skip.source else z
            first = h if first is None else first
        return h.numpy()

    def learned_response(self, g: np.ndarray) -> np.ndarray | None:
        """The Frobenius norm of Π_l Σ_k f_k(λ) W_lk, the network without its activations."""
        if not self.is_plain(self.settings):
            return None
        gram = None  # Mᵀ M for the product M so far, at each λ: small, however wide the input.
        for layer in self.layers:
            f = layer.gains(g)
            W = np.stack([W.numpy(force=True) for W in layer.matrices]).astype(np.float64)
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
    title = "DropEdge"
    summary = "Leaves out different random edges in each epoch."
    about = "Trains on a new random subset of the edges each epoch (Rong et al. 2020)."
    latex = r"H' = BLOCK,\;\; \text{edges resampled}"
    options = (*GCN.options, "edge_dropout")
    any_rule = False
    samples_edges = True


class JKNet(Stack):
    title = "All layers (JKNet)"
    summary = "Classifies from every layer's output at once."
    about = "Classifies from all layers side by side, shallow and deep (Xu et al. 2018)."
    latex = r"H' = BLOCK,\;\; Y = [H_1 \cdots H_L] W"
    head = reads_every_layer = True
