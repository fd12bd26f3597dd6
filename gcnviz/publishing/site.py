"""Writing a published site: index.html, and one folder beside it with all that the page loads."""

import hashlib
import shutil
from collections.abc import Callable
from html import escape
from pathlib import Path
from string import Template

from gcnviz.errors import UserError
from gcnviz.experiment import OPTIONS, spelled
from gcnviz.lessons.slides import Lessons
from gcnviz.player import PLAYER, PLOTLY
from gcnviz.publishing import contents, verdicts
from gcnviz.publishing.recordings import Recordings, zipped

FILES = "gcnviz-files"
_PLAYER_FILES = (".js", ".css", ".woff2", ".txt")
_MARK = '<meta name="generator" content="gcnviz" />'
_ASK = "Ask whoever gave you this link for the address of a class server, or for a copy of gcnviz."


def check_folder(folder: Path) -> None:
    """A site replaces an earlier one, and never anybody's own page."""
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Give the name of a folder.")
    page = folder / "index.html"
    if page.exists() and _MARK.encode() not in page.read_bytes():
        raise UserError(f"{page} is not gcnviz's, and would be lost. Publish to another folder.")


def publish(
    folder: Path,
    lessons: Lessons,
    app_url: str = "",
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> int:
    """Returns the site's size in bytes. An earlier site stays whole until this one is."""
    check_folder(folder)
    recordings = Recordings()
    index = {
        "slides": contents.of_lessons(lessons, recordings),
        "settings": ["view", *map(spelled, OPTIONS)],
        "playground": contents.of_the_playground(recordings),
    }
    draft = folder / f"{FILES}.partial"
    shutil.rmtree(draft, ignore_errors=True)
    try:
        (draft / "runs").mkdir(parents=True)
        for done, (name, content) in enumerate(recordings.files(), start=1):
            (draft / "runs" / name).write_bytes(content)
            progress(done, len(recordings))
        index["verdicts"] = verdicts.of_the_playground(recordings.trials)
        edition = _write_player(draft, zipped(index))
        shutil.rmtree(folder / FILES, ignore_errors=True)
        draft.rename(folder / FILES)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    link = f'Get it or open it at <a href="{escape(app_url)}">{escape(app_url)}</a>.'
    page = Template((PLAYER / "site.html").read_text(encoding="utf-8")).substitute(
        mark=_MARK, player=f"{FILES}/{edition}", source=link if app_url else _ASK
    )
    (folder / "index.html").write_text(page, encoding="utf-8")
    return sum(path.stat().st_size for path in (folder / FILES).rglob("*") if path.is_file())


def _write_player(draft: Path, index: bytes) -> str:
    """Its folder is named for its content, so that no browser mixes two editions."""
    paths = sorted(path for path in PLAYER.iterdir() if path.suffix in _PLAYER_FILES)
    files = {path.name: path.read_bytes() for path in paths}
    files |= {"contents.bin": index, "plotly.bin": zipped(PLOTLY.read_bytes())}
    edition = hashlib.sha256(b"".join(files.values())).hexdigest()[:12]
    (draft / edition).mkdir()
    for name, content in files.items():
        (draft / edition / name).write_bytes(content)
    return edition
