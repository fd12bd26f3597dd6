"""The line that lists the edits to the graph, on every page, and takes them back."""

import address
import streamlit as st

from gcnviz.errors import UserError
from gcnviz.experiment import EDIT_SETTINGS, Experiment, editing, spelled

MOST_NAMED = 4


def show(experiment: Experiment) -> None:
    if not any(experiment.edits):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        try:
            graph = experiment.given_graph()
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
    old, new = _params(before), _params(after)
    if before.edits != after.edits and old["graph"] == new["graph"]:
        st.session_state.setdefault("undo", []).append((old, new))
        origins = st.session_state.setdefault("edited-from", {})
        origins.setdefault(tuple(old.values()), None)
        origins.setdefault(tuple(new.values()), old)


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
        if after == now:
            return dict(before)
    origin = st.session_state.get("edited-from", {}).get(tuple(now.values()))
    return origin or _params(editing.without_last(experiment))


def _params(experiment: Experiment) -> dict[str, str | None]:
    return {spelled(name): experiment[name] or None for name in ("graph", *EDIT_SETTINGS)}
