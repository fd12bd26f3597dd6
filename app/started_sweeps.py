"""Showing a view whose runs belong to the browser, and so outlast a page, a tab and the sidebar."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import address
import page
import playback
import streamlit as st
import uploads
import viewer
from scheduling import SCHEDULER

from gcnviz.cache import Belongings
from gcnviz.errors import UserError
from gcnviz.experiment import Experiment, spelled
from gcnviz.views.batches import Plan, finished
from gcnviz.views.compare.started import Started, Work, difference, plan_of
from gcnviz.views.view import View

_STORE = Belongings(share=0.05)


def show(name: str, view: View, download: str) -> None:
    """`name` is the view's in links, and `download` the words on its CSV's button."""
    work = _STORE.obtain((viewer.browser(), name), lambda: Work(view))
    if _is_returning(name, work):
        address.amend(_replacing(view, work.left))
    sidebar = address.experiment()
    started, pictured = _taken_up(work, sidebar)
    # Without this, a press for other runs would start them if their settings came back.
    address.amend({"pressed": started.link["pressed"] if started else None})
    work.left = link = _link(view)
    _STORE.put(viewer.browser(), {"view": name, **link} if started else {})
    notice = st.container(horizontal=True, vertical_alignment="center", key="notice")
    playing: dict[str, Any] = {}
    if started:
        playback.release("main")
        playing = {"of": pictured, "watcher": started.watcher, "act": partial(_hear, started)}
    values = page.show(view, buttons=lambda *_: _offer_others(work, started), **playing)
    with suppress(UserError):  # The player says what is wrong.
        if started and (words := difference(view, link, pictured, sidebar)):
            with notice:
                st.container(key="difference").markdown(address.plain(words))
                anew = {"pressed": None}
                st.button("Set up with the present settings", on_click=address.edit, args=[anew])
        if values:
            table = partial(_csv, plan_of(view, pictured, _link(view)))
            st.download_button(download, table, f"{name}.csv", "text/csv", on_click="ignore")


def left_at() -> dict[str, str]:
    """The parameters of the started batch that this browser last had on screen, if any."""
    return dict(_STORE.get(viewer.browser()) or {})


def _taken_up(work: Work, sidebar: Experiment) -> tuple[Started | None, Experiment]:
    """The started batch that the address shows, if any, and the settings of what it shows."""
    with suppress(UserError):  # A faulty set-up is then shown with its fault.
        if started := work.take_up(sidebar, _link(work.view), SCHEDULER.release):
            return started, _experiment(started)
    return None, sidebar


def _csv(plan: Plan) -> str:
    return plan.to_csv(finished(plan.experiments))


def _is_returning(name: str, work: Work) -> bool:
    """Whether the user came from another view, or by a link that spells out nothing else."""
    seen = st.session_state.setdefault("lasting-views", set())
    is_first = name not in seen
    seen.add(name)
    if address.has_switched_view():
        return True
    if not is_first or _link(work.view) or not (last := work.named(work.left)):
        return False
    with suppress(UserError):
        sidebar = address.experiment()
        return not (sidebar.params and difference(work.view, last.link, _experiment(last), sidebar))
    return False


def _link(view: View) -> dict[str, str]:
    return {key: text for key, text in address.extras().items() if key in map(spelled, view.knobs)}


def _replacing(view: View, link: Mapping[str, str]) -> dict[str, str | None]:
    return {**dict.fromkeys(map(spelled, view.knobs)), **link}


def _experiment(started: Started) -> Experiment:
    upload = uploads.find(str(started.subject.graph))
    return started.subject.change(data=upload.reading.graph if upload else None)


def _hear(started: Started, action: dict[str, Any]) -> None:
    """Only the button starts or cancels, so that neither Back nor another tab undoes a press."""
    pressed = action.get("set", {}).get("pressed")
    if pressed is None:
        playback.follow(action)
        return
    # A plugin that was saved again gives the same settings a new name.
    started.name, started.is_cancelled = str(pressed) or started.name, not pressed
    address.edit(started.link)


def _offer_others(work: Work, shown: Started | None) -> None:
    if others := [each for each in reversed(work.started) if each is not shown]:
        with st.popover(f"Started before ({len(others)})", key=f"others-{shown and shown.watcher}"):
            st.caption("Open one to see its progress or results, or to cancel it.")
            for each in others:
                words = address.plain(each.title) + " (cancelled)" * each.is_cancelled
                changes = _replacing(work.view, each.link)
                st.button(
                    words, each.watcher, on_click=address.edit, args=[changes], width="stretch"
                )
