"""The checks of the labs' exercises: one module for each notebook in docs/labs/."""

from gcnviz.labs import attention, deep_networks, gcn_layer
from gcnviz.labs.comparing import edges_of
from gcnviz.labs.modules import EXPERIMENT
from gcnviz.labs.verdict import Verdict

__all__ = ["EXPERIMENT", "Verdict", "attention", "deep_networks", "edges_of", "gcn_layer"]
