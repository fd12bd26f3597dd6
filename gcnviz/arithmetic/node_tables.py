"""One node's arithmetic, as tables of its real numbers that add up as they are printed."""

from collections.abc import Mapping, Sequence

import numpy as np

from gcnviz.arithmetic.columns import Columns, chosen, shortened, unit_name
from gcnviz.arithmetic.sum_tables import (
    Line,
    Sheet,
    fits,
    last_digit,
    printed,
    printed_alone,
    written,
)
from gcnviz.arithmetic.working import SCORES, Product, Working, remainder_causes
from gcnviz.drawing import Panel
from gcnviz.graph import counted, dense, joined
from gcnviz.nn.step_sums import Term
from gcnviz.runs.run import LiveRun

MOST_ROWS, MOST_PRODUCTS, MOST_MIXES = 5, 4, 3
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def tables(run: LiveRun, work: Working, node: int, layer: int) -> list[Panel]:
    """The neighbours' features, their mix, and each sum from there to the node's embedding."""
    inputs, outputs = _columns(run, work, layer)
    sheets, sources = _mixing(run, work, node, layer, inputs)
    if work.products:
        sheets += _weighing(run, work, layer, inputs, outputs, sources)
        sheets += _parts(work, outputs, sheets[-1], layer == run.output)
    elif work.formula:
        sheets += _formula(run, work, layer, outputs)
    else:
        after = [Line(name, row[outputs.units]) for name, row in work.steps]
        about = "The sums of edited or custom code are not known, so only the result is shown."
        caption = f"{about} {outputs.caption}".strip()
        title = f"{place(run, work, layer)}: the model's result"
        sheets.append(Sheet(title, outputs.names, after=after, caption=caption))
    return printed(sheets, _score_digit(work.output) if layer == run.output else None)


def softmax(run: LiveRun, work: Working, node: int) -> Panel:
    """From attention scores to shares."""
    assert work.scores is not None
    raised = np.exp(work.scores.astype(np.float64) - work.scores.max())
    cells, digit = np.c_[raised, work.coefficients[0]], last_digit(np.abs(work.scores).max())
    first, rest = _first_and_rest(ranked(work, node))
    terms = [
        Line(
            f"{sender_name(run, work.neighbours[j], node)}: {written(work.scores[j], digit)}",
            cells[j],
        )
        for j in first
    ]
    terms += [Line(f"{len(rest):,} more", cells[rest].sum(axis=0))] if len(rest) else []
    sheet = Sheet(
        "Where α comes from: a softmax of the scores",
        ["exp(e − largest)", "share α"],
        terms,
        Line("sum", np.array([raised.sum(), 1])),
        corner="neighbour: score e",
        caption=f"The largest score is {written(work.scores.max(), digit)}.",
        help="e = LeakyReLU(aᵀ[hᵢW, hⱼW]), for this node i and a neighbour j. Each α is its line's "
        "exponential over the sum of them all. Subtracting the largest score changes no share.",
    )
    return printed_alone(sheet, _share_digit(work, 0)) | {"size": "medium gv-compact gv-roomy"}


def contributions_table(run: LiveRun, node: int, scores: np.ndarray, shares: np.ndarray) -> Panel:
    """The winning score as a sum over nodes, from what `working.contributions` gives."""
    score, digit, shares = float(scores.max()), _score_digit(scores), shares.astype(np.float64)
    speakers = np.flatnonzero(shares)
    first, rest = _first_and_rest(speakers[np.argsort(-np.abs(shares[speakers]), kind="stable")])
    terms = [Line(sender_name(run, other, node), shares[[other]]) for other in first]
    if len(rest):
        terms.append(Line(counted(len(rest), "other node"), shares[rest].sum(keepdims=True)))
    winner = shortened(run.graph.class_names[scores.argmax()], 24)
    total, caption = Line(f"score of {winner}", np.array([score])), ""
    remainder, causes = score - shares.sum(), remainder_causes(run)
    cause, largest = joined(causes or ["the model's own formula"]), np.abs(shares).max()
    if 0 < largest < 10.0 ** (digit + 1):  # The score's last digit would round them all away.
        digit = int(np.floor(np.log10(largest))) - 1
    if not fits(abs(score), digit):
        total = Line("all contributions", shares.sum(keepdims=True))
        caption = f"They are tiny beside the score, {written(score, _score_digit(scores))}"
        caption += f". The rest comes from {cause}." if causes else "."
    # With no known cause, what is as small as float32's errors is left to the line for rounding.
    elif abs(remainder) >= max(10.0**digit / 2, 0 if causes else 1e-4 * np.abs(shares).sum()):
        terms.append(Line(f"remainder: {cause}", np.array([remainder])))
        caption = f"With {cause}, the score is not in proportion to the features."
        if abs(shares.sum()) < 0.05 * np.abs(shares).sum():
            caption += " The nodes' pushes for and against cancel, and each still has its effect."
    if not largest:
        caption = "No node contributes: a small change to any features leaves the score as it is."
    sheet = Sheet(
        f"Where the score of {winner} comes from",
        ["contribution"],
        terms,
        total,
        caption=caption,
        help="A node's contribution is its input times the gradient of the winning score. That is "
        "a slope, so the contributions make up the whole score only if doubling every input would "
        "double it, as with ReLU and no bias, norm or attention.",
    )
    return printed_alone(sheet, digit)


def ranked(work: Working, node: int) -> np.ndarray:
    """Places in `work.neighbours`: the node itself, then the largest coefficients first."""
    strongest = np.argsort(-np.abs(work.coefficients).max(axis=0, initial=0), kind="stable")
    return strongest[np.argsort(work.neighbours[strongest] != node, kind="stable")]


def printed_shares(work: Working, places: np.ndarray, term: int = 0) -> list[str]:
    """The coefficients at these places in `work.neighbours`, as the tables print them."""
    return [written(share, _share_digit(work, term)) for share in work.coefficients[term, places]]


def holds_scores(run: LiveRun, work: Working, layer: int) -> bool:
    """Whether the layer's result has a number for each class."""
    return (layer == run.output or run.counts_steps) and len(work.output) == run.graph.classes


def place(run: LiveRun, work: Working, layer: int) -> str:
    """'Layer 2', or 'Layer 2, head 3'."""
    head = "" if work.scores is None else f", head {work.first_unit // len(work.output) + 1}"
    return f"{run.layer_noun.capitalize()} {layer}{head}"


def _columns(run: LiveRun, work: Working, layer: int) -> tuple[Columns, Columns]:
    """The inputs and the outputs to show: the largest, or of class scores the highest."""
    graph, output = run.graph, work.output
    if holds_scores(run, work, layer):
        outputs = chosen(output, graph.class_names.__getitem__, "classes")
    else:
        # Going by z shows units that the activation silences, beside the two that end up largest.
        sizes = np.abs(work.z if work.z is not None and work.z.shape == output.shape else output)
        sizes[np.argsort(-np.abs(output))[:2]] = np.inf
        outputs = chosen(sizes, lambda unit: unit_name(work.first_unit + unit), "units")
    if work.formula:
        return outputs, outputs
    sizes = np.abs(work.sums).max(axis=0, initial=0)
    if work.reads_features:
        return chosen(sizes, graph.feature_name, "features"), outputs
    return chosen(sizes, unit_name, "units"), outputs


def _mixing(
    run: LiveRun, work: Working, node: int, layer: int, columns: Columns
) -> tuple[list[Sheet], dict[int, Sheet]]:
    """The neighbours' rows and their mixes, and for each term the sheet that holds its row."""
    if not len(work.coefficients):
        return [], {}
    inputs = dense(work.inputs[:, columns.units]).astype(np.float64)
    first, rest = _first_and_rest(ranked(work, node))
    names = {j: sender_name(run, work.neighbours[j], node) for j in first}
    captions = [f"{len(first)} of {len(work.neighbours):,} nodes." if len(rest) else ""]
    captions += [columns.caption, _preparation(run) if work.reads_features else ""]
    rows = Sheet(
        f"{place(run, work, layer)}, first: the inputs that it reads",
        columns.names,
        after=[Line(names[j], inputs[j]) for j in first],
        corner="input of",
        caption=" ".join(filter(None, captions)) if len(first) else "It has no neighbours.",
        help="What this node and its neighbours hold before this step. The next tables use them.",
        name="rows",
    )
    mixes: list[Sheet] = []
    sources, suffixes, sums = {}, marks(run, work, layer), work.sums
    for k, shares in enumerate(work.coefficients):
        is_attention = work.scores is not None and k == 0
        if work.products and not is_attention and np.array_equal(shares, work.neighbours == node):
            sources[k] = rows  # This term takes the node's own row as it is.
            continue
        if len(mixes) == MOST_MIXES:
            mixes[-1].caption = "The later matrices of weights each get a mix in the same way."
            continue
        terms = [Line(names[j], shares[j] * inputs[j], shares[j]) for j in first if shares[j]]
        if more := np.count_nonzero(shares[rest]):
            terms.append(Line(f"{more:,} more", shares[rest] @ inputs[rest]))
        sources[k] = Sheet(
            "Then: add up the messages" + (f", for W{suffixes[k]}" if len(suffixes) > 1 else ""),
            columns.names,
            terms,
            Line("mix", sums[k, columns.units]),
            corner=f"{'α' if is_attention else 'c'} × input of",
            factor_digit=_share_digit(work, k),
            help="A message is a line of the first table times that neighbour's coefficient: an "
            "entry c of the layer's propagation matrix, or its attention α. Their sum is the mix.",
            name="mix",
        )
        mixes.append(sources[k])
    return [rows, *mixes], sources


def _weighing(
    run: LiveRun,
    work: Working,
    layer: int,
    inputs: Columns,
    outputs: Columns,
    sources: Mapping[int, Sheet],
) -> list[Sheet]:
    """The product with the weights, or the two products of a layer that has an MLP."""
    assert work.z is not None
    *inner, last = work.products
    z, symbols = Line("z", work.z), [f"W{mark}" for mark in marks(run, work, layer)]
    if not inner:
        return [_product("multiply by the weights", last, z, inputs, outputs, sources, symbols)]
    activated, m = last.rows[0], Line("m", inner[0].value)
    middle = chosen(np.abs(activated), unit_name, "units")
    first = _product("the first layer of its MLP", inner[0], m, inputs, middle, sources, symbols)
    first.after = [Line(f"{run.settings.activation}(m)", activated[middle.units])]
    second = _product("the second layer of its MLP", last, z, middle, outputs, {0: first}, ["W′"])
    return [first, second]


def _product(
    title: str,
    product: Product,
    total: Line,
    inputs: Columns,
    outputs: Columns,
    sources: Mapping[int, Sheet],
    symbols: Sequence[str] = ("W",),
) -> Sheet:
    """The largest numbers of the earlier sheets, each times its row of the weights."""
    rows, units = product.rows.astype(np.float64), outputs.units
    weights = product.weights[:, :, units].astype(np.float64)
    names = dict(zip(inputs.units, inputs.names, strict=True))
    # The matrices take turns, so that each shows its largest number before any shows a second.
    turns = [
        (turn, k, i)
        for k in sources
        for turn, i in enumerate(inputs.units[np.argsort(-np.abs(rows[k, inputs.units]))])
        if rows[k, i]
    ]
    terms, others = [], rows.copy()
    for k, i in sorted((k, i) for _, k, i in sorted(turns)[:MOST_PRODUCTS]):
        name = f"{symbols[k]}[{names[i]}]"
        terms.append(Line(name, rows[k, i] * weights[k, i], rows[k, i], sources[k]))
        others[k, i] = 0
    if more := np.count_nonzero(others):
        terms.append(Line(f"{more:,} more", np.einsum("ki,kio->o", others, weights)))
    if isinstance(product.bias, np.ndarray):
        terms.append(Line("the bias", product.bias[units]))
    return Sheet(
        f"Then: {title}",
        outputs.names,
        terms,
        Line(total.name, total.values[units]),
        caption=outputs.caption,
        help="Each line is a number from the tables before, times its row of the weights. An input "
        "that is zero adds nothing, and has no line.",
    )


def _parts(work: Working, columns: Columns, last: Sheet, is_output: bool) -> list[Sheet]:
    """The norm and the skip. A step that is no sum goes under the total before it."""
    assert work.z is not None
    steps = [Line(name, row[columns.units]) for name, row in work.steps]
    if last.total and is_output and np.array_equal(work.output, work.z):
        last.total = last.total._replace(name=SCORES)
        return []
    sheets = []
    if work.normed:
        sheets = _norm(work, columns, steps.pop(0))
        last = sheets[-1]
    if work.skip is not None:
        terms = [steps.pop(), Line("the skip", work.skip[columns.units])]
        total = Line("new embedding", work.output[columns.units])
        about = "The skip is this node's own embedding from an earlier layer."
        sheets.append(Sheet("Then: add the skip", columns.names, terms, total, help=about))
    last.after = [*last.after, *steps]
    return sheets


def _norm(work: Working, columns: Columns, result: Line) -> list[Sheet]:
    assert work.normed and work.z is not None
    norm, units = work.normed, columns.units
    z, mean, deviation = work.z[units].astype(np.float64), norm.mean[units], norm.deviation[units]
    centring = Sheet(
        f"Then: {norm.title} takes away the mean",
        columns.names,
        [Line("z", z), Line("minus the mean", -mean)],
        Line("centred", z - mean),
        [Line("deviation", deviation)],
        caption=norm.about,
    )
    dividing = Sheet(f"Then: {norm.title} divides by the deviation", columns.names)
    if norm.scale is None or norm.shift is None:
        dividing.after = [result._replace(name="centred ÷ deviation")]
    else:
        scaled = Line("γ × centred ÷ deviation", norm.scale[units] * (z - mean) / deviation)
        dividing.terms, dividing.total = [scaled, Line("the shift β", norm.shift[units])], result
        dividing.given = {"the scale γ": norm.scale[units]}
        dividing.help = "Each unit learns its scale γ and its shift β."
    return [centring, dividing]


def _formula(run: LiveRun, work: Working, layer: int, columns: Columns) -> list[Sheet]:
    """The sums that a model gives for its own step."""
    sheets: list[Sheet] = []
    units, known = columns.units, {"mix"}
    for total in work.formula:
        terms, given = [], {}
        factors = [term.factor for term in total.terms]
        for term in total.terms:
            if term.weights is not None:
                sheets.append(_term_product(term, columns, sheets[-1] if sheets else None))
            elif term.name not in known and term.factor != 1:
                given[term.name] = term.row.numpy()[units]
            name = term.name if term.weights is None else f"{term.name}W"
            factor = None if term.factor == 1 else term.factor
            terms.append(Line(name, term.value.numpy()[units], factor))
        result, after = Line(total.name, total.value.numpy()[units]), []
        if total is work.formula[-1]:
            after = [Line(name, row[units]) for name, row in work.steps]
            if not total.activated:
                result = Line(SCORES if layer == run.output else total.name, work.output[units])
        sheet = Sheet(f"Then: {total.title}", columns.names, terms, result, after, given)
        sheet.caption, sheet.factor_digit = total.about, _factor_digit(np.array(factors))
        sheets.append(sheet)
        known.add(total.name)
    return sheets


def _term_product(term: Term, columns: Columns, source: Sheet | None) -> Sheet:
    assert term.weights is not None
    product = Product(term.row.numpy()[None], term.weights.numpy()[None], 0.0)
    title, total = f"multiply {term.name} by the weights", Line(f"{term.name}W", product.value)
    return _product(title, product, total, columns, columns, {0: source} if source else {})


def marks(run: LiveRun, work: Working, layer: int) -> list[str]:
    """What tells a layer's matrices of weights apart."""
    layers, terms = run.network.model.graph_layers, len(work.coefficients)
    if layer <= len(layers) and layers[layer - 1].root is not None:
        return ["", "_root"]
    return [str(k).translate(_SUBSCRIPTS) if terms > 1 else "" for k in range(terms)]


def _preparation(run: LiveRun) -> str:
    """What a reader must know of the network's input."""
    scaling = "" if run.graph.has_identity_features else run.settings.scaling(run.graph)
    kind = "counts" if run.graph.scaling == "rows" else "word weights"
    changes = [f"Each node's {kind} are divided by their sum."] if scaling == "rows" else []
    changes += ["The features are standardised."] if scaling == "columns" else []
    changes += ["Each feature marks one node."] if run.graph.has_identity_features else []
    changes += ["Each feature has its mean taken away."] if run.settings.center else []
    return " ".join(changes)


def _score_digit(scores: np.ndarray) -> int:
    """It depends on the scores alone, so a score reads the same in every table that has it."""
    return last_digit(np.abs(scores).max())


def _share_digit(work: Working, term: int) -> int:
    shares = work.coefficients[term]
    return _factor_digit(shares) if work.scores is None else last_digit(shares.max())


def _factor_digit(factors: np.ndarray) -> int:
    """Small whole factors, as in a plain sum, are printed with no decimals."""
    largest = np.abs(factors).max(initial=0)
    return 0 if largest < 1000 and not (factors % 1).any() else last_digit(largest)


def _first_and_rest(order: np.ndarray) -> list[np.ndarray]:
    """A single one left over is shown too, as it takes no more room than a line for the rest."""
    return np.split(order, [MOST_ROWS + (len(order) == MOST_ROWS + 1)])


def sender_name(run: LiveRun, other: int, node: int) -> str:
    return "itself" if other == node else shortened(run.graph.node_title(other))
