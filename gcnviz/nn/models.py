"""The table of models: the ways to put a rule's layers together."""

from typing import Any

from gcnviz.nn.diffusion import APPNP, GCNII, GPR, SGC, LabelPropagation
from gcnviz.nn.stacks import GCN, DropEdge, JKNet

MODELS: dict[str, Any] = {
    "gcn": GCN,
    "dropedge": DropEdge,
    "jknet": JKNet,
    "gcnii": GCNII,
    "sgc": SGC,
    "appnp": APPNP,
    "gpr": GPR,
    "label-propagation": LabelPropagation,
}
"""An entry is a subclass of Model, or a user's function `build(features, classes, depth)`."""
BUILT_IN_MODELS = dict(MODELS)
