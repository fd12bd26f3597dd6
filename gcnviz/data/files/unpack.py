"""From paths and archives to bytes, and from bytes to text, within the size limit."""

import bz2
import gzip
import io
import re
import tarfile
import unicodedata
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path, PurePath

from bs4 import UnicodeDammit

from gcnviz.data.files.account import Account
from gcnviz.data.files.parts import listed
from gcnviz.errors import UserError

MAX_BYTES = 200 * 2**20
_STREAMS: dict[str, Callable[[io.BytesIO], io.BufferedIOBase]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
}
PACKED = (*_STREAMS, ".zip", ".tar", ".tgz")
_HIDDEN = re.compile(r"(^|/)[.~][^/]*$")
_PAPERS = re.compile(
    r"(^|/)([^/]*readme|licen|citing|citation|release_v)[^/]*$"
    r"|\.(md|rst|pdf|docx?|html?|bib|png|jpe?g|svg|py|ipynb|r|m|sh|log)$|(^|/)processed/|/$",
    re.IGNORECASE,
)


def check_bytes(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise UserError(f"{name} is larger than the limit of {MAX_BYTES // 2**20} MB a file.")


class Sorter:
    """Picks the graph's files from a folder or an archive, and accounts for the rest."""

    def __init__(self, is_readable: Callable[[str], bool], account: Account) -> None:
        self.is_readable, self.account = is_readable, account

    def wants(self, name: str) -> bool:
        aside = _HIDDEN.search(name) or _PAPERS.search(name)
        return not aside and (name.lower().endswith(PACKED) or self.is_readable(name))

    def pick(self, names: Iterable[str], where: str) -> list[str]:
        names = [name for name in names if not _HIDDEN.search(name)]
        others = [name for name in names if not self.wants(name)]
        if papers := [name for name in others if _PAPERS.search(name)]:
            self.account.note(f"Left out of {where}: {listed(papers)}.")
        if unread := [name for name in others if not _PAPERS.search(name)]:
            self.account.warn(f"Left out of {where}, as in no supported format: {listed(unread)}.")
        return list(filter(self.wants, names))


def from_disk(paths: Iterable[Path], sorter: Sorter) -> dict[str, bytes]:
    """The files named, and the graph's files in the folders named."""
    files = {}
    try:
        for path in paths:
            inside = {path.name: path}
            if path.is_dir():
                inside = {n: path / n for n in sorter.pick(_listing(path, sorter), path.name)}
            if not inside:
                raise UserError(f"The folder {path} holds no graph files.")
            for name, file in inside.items():
                check_bytes(file.name, file.stat().st_size)
                with file.open("rb") as stream:
                    files[str(file) if name in files else name] = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"{error.filename} cannot be opened: {error.strerror}.") from error
    return files


def _listing(folder: Path, sorter: Sorter) -> list[str]:
    """A folder with no graph file of its own may keep them where OGB and PyTorch Geometric do."""
    names = [path.name + "/" * path.is_dir() for path in sorted(folder.iterdir())]
    if any(map(sorter.wants, names)):
        return names
    inner = [*sorted(folder.glob("raw/*")), *sorted(folder.glob("split/*/*"))]
    names = [name for name in names if name not in ("raw/", "split/")]
    return names + [path.relative_to(folder).as_posix() + "/" * path.is_dir() for path in inner]


def archive(name: str, content: bytes) -> zipfile.ZipFile:
    """A zip file (as xlsx and npz are, too) whose members together keep to the limit."""
    opened = zipfile.ZipFile(io.BytesIO(content))
    check_bytes(f"Unpacked, {name}", sum(member.file_size for member in opened.infolist()))
    return opened


def unpacked(files: Mapping[str, bytes], sorter: Sorter) -> dict[str, bytes]:
    """The files, with each archive replaced by the graph's files in it."""
    plain: dict[str, bytes] = {}
    for name, content in files.items():
        check_bytes(name, len(content))
        size = 0
        try:
            for member, packed in _members(*_inflated(name, content), sorter):
                member, inner = _inflated(member, packed)
                check_bytes(f"Unpacked, {name}", size := size + len(inner))
                plain[member if plain.get(member, inner) == inner else f"{name}/{member}"] = inner
        except UserError:
            raise
        except Exception as error:
            raise UserError(f"{name} cannot be unpacked: {error}.") from error
    return plain


def _inflated(name: str, content: bytes) -> tuple[str, bytes]:
    inner = f"{name[:-4]}.tar.gz" if name.lower().endswith(".tgz") else name
    if (suffix := PurePath(inner).suffix.lower()) not in _STREAMS:
        return name, content
    content = _STREAMS[suffix](io.BytesIO(content)).read(MAX_BYTES + 1)
    check_bytes(f"Unpacked, {name}", len(content))
    return inner[: -len(suffix)], content


def _members(name: str, content: bytes, sorter: Sorter) -> Iterator[tuple[str, bytes]]:
    if name.lower().endswith(".zip"):
        opened = archive(name, content)
        entries = {entry.filename: entry for entry in opened.infolist() if not entry.is_dir()}
        for member in sorter.pick(entries, name):
            yield member, opened.open(member).read(entries[member].file_size)
    elif name.lower().endswith(".tar"):
        with tarfile.open(fileobj=io.BytesIO(content), mode="r:") as tar:
            files = {entry.name: entry for entry in tar if entry.isfile()}
            check_bytes(f"Unpacked, {name}", sum(entry.size for entry in files.values()))
            for member in sorter.pick(files, name):
                if file := tar.extractfile(files[member]):
                    yield member, file.read()
    else:
        yield name, content


def as_text(name: str, content: bytes, account: Account | None = None) -> str:
    """Text with "\\n" line ends and composed accents.

    The encodings are tried in order. A statistical guess is worse on tables: a file with a few
    accents is too often taken for Cyrillic, and valid UTF-8 for something else.
    """
    decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
    text = decoded.unicode_markup or ""
    for line_end in ("\r\r\n", "\r\n", "\r"):
        text = text.replace(line_end, "\n")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise UserError(f"{name}, line {line:,}: a NUL byte is not text. Save the file as UTF-8.")
    if account and decoded.original_encoding != "utf-8":
        encoding = str(decoded.original_encoding).upper().replace("WINDOWS", "Windows")
        odd = re.search(r"\w{0,12}[^\0-\x7f]\w{0,12}", text[:100_000])
        example = f' such as "{odd[0]}"' if odd else ""
        account.note(f"Read {name} as {encoding}. If words{example} look wrong, save it as UTF-8.")
    return unicodedata.normalize("NFC", text)
