"""Scripted viewers of the real server. They speak the browser's protocol, and draw nothing."""

import json
import os
import secrets
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import ClientConnection, connect

from benchmarks.driving import Server, serve
from gcnviz.cache import cache_folder


@contextmanager
def fresh_server(**variables: str) -> Iterator[Server]:
    """It has the downloaded graphs, and no finished runs."""
    with tempfile.TemporaryDirectory() as empty:
        known = {"GCNVIZ_DATA": str(cache_folder() / "graphs"), **os.environ}
        with serve(environment={**known, "GCNVIZ_CACHE": empty, **variables}) as server:
            yield server


class Tab:
    def __init__(self, server: Server, socket: ClientConnection) -> None:
        self.server, self.socket, self.reel = server, socket, ""

    def follow(self, link: str) -> Iterator[dict]:
        """Open a link, press Start if the page asks for that, and give its reel's items.

        While nothing comes, there is an empty item about once a second.
        """
        self.reel, request = "", BackMsg()
        page, _, request.rerun_script.query_string = link.lstrip("/").partition("?")
        request.rerun_script.page_name = page
        self.socket.send(request.SerializeToString())
        while not self.reel:
            element = ForwardMsg.FromString(self.socket.recv(timeout=300)).delta.new_element
            assert not element.HasField("exception")
            if element.button.label == "Start":
                request.rerun_script.widget_states.widgets.add(
                    id=element.button.id, trigger_value=True
                )
                self.socket.send(request.SerializeToString())
            if element.HasField("bidi_component"):
                self.reel = json.loads(element.bidi_component.json)["url"]
        connection = HTTPConnection(urlsplit(self.server.url).netloc)
        answer = {"state": "working", "cursor": 0}
        while answer["state"] == "working":
            connection.request("GET", f"/{self.reel}&cursor={answer['cursor']}")
            answer = json.load(connection.getresponse())
            assert answer["state"] != "gone" and not answer["error"], answer
            yield from answer["items"] or [{}]


@contextmanager
def tab(server: Server) -> Iterator[Tab]:
    """The one tab of a new browser."""
    address = server.url.replace("http", "ws") + "/_stcore/stream"
    options = {"proxy": None, "max_size": None, "max_queue": None, "open_timeout": 60}
    cookie = {"Cookie": f"gcnviz_viewer={secrets.token_hex(16)}"}
    with connect(address, additional_headers=cookie, **options) as socket:
        yield Tab(server, socket)


def is_frame(item: dict) -> bool:
    return "frame" in item


def is_verdict(item: dict) -> bool:
    return any(note["label"] for note in item.get("notes", ()))


def seconds_to_the_end(server: Server, link: str) -> float:
    start = time.perf_counter()
    with tab(server) as own:
        list(own.follow(link))
    return time.perf_counter() - start
