"""What one student's heavy work costs another. The peer is the same request on an idle server."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from benchmarks.driving import Server
from benchmarks.peers import Row, alone, row, show
from benchmarks.viewers import fresh_server, is_frame, is_verdict, seconds_to_the_end, tab

ENDLESS = "/?nodes=4000&depth=32&hidden=32&epochs=2000"
LONG_CHART = "/depth?view=accuracy&nodes=100000&epochs=2000"
HUGE = "/?nodes=200000&degree=30&depth=64&epochs=2000"


@contextmanager
def watched(server: Server, link: str) -> Iterator[None]:
    """Another browser has this link open, and has pressed any Start button."""
    working, leave = threading.Event(), threading.Event()

    def watch() -> None:
        with tab(server) as own:
            items = own.follow(link)
            if link == LONG_CHART:
                pressed = next(filter(is_frame, items))["frame"]["button"]["action"]["set"][
                    "pressed"
                ]
                items = own.follow(f"{link}&pressed={pressed}")
            for _ in items:
                working.set()
                if leave.is_set():
                    return

    thread = threading.Thread(target=watch)
    thread.start()
    working.wait(300)
    time.sleep(5)
    try:
        yield
    finally:
        leave.set()
        thread.join()


def seconds_to_rest(server: Server) -> float:
    """Until the server and its workers use less than a tenth of a core."""

    def used() -> float:
        family = [server.process, *server.process.children(recursive=True)]
        return sum(sum(member.cpu_times()[:2]) for member in family)

    start, before, now = time.perf_counter(), -1.0, used()
    while now - before > 0.05:
        time.sleep(0.5)
        before, now = now, used()
    return time.perf_counter() - start - 0.5


def verdict(server: Server, link: str) -> float:
    start = time.perf_counter()
    with tab(server) as own:
        next(filter(is_verdict, own.follow(link)))
    return time.perf_counter() - start


def measure() -> list[Row]:
    chart = "/depth?view=accuracy&graph=karate&seed="
    others = {
        "a long live run": (ENDLESS, "/?graph=karate&seed=", chart),
        "a long depth chart": (LONG_CHART, chart),
        "a run that takes most of the memory": (HUGE, "/?depth=16&seed=", "/?graph=cora&seed="),
    }
    rows, seeds = [], iter(range(10, 1000, 10))
    with fresh_server(GCNVIZ_MEMORY_MB="6000") as server:

        def timed(link: str) -> float:
            return (seconds_to_the_end if link == chart else verdict)(
                server, f"{link}{next(seeds)}"
            )

        for words, (heavy, *links) in others.items():
            for _ in range(2):  # The first time, graphs are made and workers start.
                idle = [(seconds_to_rest(server), timed(link))[1] for link in links]
            with watched(server, heavy):
                busy = list(map(timed, links))
            for link, *times in zip(links, busy, idle, strict=True):
                rows.append(row(f"{link.removesuffix('&seed=')} beside {words}", *times))
            rows.append(alone(f"From closing the tab of {words}, to rest", seconds_to_rest(server)))
    return rows


if __name__ == "__main__":
    show(measure())
