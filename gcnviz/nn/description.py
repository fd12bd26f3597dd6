"""Whether a network's code still does what the screens say of it. It may have been edited."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import scipy.sparse as sp
import torch

from gcnviz.nn.fast.dropout import Dropout
from gcnviz.nn.model import Shape
from gcnviz.nn.models import BUILT_IN_MODELS
from gcnviz.nn.settings import Settings

NODES = 32
"""Enough for the reach of three layers of the highest order."""


def is_as_described(settings: Settings) -> bool:
    """Whether it has the reach and the response that it declares. A user's model is believed."""
    is_global = settings.propagation.layer.per_eigenvector
    if is_global or settings.architecture not in BUILT_IN_MODELS.values():
        return True
    bare = replace(settings, activation="linear", init="identity", norm="none", alpha=0.1)
    with suppress(Exception), torch.no_grad():  # Edited code may need the run's own graph.
        return _spreads_as_declared(replace(bare, depth=min(bare.depth, 3), hidden=2, device="cpu"))
    return False


def _spreads_as_declared(settings: Settings) -> bool:
    """With identity weights and no activation, send an impulse from the end of a path."""
    rule, model = settings.propagation, settings.architecture(Shape(NODES, 2, 2), settings)
    P = sp.csr_array(sp.diags_array([0.4, 0.2, 0.4], offsets=[-1, 0, 1], shape=(NODES, NODES)))
    impulse = torch.eye(NODES, 1).repeat(1, 2)
    y = model.scores(rule.layer.placed(P, settings, model.device), impulse, Dropout())[:, 0].numpy()
    g, U = np.linalg.eigh(P.toarray())
    g, gain = g if model.hops() else np.ones(NODES), U.T @ y / U[0]
    if np.flatnonzero(y).max() != model.hops():
        return False
    if rule.has_fixed_response and (fixed := model.response(g, settings)) is not None:
        return np.allclose(gain, fixed, atol=1e-3)
    if not rule.has_response or (learned := model.learned_response(g)) is None:
        return True
    return np.allclose(abs(gain) / abs(gain).max(), abs(learned) / abs(learned).max(), atol=1e-3)
