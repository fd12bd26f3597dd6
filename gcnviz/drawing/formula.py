"""What a network is, as a formula and in words. Both are put together from the parts in force."""

from string import Template
from typing import Any

from gcnviz.experiment import OPTIONS, Experiment, Option
from gcnviz.nn.parts import NORMS, SKIPS

_NEW_LINE = r",\;\;"
_SHORT = 40  # characters of LaTeX that fit inside σ( ) in the sidebar


def formula(experiment: Experiment, with_model: bool = True) -> list[str]:
    """Lines of LaTeX. Without the model it is one hop, which has no weights."""
    settings, model = experiment.settings, experiment.architecture
    if model.is_opaque:
        return []
    values = {name: Option.format(value) for name, value in vars(settings).items()}
    latex = Template(experiment.propagation.latex).safe_substitute(values)
    layer, *definitions = (line.strip() for line in latex.split(_NEW_LINE))
    if not with_model:
        return [f"H' = {layer.removesuffix(' W')}", *definitions]
    lines = [line.strip() for line in model.latex.split(_NEW_LINE)]
    if not any("BLOCK" in line or "LAYER" in line for line in lines):
        return [*lines, "P = " + layer.removesuffix("H W"), *definitions]
    parts = model.parts_in_force(settings)
    norm, skip = NORMS[parts.get("norm", "none")], SKIPS[parts.get("skip", "none")]
    layer += r" + H W_\text{root}" if settings.root else ""
    if norm.title or settings.root or len(layer) > _SHORT:
        lines.insert(0, "Z = " + layer)
        layer = "Z"
    block = rf"\operatorname{{{norm.title}}}({layer})" if norm.title else layer
    block = rf"\sigma({block})" + (f" + {skip.latex}" if skip.latex else "")
    lines = [line.replace("BLOCK", block).replace("LAYER", layer) for line in lines]
    x = r"(X - \bar X)" if settings.center else "X"
    if settings.dense_ends:
        lines.insert(0, rf"H_\text{{first}} = \sigma({x} W_\text{{in}})")
        lines += [] if model.head else [r"Y = H_\text{last} W_\text{out}"]
    elif settings.center:
        lines.insert(0, r"H_0 = X - \bar X")
    return [*lines, *definitions]


def in_words(experiment: Experiment) -> str:
    """What sets the network apart from the plain GCN. It is empty if nothing does."""
    parts, chosen = experiment.architecture.parts_in_force(experiment.settings), experiment.chosen
    entries: dict[str, Any] = {"model": experiment.architecture, "rule": experiment.propagation}
    said = [
        (OPTIONS[name].words(chosen[name]), entry.about)
        for name, entry in entries.items()
        if name in chosen
    ]
    for name, value in parts.items():
        part = NORMS[value] if name == "norm" else SKIPS[value]
        said.append((part.title, part.about))
    # More would push the pictures down the page, and the formula shows them all.
    return " ".join(f"{title}: {about}" for title, about in said[:2])
