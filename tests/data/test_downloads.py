"""Downloads, from a server on this machine."""

import errno
import hashlib
import os
import shutil
import socket
import ssl
import stat
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

from gcnviz.data import downloads
from gcnviz.data.downloads import CHECKSUMS, Download
from gcnviz.errors import UserError

CONTENT = bytes(range(256)) * 1000
FILES = ("one.npz", "two.npz")


class Handler(BaseHTTPRequestHandler):
    """Misbehaves in each way that the server's `faults` lists, and then behaves."""

    def do_GET(self):
        self.server.asked.append(self.path)
        fault = self.server.faults.pop(0) if self.server.faults else "200"
        if fault == "silent":
            self.rfile.read()
        if fault in ("silent", "dropped"):
            return
        code, _, wait = fault.partition(" ")
        self.send_response(int(code) if code.isdigit() else 200)
        self.send_header("Content-Length", str(len(CONTENT)))
        if wait:
            self.send_header("Retry-After", wait)
        self.end_headers()
        bodies = {"200": CONTENT, "changed": CONTENT[::-1], "cut": CONTENT[:100_000]}
        with suppress(ConnectionError):
            self.wfile.write(bodies.get(fault, b""))
            if fault == "stalled":
                self.rfile.read()

    def log_message(self, *_):
        pass


@contextmanager
def serving(tls=None):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.asked, server.faults = [], []
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def server():
    with serving() as server:
        yield server


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("GCNVIZ_CACHE", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("GCNVIZ_DATA", raising=False)
    for name in FILES:
        monkeypatch.setitem(CHECKSUMS, name, hashlib.sha256(CONTENT).hexdigest())
    return tmp_path / "graphs"


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The pauses between tries, which are noted and not made."""
    pauses = []
    monkeypatch.setattr(
        "urllib3.util.retry.time", SimpleNamespace(sleep=pauses.append, time=time.time)
    )
    return pauses


@pytest.fixture
def deaf_url():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{deaf.getsockname()[1]}"


def refusal(url):
    with pytest.raises(UserError) as caught:
        Download(f"{url}/", FILES).fetch()
    return str(caught.value)


def fail_to_open(monkeypatch, code, applies):
    """Permissions do not stop root, who may be running the tests."""
    real = Path.open

    def fake(path, mode="r", *args, **kwargs):
        if applies(path, mode):
            raise OSError(code, os.strerror(code))
        return real(path, mode, *args, **kwargs)

    monkeypatch.setattr(Path, "open", fake)


def test_files_are_downloaded_once_with_rising_progress(server, folder):
    download, shares = Download(f"{server.url}/", FILES), []
    assert not download.at_hand()
    assert download.fetch(shares.append) == [folder / name for name in FILES]
    assert shares == sorted(shares) and 0 < shares[0] < 0.5 and shares[-1] == 1
    assert download.at_hand()
    assert [path.read_bytes() for path in download.fetch()] == [CONTENT, CONTENT]
    assert len(server.asked) == 2


@pytest.mark.parametrize(
    ("faults", "expected"),
    [
        (["429 7", "503 2"], [7, 2]),
        (["500", "502", "504"], [2, 4]),
        (["cut", "dropped", "429 soon"], [2, 4]),
    ],
)
def test_a_passing_fault_is_waited_out(server, pauses, faults, expected):
    server.faults += faults
    paths = Download(f"{server.url}/", FILES).fetch()
    assert [path.read_bytes() for path in paths] == [CONTENT, CONTENT]
    assert pauses == expected


@pytest.mark.parametrize(
    ("fault", "cause", "tries"),
    [
        ("429", "too many requests from your network (HTTP 429). Try again later", 4),
        ("429 3600", "(HTTP 429). Try again in 60 min", 1),
        ("503", "in trouble (HTTP 503)", 4),
        ("404", "no longer has it (HTTP 404)", 1),
        ("403", "denied it (HTTP 403)", 1),
        ("407", "proxy wants a password", 1),
        ("cut", "connection was cut", 4),
        ("dropped", "connection was cut", 4),
        ("silent", "timed out", 4),
        ("stalled", "timed out", 4),
        ("changed", "arrived damaged", 1),
    ],
)
def test_a_lasting_fault_is_named_and_leaves_no_file(
    server, folder, monkeypatch, fault, cause, tries
):
    server.faults += [fault] * tries
    with monkeypatch.context() as patch:
        if cause == "timed out":
            patch.setattr(downloads, "TIMEOUTS", (5, 0.05))
        message = refusal(server.url)
    assert message.startswith("one.npz ") and cause in message and "offline" not in message
    assert not list(folder.iterdir())
    assert len(Download(f"{server.url}/", FILES).fetch()) == 2
    assert len(server.asked) == tries + 2


def test_a_wait_may_be_given_as_a_date(server):
    server.faults.append(f"503 {formatdate(time.time() + 600, usegmt=True)}")
    assert "Try again in 10 min" in refusal(server.url)


def test_a_cancelled_download_leaves_no_file(server, folder):
    def cancel(share):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Download(f"{server.url}/", FILES).fetch(cancel)
    assert not list(folder.iterdir())


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (socket.gaierror(socket.EAI_AGAIN, "No name"), "offline"),
        (OSError(errno.ENETUNREACH, "No route"), "offline"),
        (TimeoutError(), "connecting timed out"),
        (ConnectionRefusedError(), "connection was refused"),
    ],
)
def test_without_a_connection_the_answer_comes_at_once_and_says_which_files_to_put_where(
    folder, deaf_url, monkeypatch, pauses, error, cause
):
    def fail(*_):
        raise error

    monkeypatch.setattr(socket, "getaddrinfo", fail)
    message = refusal(deaf_url)
    assert all(part in message for part in (cause, *FILES, deaf_url, str(folder), "GCNVIZ_DATA"))
    assert not pauses


def test_a_dead_proxy_is_named_without_its_password(server, deaf_url, monkeypatch):
    monkeypatch.setenv("http_proxy", deaf_url.replace("//", "//me:secret@"))
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.delenv("NO_PROXY", raising=False)
    message = refusal(server.url)
    assert "HTTPS_PROXY" in message and "secret" not in message


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_an_untrusted_certificate_is_named_and_the_advice_works(tmp_path, monkeypatch):
    command = (
        "openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=test "
        "-addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    with serving(context) as server:
        assert "certificate is not trusted" in refusal(server.url)
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "cert"))
        assert len(Download(f"{server.url}/", FILES).fetch()) == 2


@pytest.mark.parametrize(
    ("code", "cause"),
    [(errno.ENOSPC, "no space left"), (errno.EACCES, "cannot be written (Permission denied)")],
)
def test_a_fault_of_the_disk_is_not_blamed_on_the_network(server, monkeypatch, code, cause):
    fail_to_open(monkeypatch, code, lambda path, mode: mode == "xb")
    message = refusal(server.url)
    assert cause in message and "GCNVIZ_CACHE" in message and not server.asked


def test_a_file_that_cannot_be_read_is_named_or_downloaded_again(
    server, tmp_path, folder, monkeypatch
):
    monkeypatch.setenv("GCNVIZ_DATA", str(own := tmp_path / "own"))
    fail_to_open(monkeypatch, errno.EACCES, lambda path, mode: path.parent == own)
    download = Download(f"{server.url}/", FILES)
    assert not download.at_hand()
    server.faults.append("404")
    assert f"no permission to read {own / 'one.npz'}" in refusal(server.url)
    assert download.fetch() == [folder / name for name in FILES]


@pytest.mark.skipif(os.name != "posix", reason="Windows inherits permissions by itself")
@pytest.mark.parametrize(
    ("umask", "above", "cache", "modes"),
    [
        (0o022, 0o700, ".", (0o700, 0o755, 0o644)),
        (0o077, 0o700, ".", (0o700, 0o700, 0o600)),
        (0o077, 0o755, "new/cache", (0o755, 0o755, 0o644)),
        (0o077, 0o770, ".", (0o770, 0o770, 0o640)),
        (0o022, 0o1777, ".", (0o1777, 0o1777, 0o644)),
        (0o022, 0o1777, "new", (0o755, 0o755, 0o644)),
    ],
)
def test_those_who_share_the_cache_can_read_its_files(
    server, tmp_path, monkeypatch, umask, above, cache, modes
):
    tmp_path.chmod(above)
    monkeypatch.setenv("GCNVIZ_CACHE", str(tmp_path / cache))
    before = os.umask(umask)
    try:
        file, _ = Download(f"{server.url}/", FILES).fetch()
    finally:
        os.umask(before)
    paths = (file.parent.parent, file.parent, file)
    assert tuple(stat.S_IMODE(path.stat().st_mode) for path in paths) == modes


def test_gcnviz_data_is_searched_first_and_never_written(server, tmp_path, folder, monkeypatch):
    own = tmp_path / "own"
    own.mkdir()
    (own / "one.npz").write_bytes(CONTENT)
    monkeypatch.setenv("GCNVIZ_DATA", str(own))
    assert Download(f"{server.url}/", FILES).fetch() == [own / "one.npz", folder / "two.npz"]
    assert server.asked == ["/two.npz"]


def test_a_file_put_there_by_hand_is_checked_too(server, folder):
    folder.mkdir()
    (folder / "one.npz").write_bytes(b"<html>")
    with pytest.raises(UserError, match=r"one\.npz does not match its checksum"):
        Download(f"{server.url}/", FILES).fetch()
