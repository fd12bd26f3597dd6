"""Runs side by side, sweeps, and the paper's tables."""

from collections.abc import Mapping
from typing import Any

import address
import page
import started_sweeps
import streamlit as st

from gcnviz.experiment import Experiment
from gcnviz.runs.workers import POOL
from gcnviz.views.compare import VIEWS
from gcnviz.views.compare.side_by_side import each_pin, pin_in_words, unpinned

_DOWNLOADS = {"sweep": "Finished runs (CSV)", "paper": "The tables (CSV)"}


def show() -> None:
    view = page.choose(VIEWS)
    if not view.plan:
        page.show(view, buttons=_offer_to_unpin)
        return
    name = next(name for name in VIEWS if VIEWS[name] is view)
    started_sweeps.show(name, view, _DOWNLOADS[name])
    POOL.warm()  # So that the first runs do not wait for it.


def _offer_to_unpin(experiment: Experiment, values: Mapping[str, Any]) -> None:
    if not (pins := each_pin(values["pins"])):
        return
    with st.popover(f"Pins ({len(pins)})"):
        for pin in pins:
            words = address.plain(pin_in_words(pin, experiment))
            rest = {"pins": unpinned(values["pins"], pin) or None}
            st.button(
                f"Remove {words}",
                f"unpin-{pin}",
                on_click=address.edit,
                args=[rest],
                width="stretch",
            )
        if len(pins) > 1:
            st.button(
                "Clear the pins", on_click=address.edit, args=[{"pins": None}], width="stretch"
            )
