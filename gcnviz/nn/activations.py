"""The functions σ between layers."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from gcnviz.choice import TitledFunction

# Each overwrites its argument, a fresh product, which halves the memory that a layer touches.
ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": TitledFunction("ReLU", "Sets negative values to 0.", torch.relu_),
    "tanh": TitledFunction("Tanh", "Squeezes every value to between −1 and 1.", torch.tanh_),
    "elu": TitledFunction("ELU", "Bends negative values smoothly towards −1.", nn.functional.elu_),
    "linear": TitledFunction("Linear", "No activation: every value stays as it is.", lambda h: h),
}
