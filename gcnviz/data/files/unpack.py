"""From paths and archives to bytes, within the size limit."""

import bz2
import gzip
import io
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path, PurePath

from gcnviz.data.files.account import Account
from gcnviz.data.files.parts import listed
from gcnviz.data.files.unsupported import UNREAD
from gcnviz.errors import UserError

MAX_BYTES = 200 * 2**20
_STREAMS: dict[str, Callable[[io.BytesIO], io.BufferedIOBase]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
}
PACKED = (*_STREAMS, ".zip", ".tar", ".tgz")
_HIDDEN = re.compile(r"(^|/)[.~][^/]*$")
_PAPERS = re.compile(
    r"(^|/)([^/]*readme|licen|citing|citation|release_v|requirements|[^/]*submission)[^/]*$"
    r"|\.(md|rst|pdf|docx?|html?|bib|png|jpe?g|svg|py|ipynb|r|m|sh|log)$|(^|/)processed/|/$"
    r"|\.(ya?ml|toml|ini|cfg|(feat)?names|circles|egofeat|bak|bin|ckpt|safetensors|db|gif|mp4)$",
    re.IGNORECASE,
)


def check_bytes(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise UserError(f"{name} is larger than the limit of {MAX_BYTES // 2**20} MB a file.")


def is_wanted(name: str) -> bool:
    """Whether a file that came in a folder or an archive may be one of the graph's."""
    is_unread = any(name.lower().endswith(format.suffixes) for format in UNREAD)
    return not (is_unread or _HIDDEN.search(name) or _PAPERS.search(name))


def _picked(names: Iterable[str], where: str, account: Account) -> list[str]:
    names = [name for name in names if not _HIDDEN.search(name)]
    if papers := [name for name in names if _PAPERS.search(name)]:
        account.note(f"Left out of {where}: {listed(papers)}.")
    if unread := [name for name in names if not is_wanted(name) and name not in papers]:
        account.warn(f"Left out of {where}, as in no supported format: {listed(unread)}.")
    return list(filter(is_wanted, names))


def from_disk(paths: Iterable[Path], account: Account) -> dict[str, bytes]:
    """The files named, and the graph's files in the folders named."""
    files = {}
    try:
        for path in paths:
            inside = {path.name: path}
            if path.is_dir():
                inside = {n: path / n for n in _picked(_listing(path), path.name, account)}
            if not inside:
                raise UserError(f"The folder {path} holds no graph files.")
            for name, file in inside.items():
                check_bytes(file.name, file.stat().st_size)
                with file.open("rb") as stream:
                    files[str(file) if name in files else name] = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"{error.filename} cannot be opened: {error.strerror}.") from error
    return files


def _listing(folder: Path) -> list[str]:
    """A folder with no graph file of its own may keep them where OGB and PyTorch Geometric do."""
    names = [path.name + "/" * path.is_dir() for path in sorted(folder.iterdir())]
    if any(map(is_wanted, names)):
        return names
    inner = [*sorted(folder.glob("raw/*")), *sorted(folder.glob("split/*/*"))]
    names = [name for name in names if name not in ("raw/", "split/")]
    return names + [path.relative_to(folder).as_posix() + "/" * path.is_dir() for path in inner]


def archive(name: str, content: bytes) -> zipfile.ZipFile:
    """A zip file (as xlsx and npz are, too) whose members together keep to the limit."""
    opened = zipfile.ZipFile(io.BytesIO(content))
    check_bytes(f"Unpacked, {name}", sum(member.file_size for member in opened.infolist()))
    return opened


def unpacked(files: Mapping[str, bytes], account: Account) -> dict[str, bytes]:
    """The files, with each archive replaced by the graph's files in it."""
    plain: dict[str, bytes] = {}
    for name, content in files.items():
        check_bytes(name, len(content))
        size = 0
        try:
            for member, packed in _members(*_inflated(name, content), account):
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


def _members(name: str, content: bytes, account: Account) -> Iterator[tuple[str, bytes]]:
    if name.lower().endswith(".zip"):
        opened = archive(name, content)
        entries = {entry.filename: entry for entry in opened.infolist() if not entry.is_dir()}
        for member in _picked(entries, name, account):
            yield member, opened.open(member).read(entries[member].file_size)
    elif name.lower().endswith(".tar"):
        with tarfile.open(fileobj=io.BytesIO(content), mode="r:") as tar:
            files = {entry.name: entry for entry in tar if entry.isfile()}
            check_bytes(f"Unpacked, {name}", sum(entry.size for entry in files.values()))
            for member in _picked(files, name, account):
                if file := tar.extractfile(files[member]):
                    yield member, file.read()
    else:
        yield name, content
