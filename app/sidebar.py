"""The sidebar: the main settings with the formula that they give, and the rest folded away."""

from collections.abc import Collection
from typing import Any

import address
import streamlit as st
import widgets

from gcnviz.drawing.formula import formula
from gcnviz.experiment import Experiment, in_titles
from gcnviz.experiment.presets import PRESETS
from gcnviz.experiment.settings import GRAPH, MAIN, MAX_DEPTH, MODEL, OPTIONS, PARTS, TRAINING

_FIRST = ("graph", "rule")
_SIDE_BY_SIDE = ("norm", "skip")


def show(experiment: Experiment, used: Collection[str]) -> None:
    """A setting that makes no difference to the view on screen is hidden."""
    names = [n for n in OPTIONS if n in used and n != "depth" and experiment.applies(n)]
    depth = experiment["depth"] if "depth" in used else None
    if (depth or 0) <= 2 and experiment["propagating"] >= (depth or MAX_DEPTH):
        names = [name for name in names if name != "propagating"]

    def setting(name: str) -> None:
        widgets.setting(experiment, name, most=depth)

    unfolded = [name for name in names if OPTIONS[name].group in (MAIN, MODEL)]
    own = [name for name in unfolded if name in experiment.propagation.options]
    placed = {*_FIRST, *_SIDE_BY_SIDE, *own}
    with st.sidebar:
        for name in _FIRST:
            if name in names:
                setting(name)
        if paired := [part for part in _SIDE_BY_SIDE if part in names]:
            for column, part in zip(st.columns(len(paired)), paired, strict=True):
                with column:
                    setting(part)
        _formula(experiment, used)
        rest = [name for name in unfolded if name not in placed]
        for name in (*own, *rest):
            setting(name)
        for group in (PARTS, TRAINING, GRAPH):
            folded = [name for name in names if OPTIONS[name].group == group]
            if folded and (fold := _fold(group)).open:
                with fold:
                    for name in folded:
                        setting(name)
            elif changed := {n: v for n, v in experiment.chosen.items() if n in folded}:
                st.caption(address.plain(in_titles(changed)))
        if "model" in used and (fold := _fold("Presets")).open:
            with fold:
                _presets()


def _formula(experiment: Experiment, used: Collection[str]) -> None:
    """It has the parts that the view uses, and a view of every depth has room for them all."""
    unused = {name: None for name in (*_SIDE_BY_SIDE, "center") if name not in used}
    shown = experiment.change(**unused, **({} if "depth" in used else {"depth": MAX_DEPTH}))
    is_refused = "model" in used and not shown.architecture.takes(shown.propagation)
    varies_model = "model" not in used and "norm" in used  # No one formula fits every run.
    has_formula = "rule" in used and not is_refused and not varies_model
    lines = formula(shown, "model" in used) if has_formula else []
    note = shown.idle_note if "model" in used else ""
    if lines or note:
        with st.container(key="formula"):
            st.markdown("  \n".join(f"${{{line}}}$" for line in lines), text_alignment="center")
            if note:
                st.caption(f"{note} Go deeper.", text_alignment="center")


def _presets() -> None:
    for preset in PRESETS.values():
        params = preset.experiment.params
        st.button(preset.title, on_click=address.take_up, args=[params], width="stretch")
        st.caption(preset.about)


def _fold(label: str) -> Any:
    """It is filled only when open, as the browser spends time on every widget at every change."""
    return st.expander(label, key=f"fold-{label}", on_change="rerun")
