"""What the network and its training need to know, with every default filled in."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from gcnviz.graph import Graph

if TYPE_CHECKING:
    from gcnviz.nn.model import Model
    from gcnviz.nn.rules import Rule

MAX_DEPTH = 64


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The settings that reach a network. Their meanings and defaults are in experiment/settings.py.

    `propagation` and `architecture` are what the names `rule` and `model` stand for.
    `has_word_weights` says that the graph's features are known to be bags of words, such as TF-IDF,
    and `is_built_in` that their units were chosen for training.
    """

    propagation: "Rule"
    architecture: "type[Model]"
    has_word_weights: bool
    is_built_in: bool

    depth: int
    rule: str
    norm: str
    skip: str
    model: str
    left_power: float
    right_power: float
    heads: int
    self_loop: float
    order: int
    alpha: float
    edge_dropout: float
    propagating: int
    root: bool
    dense_ends: bool
    dropout_on: str
    center: bool
    hidden: int
    bottleneck: bool
    learning_rate: float
    dropout: float
    weight_decay: float
    decay_on: str
    epochs: int
    stopping: str
    patience: int
    metric: str
    init: str
    activation: str
    bias: bool
    normalize: bool
    seed: int
    device: str

    @property
    def hops(self) -> int:
        """How many of the layers use the graph."""
        return min(self.depth, self.propagating)

    def scaling(self, graph: Graph) -> str:
        """Whether the features' "rows" are scaled to sum to 1, their "columns" are standardised, or
        neither. The numbers alone cannot tell word weights, so the graph's source has to."""
        if not self.normalize:
            return ""
        if self.has_word_weights:
            return "rows"
        return "" if self.is_built_in and graph.scaling == "columns" else graph.scaling
