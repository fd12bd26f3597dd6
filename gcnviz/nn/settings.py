"""What the network and its training need to know, with every default filled in."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    """The defaults are Kipf and Welling's, except that training runs to the end.

    A link omits defaults, so a released default never changes.
    """

    rule: str = "renormalized"
    model: str = "gcn"
    depth: int = 2
    propagating: int = 64
    self_loop: float = 1.0
    order: int = 2
    alpha: float = 0.1
    edge_dropout: float = 0.3
    hidden: int = 16
    bottleneck: bool = False
    learning_rate: float = 0.01
    dropout: float = 0.5
    weight_decay: float = 5e-4
    decay_on: str = "first"
    epochs: int = 200
    stopping: str = "off"
    patience: int = 10
    metric: str = "accuracy"
    bias: bool = False
    init: str = "glorot"
    activation: str = "relu"
    normalize: bool = True
    seed: int = 0
    device: str = "auto"

    @property
    def hops(self) -> int:
        """How many of the layers use the graph."""
        return min(self.depth, self.propagating)
