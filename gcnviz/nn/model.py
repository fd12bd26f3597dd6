"""What every model shares, and the facts that it declares about itself.

`forward` takes the rule's operator P, the features x (nodes, features) and the run's dropout,
and yields every stage in turn. The last is the class scores, (nodes, classes).
"""

from collections import deque
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from itertools import pairwise
from math import sqrt
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from gcnviz.choice import TitledFunction
from gcnviz.nn.activations import ACTIVATIONS
from gcnviz.nn.device import choose_device
from gcnviz.nn.fast.dropout import Dropout
from gcnviz.nn.fast.products import Factor
from gcnviz.nn.layers import Dense, Layer, Slot
from gcnviz.nn.outline import Outline, Stage
from gcnviz.nn.parts import Norm, Skip
from gcnviz.nn.rules import Rule
from gcnviz.nn.settings import Settings
from gcnviz.nn.step_sums import Step, Sum


def glorot(inputs: int, outputs: int) -> float:
    return sqrt(6 / (inputs + outputs))


# The half-width of the uniform draw, given a layer's inputs and outputs.
INITS: dict[str, Callable[[int, int], float]] = {
    "glorot": TitledFunction(
        "Glorot", "Random, scaled by a layer's inputs and outputs, as in the GCN paper.", glorot
    ),
    "he": TitledFunction(
        "He",
        "Random, scaled by the inputs to make up for what ReLU removes.",
        lambda inputs, _: sqrt(6 / inputs),
    ),
    "identity": TitledFunction(
        "Identity", "Square matrices start as the identity, and the others as in Glorot.", glorot
    ),
    "uniform": TitledFunction(
        "Uniform", "Random within ±1/√outputs, as in pygcn.", lambda _, outputs: sqrt(1 / outputs)
    ),
}


class Shape(NamedTuple):
    nodes: int
    features: int
    classes: int


class Block(NamedTuple):
    """A hidden graph layer with the parts around it."""

    layer: Layer
    norm: Norm
    skip: Skip


class Model(nn.Module):
    """A subclass gives `build`, `forward` and these facts. Other code asks for them, and never
    for a model's name or class.

    about, latex    what the screen says. In `latex`, LAYER stands for the rule's formula, and
                    BLOCK for that with its norm, activation and skip.
    title, summary  its entry in a menu. Without them, the menu shows its name and `about`.
    defaults        the settings that this model prefers to the general ones
    options         those that it reads, of the settings that apply only where they are listed
    any_rule        False if it multiplies by the rule's operator itself, so needs a fixed one
    head            whether a dense output layer always follows the `depth` graph layers
    counts_steps    the depth counts steps that spread class scores, with no weights at each
    trains          False if it has no weights, and its input is the training labels
    learns_filter   it can learn any response, whatever the rule
    samples_edges   it trains on an operator that is rebuilt from a sample of the edges
    own_rule        the rule that it uses, whichever is chosen
    is_opaque       it is a user's torch module, which no setting reaches into: see tracing/
    """

    title: ClassVar[str] = ""
    summary: ClassVar[str] = ""
    about: ClassVar[str]
    latex: ClassVar[str]
    defaults: ClassVar[Mapping[str, Any]] = {}
    options: ClassVar[tuple[str, ...]] = ("hidden", "activation", "propagating")
    any_rule: ClassVar[bool] = True
    head: ClassVar[bool] = False
    counts_steps: ClassVar[bool] = False
    trains: ClassVar[bool] = True
    learns_filter: ClassVar[bool] = False
    samples_edges: ClassVar[bool] = False
    own_rule: ClassVar[Rule | None] = None
    is_opaque: ClassVar[bool] = False
    remark = ""
    """What its user should know of how it was run."""
    weighted_steps = 0
    """For an opaque model, how many of its operations take a parameter."""

    def __init_subclass__(cls) -> None:
        """A subclass is another model, so it does not inherit its parent's entry in a menu."""
        super().__init_subclass__()
        cls.title, cls.summary = vars(cls).get("title", ""), vars(cls).get("summary", "")

    def __init__(self, shape: Shape, settings: Settings) -> None:
        super().__init__()
        self.shape, self.settings = shape, settings
        self.device = choose_device(settings.device)
        self.activation = ACTIVATIONS[settings.activation]
        self.layers: list[Layer] = []
        self.graph_layers: list[Layer] = []
        self.blocks: list[Block] = []
        self._generator = torch.Generator().manual_seed(settings.seed)
        self.build(shape, settings)
        self.to(self.device)
        self._learned = list(self.parameters())

    def build(self, shape: Shape, settings: Settings) -> None:
        raise NotImplementedError

    def prepare(self, P: Any, x: Any) -> None:
        """Whatever needs a first look at the graph."""

    def scores(self, P: Any, x: Any, drop: Dropout) -> Tensor:
        """The last stage."""
        return deque(self(P, x, drop), maxlen=1)[0]

    @torch.no_grad()
    def snapshot(self) -> Any:
        """A copy of all that it has learned. Here that is the parameters, as one vector."""
        return torch.cat([parameter.ravel() for parameter in self._learned] or [torch.empty(0)])

    @torch.no_grad()
    def restore(self, snapshot: Any) -> None:
        parts = snapshot.split([parameter.numel() for parameter in self._learned])
        for parameter, part in zip(self._learned, parts, strict=True):
            parameter.copy_(part.view_as(parameter))

    def named_weights(self) -> dict[str, Tensor]:
        """A copy of its `state_dict`."""
        return {name: tensor.clone() for name, tensor in self.state_dict().items()}

    def explaining_errors(self) -> AbstractContextManager:
        """The context for its training step, in which a user's code has its errors explained."""
        return nullcontext()

    def statistics_as_in_training(self) -> AbstractContextManager:
        """The context in which a norm ignores its running statistics, if it keeps any."""
        return nullcontext()

    @classmethod
    def takes(cls, rule: Rule) -> bool:
        if cls.samples_edges and not rule.renormalises:
            return False
        return cls.any_rule or rule.layer.one_operator

    @classmethod
    def stages(cls, settings: Settings) -> int:
        """How many stages `forward` yields, or for an opaque model the most that can be chosen."""
        return settings.depth + (cls.head or settings.dense_ends)

    @property
    def stage_count(self) -> int:
        return self.stages(self.settings)

    @classmethod
    def costed_width(cls, shape: Shape, settings: Settings) -> int:
        """The first layer's units, for an estimate of what a run costs."""
        return cls.width(settings) if "hidden" in cls.options else shape.classes

    @staticmethod
    def width(settings: Settings) -> int:
        """The units of a hidden layer."""
        return settings.hidden * settings.propagation.layer.heads(settings)

    @classmethod
    def idle_parts(cls, settings: Settings) -> tuple[str, ...]:
        """Which of "norm" and "skip" the network has no layer for."""
        return "norm", "skip"

    @classmethod
    def parts_in_force(cls, settings: Settings) -> dict[str, str]:
        """The chosen norm and skip, by setting, without one that no layer can have."""
        idle = cls.idle_parts(settings)
        chosen = {"norm": settings.norm, "skip": settings.skip}
        return {part: name for part, name in chosen.items() if name != "none" and part not in idle}

    @classmethod
    def is_plain(cls, settings: Settings) -> bool:
        """Whether it is layers one after another, with only activations between them."""
        return False

    @classmethod
    def response(cls, g: np.ndarray, settings: Settings) -> np.ndarray | None:
        """The gain of the propagation alone, given the operator's own; None if it has none."""
        return None

    def learned_response(self, g: np.ndarray) -> np.ndarray | None:
        """The gain that the present weights give, for a model that learns its filter."""
        return None

    def step_sums(self, x: Factor, step: Step) -> list[Sum]:
        """For a model that multiplies by P itself, the sums that lead from there to a node's row.

        The inspector prints them, if they give the row that `forward` gave.
        """
        return []

    def outline(self) -> Outline:
        """Its parts, for the diagram. Without them, that shows only what it measures."""
        return Outline([Stage(())] * self.stage_count)

    @property
    def activation_step(self) -> list[str]:
        """The activation's name, unless it does nothing."""
        name = self.settings.activation
        return [] if name == "linear" else [getattr(self.activation, "title", name)]

    def hops(self) -> int:
        """How far it reaches along the edges."""
        if not self.graph_layers:
            return self.settings.depth
        return sum(layer.hops(self.settings) for layer in self.graph_layers)

    def decay(self) -> list[tuple[list[Tensor], float]]:
        """The parameters under weight decay, in groups, with each group's rate."""
        first = (W for layer in self.layers[:1] for W in layer.matrices)
        chosen = self.parameters() if self.settings.decay_on == "all" else first
        return [(list(chosen), self.settings.weight_decay)]

    def add_layer(
        self, inputs: int, outputs: int, kind: type[Layer] = Dense, wide: bool = False
    ) -> Layer:
        layer = kind(Slot(inputs, outputs, self.shape.nodes, wide), self.settings, self._draw)
        self.layers.append(layer)
        self.add_module(f"layer{len(self.layers)}", layer)
        return layer

    def add_graph_layers(self, *widths: int, wide: int = 0) -> None:
        """The rule's layers, of which the first `wide` have the full hidden width.

        Those past the first `propagating` ignore the graph.
        """
        for number, ends in enumerate(pairwise(widths)):
            propagates = number < self.settings.propagating
            kind = self.settings.propagation.layer if propagates else Dense
            self.graph_layers.append(self.add_layer(*ends, kind, number < wide))

    def _draw(self, inputs: int, outputs: int) -> Tensor:
        """Drawn on the CPU, so that a seed gives the same start on every device."""
        if self.settings.init == "identity" and inputs == outputs:
            return torch.eye(inputs, device=self.device)
        bound = INITS[self.settings.init](inputs, outputs)
        W = torch.empty(inputs, outputs).uniform_(-bound, bound, generator=self._generator)
        return W.to(self.device)
