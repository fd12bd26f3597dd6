"""The Experiment, its settings and its presets."""

from gcnviz.experiment.experiment import Experiment, saved_columns, setting_name, spelled

__all__ = ["Experiment", "saved_columns", "setting_name", "spelled"]
