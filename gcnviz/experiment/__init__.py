"""The Experiment, its settings and its presets."""

from gcnviz.experiment.experiment import (
    Experiment,
    in_titles,
    saved_columns,
    saved_files,
    setting_name,
    spelled,
)
from gcnviz.experiment.option import Option
from gcnviz.experiment.settings import EDIT_SETTINGS, OPTIONS

__all__ = [
    "EDIT_SETTINGS",
    "OPTIONS",
    "Experiment",
    "Option",
    "in_titles",
    "saved_columns",
    "saved_files",
    "setting_name",
    "spelled",
]
