"""Thirty viewers against the real server. They speak the browser's protocol, and draw nothing."""

import json
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import product
from typing import NamedTuple
from urllib.request import urlopen

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import ClientConnection, connect

from benchmarks.driving import Server, serve
from benchmarks.peers import Row, alone, show

VIEWERS = 30
CHANGES = 500
RULES = ("renormalized", "random-walk", "symmetric", "sum", "first-order")


class Visit(NamedTuple):
    """Seconds to the first frame, the last frame and the diagnosis, and the run's token."""

    first: float
    last: float
    end: float
    token: str


@contextmanager
def tab(server: Server) -> Iterator[ClientConnection]:
    address = server.url.replace("http", "ws") + "/_stcore/stream"
    with connect(address, proxy=None, max_size=None, max_queue=None, open_timeout=60) as socket:
        yield socket


def watch(server: Server, socket: ClientConnection, query: str, whole: bool = True) -> Visit:
    """Open a link, and follow its reel to the end or to its first frame."""
    start, request, url = time.perf_counter(), BackMsg(), ""
    request.rerun_script.query_string = query
    socket.send(request.SerializeToString())
    while not url:
        element = ForwardMsg.FromString(socket.recv(timeout=120)).delta.new_element
        assert not element.HasField("exception")
        if element.HasField("bidi_component"):
            url = json.loads(element.bidi_component.json)["url"]
    frames, answer = [], {"state": "working", "cursor": 0}
    while answer["state"] == "working" and (whole or not frames):
        with urlopen(f"{server.url}/{url}&cursor={answer['cursor']}") as response:
            answer = json.load(response)
        assert answer["state"] != "gone" and not answer["error"], answer
        frames += [time.perf_counter() - start for item in answer["items"] if "frame" in item]
    return Visit(frames[0], frames[-1], time.perf_counter() - start, url.partition("?")[0])


def together(server: Server, queries: list[str]) -> tuple[list[Visit], float]:
    """Everyone's visit, and the server's peak memory."""

    def visit(query: str) -> Visit:
        with tab(server) as socket:
            return watch(server, socket, query)

    with ThreadPoolExecutor(len(queries)) as pool:
        futures, peak = [pool.submit(visit, query) for query in queries], 0.0
        while not all(future.done() for future in futures):
            peak = max(peak, server.gigabytes())
            time.sleep(0.3)
        return [future.result() for future in futures], peak


def measure() -> list[Row]:
    with serve() as server:
        together(server, ["", "depth=8"])
        visits, _ = together(server, ["depth=4"] * VIEWERS)
        name = f"{VIEWERS} viewers of one link"
        rows = [
            (f"{name}: trainings", str(len({visit.token for visit in visits})), "", ""),
            alone(f"{name}: all have a first frame", max(visit.first for visit in visits)),
        ]
        mixes = enumerate(product(RULES, (1, 2, 3, 4, 8, 16)), start=1)
        visits, peak = together(server, [f"rule={r}&depth={d}&seed={i}" for i, (r, d) in mixes])
        name = f"{VIEWERS} viewers of {VIEWERS} experiments, at depths 1 to 16"
        rows += [
            alone(f"{name}: all have a first frame", max(visit.first for visit in visits)),
            alone(f"{name}: all have their last", max(visit.last for visit in visits)),
            alone(f"{name}: all have their last remedy", max(visit.end for visit in visits)),
            (f"{name}: peak memory", f"{peak:.2f} GB", "", ""),
        ]
        sizes = []
        with tab(server) as socket:
            for change in range(1, CHANGES + 1):
                query = f"seed={100 + change}&depth={1 + change % 8}&nodes={500 + change}"
                watch(server, socket, query, whole=change % 10 == 0)
                if change % (CHANGES // 5) == 0:
                    sizes.append(f"{server.gigabytes():.2f}")
        name = f"Memory after each {CHANGES // 5} of {CHANGES} changes of graph, depth and seed"
        return [*rows, (name, ", ".join(sizes) + " GB", "", "")]


if __name__ == "__main__":
    show(measure())
