"""What a click or a dropped file on the Data page does to the datasets and to the address.

A change is only saved here, and the page reads the files when it is drawn. The link's `dataset`
names the dataset on screen until that gives a graph. From then on its `graph` does.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

import address
import streamlit as st
import uploads
import viewer

from gcnviz.datasets import saved_experiment
from gcnviz.datasets.dataset import Dataset, History
from gcnviz.datasets.saved_experiment import SavedExperiment, is_experiment
from gcnviz.errors import UserError
from gcnviz.runs import archive

NEW = "new"
"""Stands for the id of a dataset that has no files yet."""


def opened() -> History | None:
    return uploads.library().opened(address.graph(), address.extras().get("dataset"))


def go_to(id: str) -> None:
    address.edit({"dataset": id})


def take(files: Mapping[str, bytes]) -> None:
    """Dropped files join the dataset on screen, but an experiment's do not join another graph."""
    library, history = uploads.library(), opened()
    data = {name: content for name, content in files.items() if not is_experiment(content)}
    with reporting():
        if len(names := files.keys() - data.keys()) > 1:
            raise UserError("Drop one experiment file at a time. Nothing was added.")
        for name in names:
            saved_experiment.let_wait(
                library, saved := SavedExperiment.from_file(name, files[name])
            )
            if not saved.is_begun(history):
                history = None
                go_to(NEW)
        if data:
            go_to(library.add(history, data).id)


def change(how: Callable[[Dataset], Dataset]) -> None:
    """It starts from the dataset as it is now, which a quicker click may have changed."""
    with reporting():
        if history := opened():
            go_to(uploads.library().change(history, how(history.dataset)).id)


def part() -> None:
    with reporting():
        if history := opened():
            go_to(uploads.library().part(history).id)


def delete(history: History) -> None:
    _leave(lambda: uploads.library().delete(history))


def erase() -> None:
    _leave(viewer.store().erase)
    st.session_state.pop("left-at", None)  # The link to Compare would start its sweep again.


def _leave(remove: Callable[[], None]) -> None:
    """Remove something with the results on its graphs, and take it out of the address."""
    library, graph = uploads.library(), address.graph()
    had_graph, shown, graphs = library.opened(graph), opened(), library.graphs
    with reporting():
        remove()
    archive.forget(graphs - library.graphs)
    if had_graph and not library.opened(graph):
        address.edit({"graph": None})
    if shown and library.opened(graph, shown.id) and opened() is None:
        go_to(shown.id)


@contextmanager
def reporting() -> Iterator[None]:
    """A callback cannot draw, so what went wrong is kept for the page."""
    try:
        yield
    except UserError as error:
        st.session_state["data-problem"] = str(error)


def problem() -> str:
    return str(st.session_state.pop("data-problem", ""))
