"""Downloads, from a server on this machine."""

import hashlib
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from gcnviz.data.downloads import CHECKSUMS, Download
from gcnviz.errors import UserError

CONTENT = bytes(range(256)) * 1000
FILES = ("one.npz", "two.npz")


class Handler(BaseHTTPRequestHandler):
    """The folder in the address says how to misbehave."""

    def do_GET(self):
        self.server.asked.append(self.path)
        folder = self.path.split("/")[1]
        self.send_response(404 if folder == "absent" else 200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        body = {"cut": CONTENT[:100_000], "changed": CONTENT[::-1], "absent": b""}
        self.wfile.write(body.get(folder, CONTENT))

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("GCNVIZ_CACHE", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("GCNVIZ_DATA", raising=False)
    for name in FILES:
        monkeypatch.setitem(CHECKSUMS, name, hashlib.sha256(CONTENT).hexdigest())
    return tmp_path / "graphs"


def test_files_are_downloaded_once_with_rising_progress(server, folder):
    download, shares = Download(f"{server.url}/good/", FILES), []
    assert not download.at_hand()
    assert download.fetch(shares.append) == [folder / name for name in FILES]
    assert shares == sorted(shares) and 0 < shares[0] < 0.5 and shares[-1] == 1
    assert download.at_hand()
    assert [path.read_bytes() for path in download.fetch()] == [CONTENT, CONTENT]
    assert len(server.asked) == 2


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("cut", "could not be downloaded"),
        ("absent", "could not be"),
        ("changed", "arrived damaged"),
    ],
)
def test_a_failed_download_leaves_no_file_and_can_be_tried_again(server, folder, fault, cause):
    with pytest.raises(UserError, match=rf"one\.npz {cause}"):
        Download(f"{server.url}/{fault}/", FILES).fetch()
    assert not list(folder.iterdir())
    assert len(Download(f"{server.url}/good/", FILES).fetch()) == 2


def test_a_cancelled_download_leaves_no_file(server, folder):
    def cancel(share):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Download(f"{server.url}/good/", FILES).fetch(cancel)
    assert not list(folder.iterdir())


def test_offline_the_message_says_which_files_to_put_where(folder):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}/"
        with pytest.raises(UserError) as refusal:
            Download(url, FILES).fetch()
    assert all(part in str(refusal.value) for part in (*FILES, url, str(folder), "GCNVIZ_DATA"))


def test_gcnviz_data_is_searched_first_and_never_written(server, tmp_path, folder, monkeypatch):
    own = tmp_path / "own"
    own.mkdir()
    (own / "one.npz").write_bytes(CONTENT)
    monkeypatch.setenv("GCNVIZ_DATA", str(own))
    assert Download(f"{server.url}/good/", FILES).fetch() == [own / "one.npz", folder / "two.npz"]
    assert server.asked == ["/good/two.npz"]


def test_a_file_put_there_by_hand_is_checked_too(server, folder):
    folder.mkdir()
    (folder / "one.npz").write_bytes(b"<html>")
    with pytest.raises(UserError, match=r"one\.npz does not match its checksum"):
        Download(f"{server.url}/good/", FILES).fetch()
