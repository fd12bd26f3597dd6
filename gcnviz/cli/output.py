"""Answers go to stdout, as tables or strict JSON. Notes and progress go to stderr."""

import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from math import isfinite
from pathlib import Path
from typing import Annotated, Any

import typer
from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn
from rich.table import Table
from rich.text import Text

from gcnviz.errors import UserError

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object, not a table.")]
_LOG_SECONDS = 10


def file_flag(help: str) -> Any:
    return typer.Option(metavar="FILE", help=help)


def emit(document: dict[str, Any]) -> None:
    print(json.dumps(_finite(document), allow_nan=False))


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity, so they become null."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not isfinite(value) else value


def say(*lines: str) -> None:
    for line in lines:
        print(_printable(line), flush=True)


def note(line: str) -> None:
    print(_printable(line), file=sys.stderr, flush=True)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Every cell is plain text, so a user's brackets are never read as markup."""
    drawn = Table(box=box.SIMPLE_HEAD, show_header=any(headings), show_edge=False, pad_edge=False)
    for heading in headings:
        drawn.add_column(Text(heading), overflow="fold")
    for row in rows:
        drawn.add_row(*(Text(_printable(str(cell))) for cell in row))
    Console(width=None if sys.stdout.isatty() else 200).print(drawn)


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


@contextmanager
def progress(title: str) -> Iterator[Callable[[float, str], None]]:
    """Gives a function of the share done and a remark: a bar in a terminal, or else some lines."""
    console = Console(stderr=True)
    if not console.is_terminal:
        last = -float("inf")

        def log(share: float, remark: str) -> None:
            nonlocal last
            if share == 1 or time.monotonic() - last > _LOG_SECONDS:
                last = time.monotonic()
                note(f"{title}: {remark}")

        yield log
        return
    columns = TextColumn(title, markup=False), BarColumn(), TextColumn("{task.description}")
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=1)
        yield lambda share, remark: bar.update(task, completed=share, description=remark)


def check_writable(*paths: Path | None) -> None:
    """Find a mistyped path before the work is done, and not after."""
    for path in filter(None, paths):
        with writing(path):
            existed = path.exists()
            path.open("a").close()
            if not existed:
                path.unlink()


def write(path: Path, text: str) -> None:
    with writing(path):
        path.write_text(text, encoding="utf-8", newline="")
    note(f"Wrote {path}")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(f"{path} cannot be written: {error.strerror}.") from error
