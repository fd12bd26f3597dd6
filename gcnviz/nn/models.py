"""The table of models: the ways to put a rule's layers together."""

from collections import UserDict
from typing import Any

from gcnviz.nn.diffusion import APPNP, GCNII, GPR, SGC, LabelPropagation
from gcnviz.nn.model import Model
from gcnviz.nn.stacks import GCN, DropEdge, JKNet, name_for
from gcnviz.tracing.own_model import model_for


class _Models(UserDict[str, type[Model]]):
    """It also takes a function `build(features, classes, depth)`, and makes a Model of it."""

    def __setitem__(self, name: str, model: Any) -> None:
        super().__setitem__(name, model_for(model))


BUILT_IN_MODELS: dict[str, type[Model]] = {
    "gcn": GCN,
    "residual": name_for("skip", "residual"),
    "pairnorm": name_for("norm", "pair"),
    "dropedge": DropEdge,
    "jknet": JKNet,
    "gcnii": GCNII,
    "sgc": SGC,
    "appnp": APPNP,
    "gpr": GPR,
    "label-propagation": LabelPropagation,
}
MODELS = _Models(BUILT_IN_MODELS)
