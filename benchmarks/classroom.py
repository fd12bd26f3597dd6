"""A class against the real server."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, product
from typing import NamedTuple

from benchmarks.driving import Server
from benchmarks.peers import Row, alone, show
from benchmarks.viewers import fresh_server, is_frame, is_verdict, tab

CHANGES = 500
RULES = ("renormalized", "random-walk", "symmetric", "sum", "first-order")
DEPTHS = (1, 2, 3, 4, 8, 16)


class Visit(NamedTuple):
    """The seconds at which each kind of item came, and the run's token."""

    frames: list[float]
    verdicts: list[float]
    end: float
    token: str


def together(
    server: Server, links: list[str], enough: Callable[[dict], bool] = lambda _: False
) -> tuple[list[Visit], float]:
    """Everyone's visit, and the server's peak memory. They stay until all have had `enough`."""
    start, content, everyone = time.perf_counter(), set(), threading.Event()

    def visit(number: int) -> Visit:
        frames, verdicts = [], []
        with tab(server) as own:
            for item in own.follow(links[number]):
                frames += [time.perf_counter() - start] * is_frame(item)
                verdicts += [time.perf_counter() - start] * is_verdict(item)
                content.update([number] * enough(item))
                if len(content) == len(links):
                    everyone.set()
                if everyone.is_set():
                    break
            return Visit(frames, verdicts, time.perf_counter() - start, own.reel.partition("?")[0])

    with ThreadPoolExecutor(len(links)) as pool:
        futures, peak = [pool.submit(visit, number) for number in range(len(links))], 0.0
        while not all(future.done() for future in futures):
            peak = max(peak, server.gigabytes())
            time.sleep(0.3)
        return [future.result() for future in futures], peak


def different(count: int, first_seed: int) -> list[str]:
    """Five rules at depths 1 to 16, each with a seed of its own."""
    mixes = zip(range(count), cycle(product(RULES, DEPTHS)))
    return [f"/?rule={rule}&depth={depth}&seed={first_seed + n}" for n, (rule, depth) in mixes]


def class_rows(server: Server) -> list[Row]:
    visits, _ = together(server, ["/?depth=4"] * 100, is_frame)
    name = "100 viewers of one link"
    rows = [
        (f"{name}: trainings", str(len({visit.token for visit in visits})), "", ""),
        alone(f"{name}: all have a first frame", max(visit.frames[0] for visit in visits)),
    ]
    time.sleep(5)  # Until the work that they left has ended.
    visits, peak = together(server, different(100, 1000), is_frame)
    name = "100 different experiments"
    rows += [
        alone(f"{name}: all have a first frame", max(visit.frames[0] for visit in visits)),
        (f"{name}: peak memory until then", f"{peak:.2f} GB", "", ""),
    ]
    time.sleep(5)
    visits, peak = together(server, different(30, 1))
    name = "30 different experiments"
    return [
        *rows,
        alone(f"{name}: all have a first frame", max(visit.frames[0] for visit in visits)),
        alone(f"{name}: all have their last", max(visit.frames[-1] for visit in visits)),
        alone(f"{name}: all have a verdict", max(visit.verdicts[0] for visit in visits)),
        alone(f"{name}: all have their last remedy", max(visit.end for visit in visits)),
        (f"{name}: peak memory", f"{peak:.2f} GB", "", ""),
    ]


def memory_row(server: Server) -> Row:
    sizes = []
    with tab(server) as own:
        for change in range(1, CHANGES + 1):
            items = own.follow(f"/?seed={100 + change}&depth={1 + change % 8}&nodes={500 + change}")
            next(filter(is_verdict if change % 10 == 0 else is_frame, items))
            if change % (CHANGES // 5) == 0:
                sizes.append(f"{server.gigabytes():.2f}")
    name = f"Memory after each {CHANGES // 5} of {CHANGES} changes of graph, depth and seed"
    return name, ", ".join(sizes) + " GB", "", ""


def measure() -> list[Row]:
    with fresh_server() as server:
        together(server, ["/", "/?depth=8"], is_verdict)
        return [*class_rows(server), memory_row(server)]


if __name__ == "__main__":
    show(measure())
