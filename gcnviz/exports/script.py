"""An experiment as the Python script that repeats it."""

from gcnviz.data.files import Choices
from gcnviz.experiment import Experiment
from gcnviz.experiment.plugins import plugins_of
from gcnviz.nn.metrics import METRIC_NAMES


def to_script(
    experiment: Experiment, paths: tuple[str, ...] = (), choices: Choices | None = None
) -> str:
    """Python that repeats the run. A user's graph is read from `paths` with `choices`."""
    settings = {name: repr(value) for name, value in experiment.chosen.items()}
    lines = ["import gcnviz", ""]
    for plugin in plugins_of(experiment):
        lines += ["# Run this in the plugin's folder.", f"gcnviz.load_plugin({plugin.path.name!r})"]
    if experiment.data is not None:
        columns = [f"{name}={value!r}" for name, value in (choices or Choices()).keywords.items()]
        lines.append(f"graph = gcnviz.load({', '.join([*map(repr, paths), *columns])})")
        settings["graph"] = "graph"
    arguments = ", ".join(f"{name}={value}" for name, value in settings.items())
    lines.append(f"run = gcnviz.train(gcnviz.Experiment({arguments}))")
    score = f"test {METRIC_NAMES[experiment['metric']]} {{run.score('test'):.4f}}"
    return "\n".join([*lines, f'print(f"{score}")', ""])
