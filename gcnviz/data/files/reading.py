"""The two ways in: `read` for uploads, and `load` for paths and objects."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import Any

from gcnviz.data.files.build import build
from gcnviz.data.files.choices import Choices, Reading
from gcnviz.data.files.formats import FORMATS
from gcnviz.data.files.objects import from_object
from gcnviz.data.files.parts import MATRIX, Format, Parts, listed
from gcnviz.data.files.unpack import PACKED, from_disk, unpacked
from gcnviz.errors import UserError
from gcnviz.graph import Graph

SUFFIXES = (*(suffix for format in FORMATS for suffix in format.suffixes), *PACKED)
_STAND_INS = (b"<!doctype html", b"version https://git-lfs")
_WHOLE_GRAPH = Choices("source", "target", "", "id", "class", (MATRIX,))


def load(
    *sources: Any,
    label: str | None = None,
    source: str | None = None,
    target: str | None = None,
    weight: str | None = None,
    features: Sequence[str] | None = None,
    node: str | None = None,
) -> Graph:
    """A Graph from files, a folder, a networkx graph, a SciPy matrix or a PyTorch Geometric Data.

    The keywords name columns, as in Choices. `graph.notes` lists all that was guessed or changed.

        load("edges.csv", "nodes.csv", label="party")
    """
    if features is not None:
        features = (features,) if isinstance(features, str) else tuple(features)
    choices = Choices(source, target, weight, node, label, features)
    if all(isinstance(path, str | os.PathLike) for path in sources):
        reading = read(from_disk((Path(path).expanduser() for path in sources), _wanted), choices)
    elif len(sources) == 1:
        kind = type(sources[0]).__name__
        with _blaming(f"The {kind}", "a graph"):
            parts = from_object(sources[0])
        reading = build(parts, choices, kind)
    else:
        raise UserError("Give either paths or one graph object.")
    if reading.ambiguous:
        raise UserError(
            f"{reading.graph.name}: the class could be any of {listed(reading.candidates, 50)}. "
            'Choose one with --label (in Python, label=), or "" for none.'
        )
    return reading.graph


def read(files: Mapping[str, bytes], choices: Choices = Choices()) -> Reading:  # noqa: B008
    """Read files, given by name. An ambiguous class is reported in the Reading, and not raised."""
    groups: dict[Format, dict[str, bytes]] = {}
    for name, content in sorted(unpacked(files, _wanted).items()):
        if (format := _format(name)) is None:
            raise UserError(f"{name} is in no supported format. These are: {', '.join(SUFFIXES)}.")
        if not content:
            raise UserError(f"{name} is empty.")
        if content[:100].lstrip().lower().startswith(_STAND_INS):
            raise UserError(f"{name} is a web page or a Git LFS pointer. Download the raw file.")
        groups.setdefault(format, {})[name] = content
    if not groups:
        raise UserError(f"There is no graph file to read. These are: {', '.join(SUFFIXES)}.")
    found: dict[str, Parts | Graph] = {}
    for format, group in groups.items():
        batches: Mapping[str, Any] = {next(iter(group)): group} if format.together else group
        for name, content in batches.items():
            with _blaming(name, format.name):
                found[name] = format.read(name, content)
    kinds = " and ".join(format.name for format in groups)
    whole = _combined(found)
    if isinstance(whole, Parts):
        return build(whole, choices, kinds)
    if any(vars(choices)[key] not in (None, used) for key, used in vars(_WHOLE_GRAPH).items()):
        raise UserError(f"{whole.name}: {kinds} files have no columns to choose.")
    return Reading(whole, kinds, _WHOLE_GRAPH)


def _combined(found: Mapping[str, Parts | Graph]) -> Parts | Graph:
    """At most one file's graph, with the tables of the others."""
    loose = {n: p for n, p in found.items() if isinstance(p, Parts) and p.edges is None}
    graphs = [name for name in found if name not in loose]
    whole = found[graphs[0]] if graphs else Parts()
    if len(graphs) > 1 or (loose and isinstance(whole, Graph)):
        raise UserError(f"{listed(found)} are not one graph. Give the files of one at a time.")
    if isinstance(whole, Parts):
        for parts in loose.values():
            whole.tables += parts.tables
            whole.notes += parts.notes
    return whole


def _format(name: str) -> Format | None:
    name = PurePath(name).name.lower()
    by_suffix = [format for format in FORMATS if name.endswith(format.suffixes)]
    return next(iter(by_suffix or [f for f in FORMATS if name.startswith(f.prefixes)]), None)


def _wanted(name: str) -> bool:
    """Whether a file found in a folder or an archive is part of the graph."""
    aside = name.lower().startswith((".", "~", "readme", "licen"))
    return not aside and (name.lower().endswith(PACKED) or _format(name) is not None)


@contextmanager
def _blaming(name: str, kind: str) -> Iterator[None]:
    """Parsers raise errors of many types on bad input, and their words give the place and cause."""
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)[:300]
        raise UserError(f"{name} cannot be read as {kind}: {cause.rstrip('.')}.") from error
