"""The scripts, styles and fonts that a page loads: compressed once, and cached for good."""

import gzip
import hashlib
import re
from functools import cache
from importlib.metadata import version
from pathlib import Path
from threading import Lock

from starlette.requests import Request
from starlette.responses import Response

from gcnviz.player import PLAYER, PLOTLY

# Windows' registry can give .js a type that browsers refuse for modules.
TYPES = {".js": "text/javascript", ".css": "text/css", ".woff2": "font/woff2"}

# Read now, so that an edit cannot change what the address of this edition gives.
_OWN = {path.name: path.read_bytes() for path in sorted(PLAYER.iterdir()) if path.suffix in TYPES}
EDITION = hashlib.sha256(b"".join([*_OWN.values(), version("plotly").encode()])).hexdigest()[:12]
"""Names the player's folder, so its addresses change whenever a file does."""
PLAYER_FILES: dict[str, Path | bytes] = {**_OWN, PLOTLY.name: Path(str(PLOTLY))}

_COMPRESSING = Lock()


def lasting(request: Request, file: Path | bytes) -> Response:
    """A file whose address changes with its content. This may block, so call it in a thread."""
    kind = TYPES[Path(request.scope["path"]).suffix]
    headers = {"cache-control": "public, max-age=31536000, immutable", "vary": "accept-encoding"}
    if not kind.startswith("text/") or "gzip" not in request.headers.get("accept-encoding", ""):
        return Response(_read(file), media_type=kind, headers=headers)
    with _COMPRESSING:  # A class that arrives together then shares the work.
        content = _compressed(file)
    return Response(content, media_type=kind, headers=headers | {"content-encoding": "gzip"})


@cache
def modules_of(name: str) -> set[str]:
    """One of the player's modules, and all that it imports."""
    imports = re.findall(rb'from "\./(\w+\.js)";', _OWN[name])
    return {name}.union(*(modules_of(each.decode()) for each in imports))


@cache
def _compressed(file: Path | bytes) -> bytes:
    return gzip.compress(_read(file), compresslevel=6)


def _read(file: Path | bytes) -> bytes:
    return file if isinstance(file, bytes) else file.read_bytes()
