"""Following the file given with --plugin, so that saving it retrains."""

import address
import streamlit as st

from gcnviz.experiment.plugins import PLUGINS, plugins_of, refresh, versions

SECONDS = 0.7


def catch_up() -> None:
    """Before the page is drawn."""
    refresh()
    if (current := versions()) != st.session_state.get("plugins"):
        address.drop_complaints()  # They may list the names that the file used to have.
        st.session_state["plugins"] = current


def show_errors(shows_one_run: bool) -> None:
    """A run of a broken plugin gives the error itself, so it is not said twice."""
    for plugin in PLUGINS.values():
        if plugin.error and not (shows_one_run and plugin in plugins_of(address.experiment())):
            st.error(address.plain(plugin.error))


def watch() -> None:
    if PLUGINS:
        with st.container(key="plugin-watch"):
            _rerun_when_saved()


@st.fragment(run_every=SECONDS)
def _rerun_when_saved() -> None:
    refresh()
    if versions() != st.session_state["plugins"]:
        st.rerun()
