"""An experiment file that was dropped on the Data page. It waits there until its graph arrives."""

import json
from contextlib import suppress
from dataclasses import dataclass, replace

from gcnviz.cache import MB
from gcnviz.data.files import Choices, Reading
from gcnviz.datasets.dataset import History
from gcnviz.datasets.library import Library
from gcnviz.errors import UserError
from gcnviz.experiment import Experiment, migration, saved_columns, saved_files
from gcnviz.experiment.experiment import FORMAT
from gcnviz.graph import OWN_GRAPH

_RECORD = "experiment"


def is_experiment(content: bytes) -> bool:
    """Whether it is meant as one. `SavedExperiment.from_file` then says what is wrong with it."""
    if len(content) > MB:
        return False
    with suppress(AttributeError, RecursionError, ValueError):
        keys = json.loads(content).keys()
        return {"version", "settings"} <= keys and not {"nodes", "elements"} & keys
    return f'"{FORMAT}"'.encode() in content[:100]


@dataclass(frozen=True)
class SavedExperiment:
    """`files` and `choices` gave its graph, as far as it says."""

    name: str
    text: str
    experiment: Experiment
    files: tuple[str, ...]
    choices: Choices

    @classmethod
    def from_file(cls, name: str, content: str | bytes) -> "SavedExperiment":
        try:
            experiment, choices = Experiment.from_json(content), Choices(**saved_columns(content))
        except UserError as error:
            raise UserError(f"{name}: {error}") from error
        return cls(name, json.dumps(json.loads(content)), experiment, saved_files(content), choices)

    def lacking(self, history: History | None) -> list[str]:
        return [name for name in self.files if not history or name not in history.dataset.files]

    def is_begun(self, history: History | None) -> bool:
        """Whether the dataset holds some of its files, and no others."""
        return bool(history and history.dataset.files.keys() < {*self.files})

    def opened(self, library: Library, shown: History | None) -> Experiment | None:
        """The experiment with its graph, if the dataset on screen or another one gives that."""
        graph = str(self.experiment.graph)
        if not graph.startswith(OWN_GRAPH):
            return self.experiment
        if upload := library.find(graph):
            return self.experiment.change(data=upload.reading.graph)
        others = (each for each in library.histories() if not self.lacking(each))
        for history in filter(None, (shown, *others)):
            reading = self.reading(library, history)
            if reading and graph in migration.graph_names(reading.graph):
                return self.applied(library, history, reading)
        return None

    def reading(self, library: Library, history: History) -> Reading | None:
        """The dataset's files, if they can be read with all of the experiment's choices."""
        outcome = library.read(replace(history.dataset, choices=self.choices))
        return outcome if isinstance(outcome, Reading) and not outcome.idle else None

    def applied(self, library: Library, history: History, reading: Reading) -> Experiment:
        """Its settings on that reading. A dataset with choices of its own is copied for this."""
        dataset = replace(history.dataset, choices=self.choices)
        is_free = history.dataset.choices in (Choices(), self.choices)
        history = library.change(history, dataset) if is_free else library.start(dataset)
        library.remember(history, reading)
        return self.experiment.change(graph=reading.graph)


def waiting(library: Library) -> SavedExperiment | None:
    with suppress(KeyError, TypeError, UserError):
        record = library.store.read(_RECORD)
        return SavedExperiment.from_file(record["name"], record["text"])
    return None


def let_wait(library: Library, saved: SavedExperiment) -> None:
    library.store.write(_RECORD, {"name": saved.name, "text": saved.text})


def dismiss(library: Library) -> None:
    library.store.delete_file(f"{_RECORD}.json")
