"""The two ways in: `read` for uploads, and `load` for paths and objects."""

import os
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from gcnviz.data.files.account import Account, Misfit, Offer, ReadingWarning, Refusal, SeveralGraphs
from gcnviz.data.files.build import build
from gcnviz.data.files.choices import Choices, Reading
from gcnviz.data.files.formats import FORMATS, delimited
from gcnviz.data.files.objects import from_object
from gcnviz.data.files.parts import MATRIX, Format, Parts, listed
from gcnviz.data.files.text_grid import is_table
from gcnviz.data.files.unpack import PACKED, from_disk, is_wanted, unpacked
from gcnviz.data.files.unsupported import UNREAD
from gcnviz.errors import UserError
from gcnviz.graph import Graph
from gcnviz.text_files import decoded, encodings_of

SUFFIXES = (*(suffix for format in FORMATS for suffix in format.suffixes), *PACKED)
_STAND_INS = ("<!doctype html", "version https://git-lfs")
_WHOLE_GRAPH = Choices("source", "target", "", "id", "class", (MATRIX,))
_NOT_ASCII = re.compile(r"\w{0,12}[^\0-\x7f]\w{0,12}")
_COMMENTS = r"(?:(?:#|//|%(?!%?matrixmarket)).*|\s)*+"


def load(
    *sources: Any,
    label: str | None = None,
    source: str | None = None,
    target: str | None = None,
    weight: str | None = None,
    features: Sequence[str] | None = None,
    node: str | None = None,
    layout: str | None = None,
    keep: str | None = None,
    sides: str | None = None,
    graphs: str | None = None,
    unlabelled: str | int | None = None,
) -> Graph:
    """A Graph from files, a folder, a networkx graph, a SciPy matrix or a PyTorch Geometric Data.

    The keywords are those of Choices. `graph.warnings` has each guess or loss that could change a
    result, and these are also shown on stderr. `graph.notes` has the rest.

        load("edges.csv", "nodes.csv", label="party")
    """
    if features is not None:
        features = (features,) if isinstance(features, str) else tuple(features)
    answers = layout, keep, sides, graphs, None if unlabelled is None else str(unlabelled)
    account = Account(Choices(source, target, weight, node, label, features, *answers))
    try:
        reading = _read_sources(sources, account)
    except Refusal as refusal:
        refusal.args = (" ".join([str(refusal), *map(_as_flags, refusal.offers)]),)
        raise
    if reading.ambiguous:
        raise UserError(
            f"{reading.graph.name}: the class could be any of {listed(reading.candidates, 50)}. "
            'Choose one with --label (in Python, label=), or "" for none.'
        )
    for warning in reading.graph.warnings:
        warnings.warn(warning, ReadingWarning, stacklevel=2)
    return reading.graph


def _as_flags(offer: Offer) -> str:
    flags = " ".join(f'--{name} "{value}"' for name, value in offer.choices.items())
    keywords = ", ".join(f'{name}="{value}"' for name, value in offer.choices.items())
    return f"{offer.words}: {flags} (in Python, {keywords})."


def _read_sources(sources: Sequence[Any], account: Account) -> Reading:
    if all(isinstance(path, str | os.PathLike) for path in sources):
        paths = (Path(path).expanduser() for path in sources)
        return _read_files(from_disk(paths, account), account)
    if len(sources) > 1:
        raise UserError("Give either paths or one graph object.")
    kind = type(sources[0]).__name__
    with _blaming(f"The {kind}", "a graph"):
        parts = from_object(sources[0], account)
    return build(parts, account, kind)


def read(files: Mapping[str, bytes], choices: Choices = Choices()) -> Reading:  # noqa: B008
    """Read files, given by name, or raise a Refusal. An ambiguous class is no refusal.

    Choices outlast files on the Data page, so those that do not fit these are passed over.
    """
    idle: dict[str, Any] = {}
    while True:
        account = Account(choices)
        try:
            return replace(_read_files(files, account), idle=idle)
        except Misfit as misfit:
            name, wanted = misfit.choice, getattr(choices, misfit.choice)
            idle[name] = misfit.lacking or wanted
            rest = tuple(n for n in wanted if n not in misfit.lacking) if misfit.lacking else None
            choices = replace(choices, **{name: rest})  # type: ignore[arg-type]
        except UserError as error:
            refusal = error if isinstance(error, Refusal) else Refusal(str(error))
            refusal.menus, refusal.idle = account.menus, idle
            raise refusal from None


def _read_files(files: Mapping[str, bytes], account: Account) -> Reading:
    groups = _by_format(dict(sorted(unpacked(files, account).items())), account)
    found: dict[str, Parts | Graph] = {}
    for format, group in groups.items():
        batches: Mapping[str, Any] = {next(iter(group)): group} if format.together else group
        for name, content in batches.items():
            with _blaming(name, format.name):
                found[name] = format.read(name, content, account)
    kinds = " and ".join(format.name for format in groups)
    whole = _combined(found)
    if isinstance(whole, Parts):
        return build(whole, account, kinds)
    for choice, _ in account.asked.keywords.items() - _WHOLE_GRAPH.keywords.items():
        raise Misfit(f"{whole.name}: {kinds} files have no columns to choose.", choice)
    notes, doubts = (*account.notes, *whole.notes), (*account.warnings, *whole.warnings)
    return Reading(replace(whole, notes=notes, warnings=doubts), kinds, _WHOLE_GRAPH)


def _by_format(files: Mapping[str, bytes], account: Account) -> dict[Format, dict[str, Any]]:
    """Whole layouts claim their files first. Then a text's opening decides, and then a suffix."""
    claimed = {name: format for format in FORMATS for name in format.claims(files)}
    groups: dict[Format, dict[str, Any]] = {}
    for name, content in files.items():
        # Openings are ASCII, whatever the encoding.
        head = re.sub(rb"\r+\n?", b"\n", content[:20_000].replace(b"\0", b"")).decode("latin-1")
        if (head := head.lstrip("ï»¿þÿ")).lstrip().lower().startswith(_STAND_INS):
            raise UserError(f"{name} is a web page or a Git LFS pointer. Download the raw file.")
        named = [f for f in (*UNREAD, *FORMATS) if _opens(head, f)]
        named += [f for f in (*FORMATS, *UNREAD) if name.lower().endswith(f.suffixes)]
        is_text = is_wanted(name) and (len(files) == 1 or is_table(head))
        if not (format := claimed.get(name) or next(iter(named), is_text and delimited.FORMAT)):
            account.warn(f"Left out {name}, which is no table and in no supported format.")
        elif not content:
            raise UserError(f"{name} is empty.")
        else:
            groups.setdefault(format, {})[name] = content
    if not groups:
        formats = f"Any table of text is read, and so are {', '.join(SUFFIXES)}."
        raise UserError(f"{', '.join(files) or 'This'} is in no supported format. {formats}")
    texts = {name: group for format, group in groups.items() if not format.binary for name in group}
    for name, encoding in encodings_of({name: files[name] for name in texts}).items():
        text = texts[name][name] = decoded(name, files[name], encoding)
        if "utf" not in encoding.lower() and not text.isascii():
            odd = listed(dict.fromkeys(_NOT_ASCII.findall(text[:100_000])), 8) or "its names"
            account.note(f"Read {name} as {encoding}. Save it as UTF-8 if any looks wrong: {odd}.")
    return groups


def _opens(head: str, format: Format) -> bool:
    return bool(format.opening and re.match(f"(?i){_COMMENTS}(?:{format.opening})", head))


def _combined(found: Mapping[str, Parts | Graph]) -> Parts | Graph:
    """At most one file's graph, with the tables and masks of the others."""
    loose = {n: p for n, p in found.items() if isinstance(p, Parts) and p.edges is None}
    graphs = [name for name in found if name not in loose]
    whole = found[graphs[0]] if graphs else Parts()
    if len(graphs) > 1 or (loose and isinstance(whole, Graph)):
        raise SeveralGraphs(f"{listed(found)} are not one graph. Give the files of one at a time.")
    if isinstance(whole, Parts):
        for parts in loose.values():
            whole.tables += parts.tables
            whole.masks += parts.masks
    return whole


@contextmanager
def _blaming(name: str, kind: str) -> Iterator[None]:
    """Parsers raise errors of many types on bad input, and their words give the place and cause."""
    try:
        yield
    except UserError:
        raise
    except (MemoryError, OverflowError) as error:
        raise UserError(f"{name} declares a size that is far past the limits.") from error
    except Exception as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)[:300]
        raise UserError(f"{name} cannot be read as {kind}: {cause.rstrip('.')}.") from error
