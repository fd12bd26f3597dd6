"""Running a user's module so that it leaves no mark, on the process or on itself."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy

import numpy as np
import torch
from torch import nn

_generators = threading.RLock()


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Lend out the global generators, started from `seed`, and then put their states back.

    `F.dropout` and torch's initialisers take no generator, so threads take turns with the one.
    """
    gpus = [device] if device.type in ("cuda", "mps") else []
    with _generators, torch.random.fork_rng(gpus, device_type=device.type if gpus else "cuda"):
        pythons, numpys = random.getstate(), np.random.get_state()
        torch.default_generator.manual_seed(seed)
        if device.type == "cuda":
            with torch.cuda.device(device):
                torch.cuda.manual_seed(seed)
        elif device.type == "mps":
            torch.mps.manual_seed(seed)
        random.seed(seed)
        np.random.seed(seed)
        try:
            yield
        finally:
            random.setstate(pythons)
            np.random.set_state(numpys)


@contextmanager
def untouched(model: nn.Module) -> Iterator[None]:
    """Whatever happens to the model inside is undone: to its mode, hooks, caches and tensors.

    Each of its modules works on a copy of its attributes, so the originals are never written to.
    `deepcopy` would not do, since it refuses a model that has kept one of its activations.
    """
    originals = {module: vars(module) for module in model.modules()}
    tensors = {
        id(parameter): nn.Parameter(parameter.detach().clone(), parameter.is_floating_point())
        for parameter in model.parameters()
    } | {id(buffer): buffer.detach().clone() for buffer in model.buffers()}
    try:
        for module, attributes in originals.items():
            module.__dict__ = {
                name: copy(value) if isinstance(value, dict | list | set) else value
                for name, value in attributes.items()
            }
            for table in (module._parameters, module._buffers):
                table.update({name: tensors.get(id(each)) for name, each in table.items()})  # type: ignore[misc]
        yield
    finally:
        for module, attributes in originals.items():
            module.__dict__ = attributes
