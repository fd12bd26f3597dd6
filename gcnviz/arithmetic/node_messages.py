"""One node's arithmetic as moving messages: the numbers of its Working, in strips and sentences."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gcnviz.arithmetic import node_tables
from gcnviz.arithmetic.columns import shortened, unit_name
from gcnviz.arithmetic.working import OWN_STEP, Working, heads
from gcnviz.drawing import Panel, panels
from gcnviz.drawing.messages import Mix, Sender, Stage, Strip, Words, messages
from gcnviz.graph import capitalised, counted, dense, joined
from gcnviz.runs.run import LiveRun

MOST_CELLS, CHOSEN_CELLS = 40, 24
MOST_SENDERS, MOST_MIXES = 7, 4
SAME_SCALE = 3
"""Strips share a colour scale until their sizes differ by this factor."""
HELP = (
    "A strip is a vector, with a cell for each number. A message is a node's vector times its "
    "coefficient. The thickest edge has the largest coefficient, and a dashed one is negative. A "
    "long vector shows only its largest entries. Point at a cell for its value, or at a stage for "
    "what it does. Click a sender to move to it."
)


class Cells(NamedTuple):
    """The `units` of a vector that its strip shows."""

    units: np.ndarray
    names: list[str]
    holds: str

    def strip(self, label: str, vector: np.ndarray) -> Strip:
        values = np.asarray(vector, np.float64)[self.units]
        return Strip(label, values, names=self.names, holds=self.holds)


def panel(run: LiveRun, work: Working, node: int, layer: int) -> Panel:
    inputs, outputs = _inputs_and_outputs(run, work, layer)
    mixes = list(_mixes(run, work, node, layer, inputs))
    stages = list(_stages(run, work, layer, outputs))
    words = _words(run, work, node, layer)
    if all(np.isfinite(strip.values).all() for strip in _strips(mixes, stages)):
        mixes, stages = _scaled(mixes, stages)
    else:
        mixes, stages, words = [], [], replace(words, finished="These numbers overflowed.")
    title = f"{node_tables.place(run, work, layer)}: the messages to {run.graph.node_title(node)}"
    return messages(title, mixes, stages, words, story=title, help=HELP, size="medium gv-roomy")


def _cells(sizes: np.ndarray, name: Callable[[int], str], noun: str) -> Cells:
    """All of a short vector, or the largest entries of a long one in their own order."""
    count = len(sizes) if len(sizes) <= MOST_CELLS else CHOSEN_CELLS
    units = np.sort(np.argsort(-sizes, kind="stable")[:count])
    part = f"{count} of " if count < len(sizes) else ""
    return Cells(units, [shortened(name(u), 40) for u in units], part + counted(len(sizes), noun))


def _inputs_and_outputs(run: LiveRun, work: Working, layer: int) -> tuple[Cells, Cells]:
    if node_tables.holds_scores(run, work, layer):
        outputs = _cells(work.output, run.graph.class_names.__getitem__, "score")
    else:
        outputs = _cells(np.abs(work.output), lambda u: unit_name(work.first_unit + u), "unit")
    if work.formula:
        return outputs, outputs
    sizes = np.abs(work.sums).max(axis=0, initial=0)
    if work.reads_features:
        return _cells(sizes, run.graph.feature_name, "feature"), outputs
    return _cells(sizes, unit_name, "unit"), outputs


def _mixes(run: LiveRun, work: Working, node: int, layer: int, cells: Cells) -> Iterator[Mix]:
    """A sum for each matrix of weights. They share the room for senders."""
    drawn, marks = work.coefficients[:MOST_MIXES], node_tables.marks(run, work, layer)
    singles = sum(np.count_nonzero(shares) <= 1 for shares in drawn)
    room = max(3, (MOST_SENDERS - singles) // max(len(drawn) - singles, 1))
    for k, shares in enumerate(drawn):
        order = np.lexsort((-np.abs(shares), work.neighbours != node))
        order = order[shares[order] != 0]
        first, rest = np.split(order, [room - (len(order) > room)])
        senders = []
        for j, share in zip(first, node_tables.printed_shares(work, first, k), strict=True):
            other = int(work.neighbours[j])
            strip = cells.strip(
                node_tables.sender_name(run, other, node), dense(work.inputs[[j]])[0]
            )
            action = None if other == node else panels.set_knobs(node=other)
            senders.append(Sender(strip, float(shares[j]), f"× {share}", action))
        if len(rest):
            strip = cells.strip(f"{len(rest):,} more", shares[rest] @ work.inputs[rest])
            senders.append(Sender(strip, None, "summed"))
        label = f"Sum for W{marks[k]}" if len(marks) > 1 else "Sum"
        yield Mix(senders, cells.strip(label, work.sums[k]))


def _stages(run: LiveRun, work: Working, layer: int, cells: Cells) -> Iterator[Stage]:
    """From the sums to the model's own result."""
    model, steps = run.network.model, [row for _, row in work.steps]
    if work.products:
        yield from _weighing(run, work, cells)
    yield from _formula(work, cells)
    if work.steps and work.steps[0][0] == OWN_STEP:
        sentence = "The model's own code then gives this result. Its sums are not known."
        yield Stage("=", sentence, cells.strip("Result", work.output))
    elif work.formula:
        yield from (_activation(run, cells, row) for row in steps)
    elif layer <= len(model.blocks):
        norm, skip = model.blocks[layer - 1].norm, model.blocks[layer - 1].skip
        if norm.title:
            sentence = f"{norm.title} {norm.about[0].lower()}{norm.about[1:]}"
            yield Stage("N", sentence, cells.strip(f"After {norm.title}", steps[0]))
        if model.activation_step:
            yield _activation(run, cells, steps[-1])
        if work.skip is not None:
            source = "this layer's input" if skip.uses()[0] else "the first layer's output"
            sentence = f"The skip connection adds the node's own embedding from {source}."
            given = [cells.strip("From the skip", work.skip)]
            yield Stage("+", sentence, cells.strip("With the skip", work.output), given)


def _weighing(run: LiveRun, work: Working, cells: Cells) -> Iterator[Stage]:
    """The product with the weights, or the two products of a layer that has an MLP."""
    assert work.z is not None
    first, *second = work.products
    count, inputs, outputs = first.weights.shape
    bias = " A bias is added." if isinstance(first.bias, np.ndarray) else ""
    sentence = (
        f"The sum is multiplied by the learned weights W, which turn {counted(inputs, 'number')} "
        f"into {outputs:,}. All nodes share the same W."
        if count == 1
        else f"Each of the {count} sums is multiplied by its own learned weights, and the "
        "products are added up."
    ) + bias
    label = "Sum × weights" if count == 1 else "Sums × weights"
    if second:
        middle = _cells(np.abs(first.value), unit_name, "unit")
        yield Stage("W", sentence, middle.strip(label, first.value))
        if run.network.model.activation_step:
            yield _activation(run, middle, second[0].rows[0])
        sentence = f"This layer has a small network (MLP), so second weights W′ follow.{bias}"
    yield Stage("W", sentence, cells.strip("× weights W′" if second else label, work.z))


def _activation(run: LiveRun, cells: Cells, row: np.ndarray) -> Stage:
    (title,) = run.network.model.activation_step or ["Identity"]
    does = "is applied to each number by itself."
    if run.settings.activation == "relu" and (row >= 0).all():
        does = f"sets every negative number to 0, which leaves {np.count_nonzero(row)} of "
        does += f"{len(row)} active."
    return Stage("σ", f"The activation, {title}, {does}", cells.strip(f"After {title}", row))


def _formula(work: Working, cells: Cells) -> Iterator[Stage]:
    """The sums that a model gives for its own step."""
    known = {"mix"}
    for total in work.formula:
        others = [term for term in total.terms if term.name not in known]
        given = [cells.strip(capitalised(term.name), term.row.numpy()) for term in others]
        terms = [
            ("" if term.factor == 1 else f"{term.factor:.3g} × ".replace("-", "−"))
            + (term.name if term.weights is None else f"{term.name}W")
            for term in total.terms
        ]
        is_last = total is work.formula[-1] and not total.activated
        value = work.output if is_last else total.value.numpy()
        result = cells.strip(capitalised(total.title), value)
        formula = "" if terms == ["mix"] else f" Here {total.name} = {' + '.join(terms)}."
        sign = "W" if any(term.weights is not None for term in total.terms) else "+"
        yield Stage(sign if formula else "=", total.about + formula, result, given)
        known.add(total.name)


def _words(run: LiveRun, work: Working, node: int, layer: int) -> Words:
    if not len(work.coefficients):
        why = (
            "Only the result is shown. This step is your own or edited code, or it does not use "
            "the graph, so its messages are not known."
        )
        return Words("", "", why, why, why)
    name, count = capitalised(shortened(run.graph.node_title(node))), len(work.coefficients)
    what = "features" if work.reads_features else "embedding" if work.products else "vector"
    whom, has_others = _senders(run, work, node), bool((work.neighbours != node).any())
    factor = "coefficient" if work.scores is None else "attention"
    if has_others:
        sending = f"{name} gets a message from {whom}: the sender's {what}, times the {factor} on "
        sending += "its edge."
    else:
        is_isolated = not run.graph.adjacency[[node]].nnz
        why = f"{name} has no neighbours" if is_isolated else "This layer ignores its neighbours"
        gets = f"only its own {what}" if len(work.neighbours) else "no message at all"
        sending = f"{why}, so the node gets {gets}."
    summing = "The messages are added up, cell by cell. This sum is called the mix."
    if count > 1:
        summing = f"This layer has {count} weight matrices, and each gets its own sum of messages."
        summing += f" The first {MOST_MIXES} are drawn." if count > MOST_MIXES else ""
    opening = f"{name} adds up messages from {whom}." if has_others else sending
    heading = "Features" if work.reads_features else "Inputs"
    return Words(heading, factor, sending, summing, f"{opening} {_outcome(run, work, layer)}")


def _senders(run: LiveRun, work: Working, node: int) -> str:
    """'itself and 3 neighbours'. A filter of several hops also hears from nodes further away."""
    others = work.neighbours[work.neighbours != node]
    near = int(np.isin(others, run.graph.adjacency[[node]].indices).sum())
    parts = {
        "itself": len(work.neighbours) - len(others),
        counted(near, "neighbour"): near,
        counted(len(others) - near, "more distant node"): len(others) - near,
    }
    return joined([words for words, count in parts.items() if count] or ["no node"])


def _outcome(run: LiveRun, work: Working, layer: int) -> str:
    if layer < run.output:
        is_part = heads(run, layer) > 1
        what = "this head's part of its new embedding" if is_part else "its new embedding"
        what = "its vector after this step" if run.counts_steps else what
        return f"The last strip is {what}" + ("." if work.output.any() else ", which is all 0.")
    best = np.flatnonzero(work.output == work.output.max())
    winner = shortened(run.graph.class_names[best[0]], 24) if len(best) == 1 else "no single class"
    return f"The last strip holds its class scores, and {winner} has the highest."


def _strips(mixes: Sequence[Mix], stages: Sequence[Stage]) -> Iterator[Strip]:
    for mix in mixes:
        yield from (mix.total, *(sender.strip for sender in mix.senders))
    for stage in stages:
        yield from (stage.result, *stage.given)


def _scaled(mixes: Sequence[Mix], stages: Sequence[Stage]) -> tuple[list[Mix], list[Stage]]:
    """With their colour scales. Only weights and norms may start a finer one, so that a number
    which an activation or a sum passes on keeps its colour.
    """

    def largest(strips: Iterator[Strip]) -> float:
        return max((float(np.abs(strip.values).max(initial=0)) for strip in strips), default=0)

    limits, scales = [largest(_strips(mixes, []))], []
    for stage in stages:
        size, limit = largest(_strips([], [stage])), limits[-1]
        has_shrunk = 0 < SAME_SCALE * size < limit and stage.sign in ("W", "N")
        if has_shrunk or size > SAME_SCALE * limit > 0:
            limits.append(size)
        limits[-1] = max(limits[-1], size)
        scales.append(len(limits) - 1)

    def on(strip: Strip, scale: int = 0) -> Strip:
        return replace(strip, limit=limits[scale] or 1.0)

    return (
        [Mix([replace(s, strip=on(s.strip)) for s in mix.senders], on(mix.total)) for mix in mixes],
        [
            replace(stage, result=on(stage.result, k), given=[on(each, k) for each in stage.given])
            for stage, k in zip(stages, scales, strict=True)
        ],
    )
