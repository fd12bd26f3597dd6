"""The line that lists the edits to the graph, on every page, and takes them back."""

import address
import streamlit as st

from gcnviz.errors import UserError
from gcnviz.experiment import Experiment, editing, spelled
from gcnviz.experiment.settings import EDIT_SETTINGS

MOST_NAMED = 4


def show(experiment: Experiment) -> None:
    if not any(experiment.edits):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        try:
            graph = experiment.unedited().load_graph()
            experiment.edits.check(graph)
        except UserError:  # The page says what is wrong.
            st.markdown("**The link's edits do not fit this graph.**")
        else:
            phrases = experiment.edits.in_words(graph)
            rest = f", and {len(phrases) - MOST_NAMED} more" if phrases[MOST_NAMED:] else ""
            st.markdown(f"**Edited:** {address.plain(', '.join(phrases[:MOST_NAMED]))}{rest}.")
            st.button("Undo", on_click=_undo)
        st.button("Remove all edits", on_click=address.edit, args=[dict.fromkeys(address.EDITS)])


def record(before: Experiment, after: Experiment) -> None:
    """Note a click's edit, so that Undo takes edits back in the order that they were made."""
    if before.edits != after.edits:
        st.session_state.setdefault("undo", []).append((_params(before), _params(after)))
        origins = st.session_state.setdefault("edited-from", {})
        origins.setdefault((*_params(before).values(),), None)
        origins.setdefault((*_params(after).values(),), _params(before))


def _undo() -> None:
    experiment = address.experiment()
    if any(experiment.edits):
        earlier = _earlier(experiment)
        address.edit({key: earlier[key] for key in address.EDITS})


def _earlier(experiment: Experiment) -> dict[str, str | None]:
    """Back can return to edits that were undone. They go the way that they were first made.

    Edits that came with a link have no order, so the one that is named last goes first.
    """
    now, done = _params(experiment), st.session_state.get("undo", [])
    while done:
        before, after = done.pop()
        if after == now and before["graph"] == after["graph"]:
            return dict(before)
    origin = st.session_state.get("edited-from", {}).get((*now.values(),))
    if origin and origin["graph"] == now["graph"]:
        return dict(origin)
    return _params(editing.without_last(experiment))


def _params(experiment: Experiment) -> dict[str, str | None]:
    return {spelled(name): experiment[name] or None for name in ("graph", *EDIT_SETTINGS)}
