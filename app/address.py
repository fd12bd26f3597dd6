"""The URL holds the experiment, the view and its knobs. Widgets and clicks edit it here.

The session keeps a fuller copy, with the values of settings that do not apply just now.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from secrets import token_hex
from typing import Any

import streamlit as st
import uploads

from gcnviz.choice import plain as plain
from gcnviz.errors import UserError
from gcnviz.experiment import EDIT_SETTINGS, OPTIONS, Experiment, Option, migration, spelled
from gcnviz.views.view import View

SETTINGS = {spelled(name): name for name in OPTIONS}
EVERYWHERE = ("presenter", "pins")
"""What goes along from page to page, apart from the experiment."""
OWN = "my-"
"""Starts the names of a student's own changes to a lesson's step."""
EDITS = tuple(map(spelled, EDIT_SETTINGS))
_OF_THE_GRAPH = ("shortcuts", "classes", "split", "labels", "node", "which", "number", "dataset")
_UNDER_THE_EDITS = ("graph", "nodes", "degree", "homophily", "classes")


@dataclass
class _State:
    params: dict[str, str]
    written: dict[str, str] | None = None
    edited: bool = False
    complaints: tuple[str, ...] = ()


def _state() -> _State:
    return st.session_state.setdefault("address", _State({}))


def adopt_url() -> None:
    """Take over a URL that was changed from outside, by a link or the Back button.

    After an edit the browser's URL may lag behind, so it is not believed.
    """
    state, url = _state(), st.query_params.to_dict()
    if state.edited:
        state.complaints = ()
    elif url != state.written:
        state.params = {spelled(name.lower()): value for name, value in url.items()}
        state.complaints, state.written = (), None
    for key in [key for key in state.params if key in SETTINGS]:
        try:
            option = OPTIONS[SETTINGS[key]]
            state.params[key] = option.format(option.parse(key, state.params[key]))
        except UserError as error:
            refuse(key, str(error))
    graphs = [upload.reading.graph] if (upload := uploads.find(graph())) else []
    try:
        state.params = migration.link(state.params, _parsed, graphs)
    except UserError as error:
        state.params = migration.link(state.params, None, graphs)
        state.complaints += (f"The link's edits were left out: {error}",)


def write_url(known: Collection[str], woken: Mapping[str, str] | None = None) -> None:
    """Put the state in the URL, with those of the page's own parameters that are `known`.

    `woken` has settings that the view uses, though they may not apply to the experiment.
    """
    state = _state()
    for key in [key for key in state.params if key not in {*SETTINGS, *EVERYWHERE, *known}]:
        refuse(key, f"{key[:40]!r} is not a setting of this view.", "It was left out.")
    params = {**(woken or {}), **experiment().params, **extras()}
    if params != st.query_params.to_dict():
        st.query_params.from_dict(params)
    state.written, state.edited = params, False


def refuse(key: str, why: str, instead: str = "The default is used instead.") -> None:
    """Drop a parameter. If it came from a link, rather than an edit that outdated it, say so."""
    state = _state()
    del state.params[key]
    if not state.edited:
        state.complaints += (f"In the link, {why} {instead}",)


def complaints() -> tuple[str, ...]:
    return _state().complaints


def drop_complaints() -> None:
    _state().complaints = ()


def experiment() -> Experiment:
    return _parsed(_state().params)


def graph() -> str:
    """The name of the experiment's graph, without reading any files. The default's is empty."""
    return _state().params.get("graph", "")


def _parsed(params: Mapping[str, str]) -> Experiment:
    settings = {key: value for key, value in params.items() if key in SETTINGS}
    upload = uploads.find(settings.get("graph", ""))
    return Experiment.from_params(settings, upload.reading.graph if upload else None)


def extras() -> dict[str, str]:
    """The parameters that are not the experiment's."""
    return {key: value for key, value in _state().params.items() if key not in SETTINGS}


def carried() -> dict[str, str]:
    return {key: value for key, value in extras().items() if key in EVERYWHERE}


def take(name: str, option: Option, default: Any) -> Any:
    """The checked value of one of the page's own parameters."""
    try:
        return option.parse(name, extras()[name]) if name in extras() else default
    except UserError as error:
        refuse(name, str(error))
        return default


def remembered(view: View) -> dict[str, Any]:
    """What the link holds for the view's player: where it is paused, and how it looks."""
    return {name: take(name, knob, None) for name, knob in view.remembered.items()}


def knob_values(view: View, subject: Experiment) -> dict[str, Any]:
    knobs = view.knobs_for(subject, extras())
    return {name: take(spelled(name), knob, knob.default) for name, knob in knobs.items()}


def edit(changes: Mapping[str, str | None]) -> None:
    """Set parameters, and drop those that they outdate. None removes one."""
    state = _state()
    changed = {key for key, value in changes.items() if value != state.params.get(key)}
    outdated = [*_OF_THE_GRAPH] if "graph" in changed else []
    is_another_run = any(key.removeprefix(OWN) in (*SETTINGS, "view") for key in changed)
    outdated += ["epoch"] if is_another_run else []
    outdated += ["at"] if {"view", "number", "graph"} & changed else []
    outdated += ["hops"] if "view" in changed else []
    if changed & {*_UNDER_THE_EDITS} and not changes.keys() & EDITS and any(experiment().edits):
        outdated += EDITS
        st.toast("Your edits belong to the graph as it was. Back returns to them.")
    amend({**dict.fromkeys(outdated), **changes})
    state.edited = True


def amend(changes: Mapping[str, str | None]) -> None:
    """Set parameters that the page has worked out. Unlike an edit, it hides no link's faults."""
    state = _state()
    merged = {**state.params, **changes}
    state.params = {key: value for key, value in merged.items() if value is not None}


def has_switched_view() -> bool:
    """Whether a click on this page chose the view, and not a link or the Back button."""
    state = _state()
    return state.written is not None and state.written.get("view") != state.params.get("view")


def take_up(params: Mapping[str, str]) -> None:
    """Replace the whole experiment."""
    edit({**dict.fromkeys(SETTINGS), **params})


def is_presenting() -> bool:
    return extras().get("presenter", "").lower() in ("true", "1", "yes", "on")


def bound(name: str, value: Any, on_change: Callable[[Any], None]) -> dict[str, Any]:
    """The `key` and `on_change` of a widget that is to show `value`, and to report a new one.

    When something else has changed the value, the widget is replaced. Until the browser hears that
    a widget has gone, it sends its value with every request, such as the plugin watch's, and
    Streamlit calls that a change. So a value counts only if it is new to its widget.
    """
    held = st.session_state.setdefault("widget-values", {})
    key = st.session_state.get(f"key of {name}", name)
    if st.session_state.get(key, value) != value:
        key = st.session_state[f"key of {name}"] = f"{name}-{token_hex(4)}"
    st.session_state[key] = held[key] = value

    def changed() -> None:
        if (new := st.session_state.get(key, held[key])) != held[key]:
            on_change(new)
            held[key] = new

    return {"key": key, "on_change": changed}


def forget() -> None:
    """Let the next URL decide everything."""
    del st.session_state["address"]
