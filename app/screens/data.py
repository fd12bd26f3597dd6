"""Bring your own graph, or a saved experiment."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import address
import importing
import page
import playback
import streamlit as st
import uploads
from importing import Failure
from uploads import Upload

from gcnviz.data.catalog import GRAPHS
from gcnviz.data.files import SUFFIXES, Choices
from gcnviz.data.files.choices import WORDS, Menu
from gcnviz.errors import UserError
from gcnviz.experiment import Experiment, saved_columns
from gcnviz.graph import MAX_EDGES, MAX_NODES
from gcnviz.views.preview import PREVIEW

MENUS = {
    "layout": "Read as",
    "source": "Edges run from",
    "target": "to",
    "weight": "Weight",
    "keep": "Edges kept",
    "node": "Node id",
    "label": "Class",
}
_TITLES = WORDS
# What a choice makes out of date, as the columns on offer then change.
_OUTDATES = {
    "layout": ("source", "target", "weight"),
    "node": ("features",),
    "label": ("features",),
}


def show() -> None:
    st.markdown(
        "**Drop an edge list, and a node table if you have one**, or one graph file. "
        "It stays in this server's memory, and only this browser can see it."
    )
    files = st.file_uploader("Files", accept_multiple_files=True, label_visibility="collapsed")
    with st.container():
        # Not in a callback, which any click during a long read would cut off for good.
        importing.take(files)
        upload, failure = uploads.find(str(address.experiment().graph)), importing.failure()
        if failure and failure.added:
            _offer_to_add(failure, failure.added)
        elif failure:
            _why_it_was_refused(failure)
        if upload and not (failure and failure.refusal.menus):
            _how_it_was_read(upload)
        elif failure:
            st.caption("The graph below is the one from before.")
    page.show(PREVIEW, also=())
    with st.expander("Formats and limits"):
        st.markdown(
            "An edge list has a row for each edge. A node table has a row for each node, with its "
            "class and its features:\n\n```text\nsource,target        id,club,age\n"
            "ann,bo               ann,red,31\nbo,cy                bo,blue,27\n```\n\n"
            "For a dataset of OGB, TU, MUSAE, Geom-GCN, LINQS or Planetoid, drop all its files or "
            f"its zip. Files can end in {', '.join(f'`{suffix}`' for suffix in SUFFIXES)}. The "
            f"limits are 200 MB a file, {MAX_NODES:,} nodes and {MAX_EDGES:,} edges."
        )
    with st.expander("Open a saved experiment"):
        st.file_uploader("experiment.json", key="saved", on_change=_opened, max_upload_size=1)
        if problem := st.session_state.pop("saved-problem", ""):
            st.error(address.plain(problem))


def _offer_to_add(failure: Failure, added: Upload) -> None:
    name = added.reading.graph.name
    st.info(address.plain(f"{', '.join(failure.files)} fits the nodes of the graph {name}."))
    add = address.plain(f"Add it to {name}")
    st.button(add, type="primary", on_click=importing.show, args=[added])
    with st.expander("Why it is no graph by itself"):
        _why_it_was_refused(failure)


def _why_it_was_refused(failure: Failure) -> None:
    refusal = failure.refusal
    st.error(address.plain(str(refusal)))
    if refusal.offers:
        with st.container(horizontal=True):
            for words, choices in refusal.offers:
                st.button(address.plain(words), on_click=_read_again, args=[failure, choices])
    if refusal.menus:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            _menus(failure, refusal.menus)


def _how_it_was_read(upload: Upload) -> None:
    reading = upload.reading
    if reading.ambiguous:
        st.warning("Which column holds the class? Several could, so none is used until you choose.")
    if doubts := reading.graph.warnings:
        lines = "".join(f"\n- {address.plain(doubt)}" for doubt in doubts)
        st.warning(f"**Check this before you trust a result**\n{lines}")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _menus(upload, reading.menus)
        st.button(
            "Train on it", type="primary", on_click=playback.follow, args=[{"page": "playground"}]
        )
    st.caption(address.plain(f"{', '.join(upload.files)}: read as {reading.format}."))


def _menus(tried: Upload | Failure, menus: Mapping[str, Menu]) -> None:
    def chosen(name: str, key: str) -> None:
        value = st.session_state[key]
        _read_again(tried, {name: tuple(value) if name == "features" else value})

    for name in [name for name in MENUS if name in menus]:
        key = address.widget_key(f"column-{name}", menus[name].value)
        titles = {"": "(none)", **_TITLES.get(name, {})}
        st.selectbox(
            MENUS[name],
            menus[name].options,
            index=None if menus[name].value is None else 0,
            format_func=lambda option, titles=titles: titles.get(option, option),
            placeholder="Choose",
            key=key,
            on_change=chosen,
            args=[name, key],
            width=150,
        )
    if features := menus.get("features"):
        key = address.widget_key("column-features", list(features.value))
        with st.popover(f"Feature columns: {len(features.value):,}"):
            st.multiselect(
                "Feature columns",
                features.options,
                key=key,
                on_change=chosen,
                args=["features", key],
                width=400,
            )


def _read_again(tried: Upload | Failure, changes: Mapping[str, Any]) -> None:
    outdated: dict[str, Any] = {each: None for name in changes for each in _OUTDATES.get(name, ())}
    importing.show(importing.attempt(tried.files, replace(tried.asked, **outdated, **changes)))


def _opened() -> None:
    if (file := st.session_state["saved"]) is None:
        return
    try:
        name = str(Experiment.from_json(file.getvalue()).graph)
        graph = None if name in GRAPHS else _its_upload(name, file.getvalue()).reading.graph
        saved = Experiment.from_json(file.getvalue(), graph)
    except UserError as error:
        st.session_state["saved-problem"] = f"{file.name}: {error}"
        return
    playback.follow({"experiment": saved.params, "page": "playground"})


def _its_upload(name: str, saved: bytes) -> Upload:
    """The graph that an experiment names, if the columns that it gives read it from any files."""
    columns = Choices(**saved_columns(saved))
    for upload in uploads.readings():
        if Experiment(name, data=upload.reading.graph).data:
            return upload
    for tried in filter(None, [importing.failure(), *uploads.listed()]):
        outcome = importing.attempt(tried.files, columns)
        if isinstance(outcome, Upload) and Experiment(name, data=outcome.reading.graph).data:
            importing.show(outcome)
            return outcome
    raise UserError("It is for a graph from other files. Drop those first.")
