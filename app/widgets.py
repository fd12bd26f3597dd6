"""Widgets for the experiment's settings and the views' knobs, all built from their tables."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import address
import streamlit as st
import uploads
from streamlit_internals import MOST_FREE_ROWS

from gcnviz.choice import Choice
from gcnviz.data.catalog import GRAPHS
from gcnviz.experiment import OPTIONS, Experiment, Option, spelled
from gcnviz.views.view import Knob

WIDTH = 190
DOWNLOAD_MARK = "↓"


def setting(experiment: Experiment, name: str, most: int | None = None) -> None:
    """`most` is the number of layers that there are to propagate."""
    option, value = OPTIONS[name], experiment[name]
    more: dict[str, Any] = {}
    if name == "graph":
        option = replace(option, choices=_graphs(value))
    if name == "propagating" and most:
        more["high"], value = most, min(value, most)
    default = more.get("high", experiment.default(name))
    widget(name, option, value, default, **more)


def knobs(shown: Mapping[str, Knob], values: Mapping[str, Any]) -> None:
    """A view's own controls."""
    shown = {name: knob for name, knob in shown.items() if not knob.hidden and knob.when(values)}
    for name, knob in shown.items():
        with st.container(width="stretch" if knob.stepper else 400 if knob.several else WIDTH):
            widget(name, knob, values[name], knob.default)


def widget(
    name: str, option: Option, value: Any, default: Any, *, high: float | None = None
) -> None:
    """The address is the truth: the widget is told its value, and reports each change.

    A default is left out of the address.
    """
    low, high = option.low, option.high if high is None else high
    # The browser reports a choice by its words, and a download takes a mark out of them. The menu
    # is then replaced, so that the old words can never come back as a value.
    absent = [choice for choice in option.choices if option.needs_download(choice)]
    marked = "".join(f"-{choice}" for choice in absent)

    def changed(new: Any) -> None:
        # The presence of `node` is what keeps the inspector open.
        sticky = isinstance(option, Knob) and option.sticky
        stays = sticky or name == "node" or option.format(new) != option.format(default)
        text = option.format(new) if stays and new is not None else None
        resets = dict.fromkeys(option.resets if isinstance(option, Knob) else ())
        changes = {**resets, name: text}
        address.edit({spelled(each): text for each, text in changes.items()})

    shown = list(value) if isinstance(value, tuple) else value
    common = {
        "help": _help(option, value),
        **address.bound(f"widget-{name}{marked}", shown, changed),
    }
    if isinstance(option, Knob) and option.text:
        st.text_input(option.label, placeholder="" if default else "suggested", **common)
    elif isinstance(option, Knob) and option.stepper:
        hidden: dict[str, Any] = {"label_visibility": "collapsed", "required": True}
        st.pills(option.label, list(option.choices), format_func=option.words, **hidden, **common)
    elif isinstance(value, tuple):
        offered = list(dict.fromkeys([*option.offered(), *value]))
        chips = {choice: _chip(option, choice) for choice in offered}
        st.multiselect(option.label, offered, format_func=chips.__getitem__, **common)
    elif option.choices:
        offered = list(dict.fromkeys([*option.offered(), value]))
        explained = len(offered) <= MOST_FREE_ROWS
        rows = {choice: _row(option, choice, explained, choice in absent) for choice in offered}
        st.selectbox(option.label, offered, format_func=rows.__getitem__, **common)
    elif low is None or high is None:
        st.toggle(option.label, **common)
    elif option.step and low < high:
        st.slider(option.label, low, high, step=option.step, format="%g", **common)
    else:
        whole = isinstance(low, int)
        step = 1 if whole else max(10.0 ** int(f"{value or 1e-4:e}"[-3:]), 1e-6)
        st.number_input(
            option.label, low, high, step=step, format=None if whole else "%g", **common
        )


def _row(option: Option, choice: str, explained: bool, is_absent: bool) -> str:
    """A title, a tab, and a line that ends with the choice's name, so that typing it finds the row.

    An open menu breaks the line after the tab. A closed one cannot, so style.css makes the tab so
    wide that it ends there.
    """
    described = option.describe(choice)
    is_obvious = described.title.lower() == choice
    parts = [
        f"{DOWNLOAD_MARK} Needs a download" if is_absent else "",
        described.about.removesuffix(".") if explained else "",
        choice if described.about and not (explained and is_obvious) else "",
    ]
    line = " · ".join(filter(None, parts))
    return f"{described.title}\t\n{line}" if line else described.title


def _chip(option: Option, choice: str) -> str:
    """A menu of several choices shows titles alone, since its chips repeat its rows."""
    title = option.words(choice)
    return f"{title} {DOWNLOAD_MARK}" if option.needs_download(choice) else title


def _help(option: Option, value: Any) -> str:
    """The option's help, then each choice in force: what it is, and its name in links."""
    paragraphs = [option.help]
    for choice in value if isinstance(value, tuple) else [value] if option.choices else []:
        if about := option.explanation(choice):
            title = address.plain(option.words(choice))
            paragraphs.append(f"**{title}**, `{choice}` in links. {address.plain(about)}")
    return "\n\n".join(paragraphs)


def _graphs(chosen: str) -> dict[str, Any]:
    """The viewer's own graphs, then the named ones."""
    library = uploads.library()
    own = library.menu()
    if (
        chosen not in own
        and (history := library.opened(chosen))
        and (old := history.version(chosen))
    ):
        own[chosen] = old.title
    graphs: dict[str, Any] = {**{name: Choice(title) for name, title in own.items()}, **GRAPHS}
    graphs.setdefault(chosen, Choice("(a file that is needed)"))
    return graphs
