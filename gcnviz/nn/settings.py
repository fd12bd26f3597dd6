"""What the network and its training need to know, with every default filled in."""

from types import SimpleNamespace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gcnviz.nn.model import Model
    from gcnviz.nn.rules import Rule

MAX_DEPTH = 64


class Settings(SimpleNamespace):
    """The value in force of each setting, as an attribute. `Experiment.settings` makes one.

    The settings are declared in experiment/settings.py. `rule` and `model` are names, and
    `propagation` and `architecture` are the Rule and the Model class that they stand for.
    `has_word_weights` says that the graph's features are known to be bags of words, such as TF-IDF.
    """

    propagation: "Rule"
    architecture: "type[Model]"
    has_word_weights: bool

    @property
    def hops(self) -> int:
        """How many of the layers use the graph."""
        return min(self.depth, self.propagating)
