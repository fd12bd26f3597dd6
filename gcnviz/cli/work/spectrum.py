"""Printing a rule's eigenvalues, and its response at each."""

import numpy as np

from gcnviz.cli.output import emit, say, table
from gcnviz.experiment import Experiment
from gcnviz.graph import counted
from gcnviz.nn.settings import Settings
from gcnviz.runs.cost import check_combination
from gcnviz.spectral import bands, eigen
from gcnviz.spectral.laplacians import Laplacian

QUANTILES = 1000
_SHOWN = 11


def describe(experiment: Experiment, as_json: bool) -> None:
    graph, settings = experiment.load_graph(), experiment.settings
    laplacian = settings.propagation.laplacian(graph, settings)
    exact = eigen.is_exact(laplacian)
    values = eigen.eigenvalues(laplacian) if exact else _quantiles(laplacian)
    response, about = _response(laplacian, values, settings)
    notes = [
        f"The {graph.nodes:,} eigenvalues of {laplacian.symbol} are exact."
        if exact
        else f"These are estimates: {QUANTILES:,} even quantiles of the estimated density of the "
        f"{graph.nodes:,} eigenvalues of {laplacian.symbol}. "
        f"They are exact for up to {eigen.MAX_EXACT_NODES:,} nodes.",
        about,
    ]
    if graph.shortcuts is not None:
        notes.append(f"The graph includes its {counted(len(graph.shortcuts), 'short cut')}.")
    if as_json:
        gains = None if response is None else response.tolist()
        spectrum = {"exact": exact, "laplacian": laplacian.symbol, "eigenvalues": values.tolist()}
        emit({**spectrum, "response": gains, "warnings": graph.warnings, "notes": notes})
        return
    rows = [
        (
            f"{place / max(len(values) - 1, 1):.0%}",
            f"{values[place]:.4f}",
            "-" if response is None else f"{response[place]:.4g}",
        )
        for place in np.unique(np.linspace(0, len(values) - 1, _SHOWN).round().astype(int))
    ]
    table(("quantile", "eigenvalue" if exact else "eigenvalue (estimate)", "response"), rows)
    say("", *notes)


def _quantiles(laplacian: Laplacian) -> np.ndarray:
    centres, share, _ = bands.density(laplacian, False)
    half = (centres[1] - centres[0]) / 2
    edges = np.append(centres - half, centres[-1] + half)
    wanted = (np.arange(QUANTILES) + 0.5) / QUANTILES
    return np.interp(wanted, np.append(0, share.cumsum()), edges).clip(*eigen.extremes(laplacian))


def _response(
    laplacian: Laplacian, values: np.ndarray, settings: Settings
) -> tuple[np.ndarray | None, str]:
    """The propagation's gain at each eigenvalue if it has a fixed one, and a sentence about it."""
    rule, model = settings.propagation, settings.architecture
    check_combination(settings)
    layer = f"The layer type {settings.rule}"
    if not rule.has_response:
        return None, f"{layer} has no fixed response. The app shows a measured one."
    if not rule.has_fixed_response:
        return None, f"{layer} learns its response, so it has none before training."
    with np.errstate(over="ignore", invalid="ignore"):
        response = model.response(rule.response(laplacian)(values), settings)
    if response is None:
        return None, f"The model {settings.model} has no fixed response with these settings."
    of = "of the propagation alone, without weights or activations."
    if "skip" in model.parts_in_force(settings):
        of = (
            f"with the {settings.skip} skip, identity weights and no activations. Trained weights "
            "change how much each layer adds to what skips it."
        )
    return response, (
        f"One hop has the response {rule.gain}. This is the response at depth {settings.depth} {of}"
    )
