"""Reading lesson files. A mistake is reported with its file and its line, or its step and key."""

import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from gcnviz.data.catalog import GRAPHS, at_hand
from gcnviz.errors import UserError
from gcnviz.experiment import EDIT_SETTINGS, migration, spelled
from gcnviz.lessons.lesson import Lesson, Step, experiment_of, setting_names
from gcnviz.runs.cost import check_combination
from gcnviz.text_files import decoded
from gcnviz.views.catalog import VIEWS
from gcnviz.views.view import View

FORMAT_VERSION = 1
MAX_BYTES = 1_000_000
_WORDS = ("title", "text", "view", "question", "answer")
_TABLES = ("settings", "reveal", "offline")
_KINDS = {str: "text in quotes", list: "a list in [ ]", dict: "a table", int: "a whole number"}


@cache
def all_lessons() -> dict[str, Lesson]:
    """Those that ship, then those in GCNVIZ_LESSONS. One with the same name replaces ours."""
    folder = os.environ.get("GCNVIZ_LESSONS")
    return read_lessons(Path(__file__).parent) | (read_lessons(Path(folder)) if folder else {})


def read_lessons(folder: Path) -> dict[str, Lesson]:
    """In the order of the files' names. `2-filters.toml` is called `filters` in links."""
    paths = [path for path in folder.glob("[!.]*") if path.suffix.lower() == ".toml"]
    if not paths:
        raise UserError(f"{folder} has no lesson. A lesson is a file whose name ends in .toml.")
    lessons: dict[str, Lesson] = {}
    for path in sorted(paths, key=lambda p: re.sub(r"\d+", lambda n: n[0].zfill(9), p.name)):
        name = re.sub(r"^\d+[-_ ]+(?=.)", "", path.stem).lower()
        if name in lessons:
            raise UserError(f"{path.name}: another file in {folder} has the name {name!r} too.")
        lessons[name] = read_lesson(path)
    return lessons


def read_lesson(path: Path) -> Lesson:
    with _at(path.name):
        if path.stat().st_size > MAX_BYTES:
            raise UserError(f"a lesson can have up to {MAX_BYTES:,} bytes.")
        document = _lowered(tomllib.loads(decoded("it", path.read_bytes())))
        if (version := _take(document, "version", int)) != FORMAT_VERSION:
            raise UserError(f"it has version {version}, and this release reads {FORMAT_VERSION}.")
        _only(document, ("version", "title", "steps"))
        title, tables = _take(document, "title", str), _take(document, "steps", list)
    steps = []
    for number, table in enumerate(tables, start=1):
        with _at(f"{path.name}, step {number}"):
            steps.append(_step(table))
    return Lesson(title, tuple(steps), path.name)


def _step(table: Any) -> Step:
    if not isinstance(table, dict):
        raise UserError("each step must start with a line [[steps]].")
    table = _lowered(table)
    _only(table, (*_WORDS, *_TABLES, "controls", "pictures", "answer-pictures", "stops"))
    words: dict[str, Any] = {key: _take(table, key, str).strip() for key in _WORDS}
    words["view"] = words["view"].lower()
    if (view := VIEWS.get(words["view"])) is None:
        raise UserError(f"view must be one of {', '.join(VIEWS)}, not {words['view'][:40]!r}.")
    for key in _TABLES:
        with _at(key):
            given = _lowered(_take(table, key, dict)) if table.get(key) else {}
            words[key] = {name: _text(value) for name, value in given.items()}
            _check(view, words["settings"] | words[key])
    controls = _names(table, "controls")
    hidden = [spelled(name) for name, knob in view.knobs.items() if knob.hidden]
    hidden += [*view.remembered, *map(spelled, EDIT_SETTINGS)]
    offered = [name for name in setting_names(view) if name not in hidden]
    if wrong := [name for name in controls if name not in offered]:
        raise UserError(f"controls can be {', '.join(offered)}, not {wrong[0][:40]!r}.")
    stops = _lowered(_take(table, "stops", dict)) if table.get("stops") else {}
    with _at("stops"):
        stops = {name: tuple(map(_text, _take(stops, name, list))) for name in stops}
    words["pictures"] = _names(table, "pictures")
    words["answer_pictures"] = _names(table, "answer-pictures")
    return Step(**words, controls=controls, stops=stops)


def _names(table: Mapping[str, Any], key: str) -> tuple[str, ...]:
    listed = _take(table, key, list) if table.get(key) else []
    return tuple(dict.fromkeys(spelled(str(name).strip().lower()) for name in listed))


def _check(view: View, params: Mapping[str, str]) -> None:
    experiment = experiment_of(view, migration.link(params, None))
    if experiment.graph not in GRAPHS:
        raise UserError(f"graph must be one of {', '.join(GRAPHS)}.")
    check_combination(experiment.settings)
    for name, knob in {**view.remembered, **view.knobs}.items():
        if spelled(name) in params:
            limited = knob.within(experiment, params) if at_hand(str(experiment.graph)) else knob
            limited.parse(name, params[spelled(name)])


def _text(value: Any) -> str:
    text = ",".join(map(str, value)) if isinstance(value, list) else str(value)
    return text.strip().lower()


def _lowered(table: Mapping[str, Any]) -> dict[str, Any]:
    return {spelled(key.lower()): value for key, value in table.items()}


def _take(table: Mapping[str, Any], key: str, kind: type) -> Any:
    if table.get(key) in (None, "", []):
        raise UserError(f"{key} is missing.")
    if not isinstance(table[key], kind):
        raise UserError(f"{key} must be {_KINDS[kind]}.")
    return table[key]


def _only(table: Mapping[str, Any], keys: tuple[str, ...]) -> None:
    if unknown := [key for key in table if key not in keys]:
        raise UserError(f"{unknown[0][:40]!r} is not one of {', '.join(keys)}.")


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except (UserError, tomllib.TOMLDecodeError, OSError) as error:
        is_escape = re.match("Unescaped|Invalid hex", str(error))
        hint = ". In LaTeX, double each backslash, or use 'single quotes'." if is_escape else ""
        raise UserError(f"{place}: {error}{hint}") from error
