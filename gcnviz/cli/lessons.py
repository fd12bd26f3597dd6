"""`--lessons`, for the commands that take a lecturer's own."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gcnviz.cli.output import note
from gcnviz.errors import UserError

if TYPE_CHECKING:
    from gcnviz.lessons import Lesson

LessonFolder = Annotated[
    Path | None, typer.Option(metavar="FOLDER", help="Check the lessons here, and add them.")
]


def checked(folder: Path) -> "dict[str, Lesson]":
    """A file that cannot be read is refused. Any other is kept, and its faults are named."""
    if not folder.is_dir():
        raise UserError(f"There is no folder {folder}.")
    from gcnviz.lessons import read_lessons
    from gcnviz.lessons.checks import warnings

    lessons = read_lessons(folder)
    for lesson in lessons.values():
        note(f"Trying each step of {lesson.file}…")
        for warning in warnings(lesson):
            note(f"Warning: {warning}")
    return lessons
