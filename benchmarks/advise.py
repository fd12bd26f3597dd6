"""What `gcnviz advise` recommends in its default time, starting with no finished runs."""

import json
import os
import subprocess
import sys
import tempfile
import time

from gcnviz.cache import cache_folder
from gcnviz.nn.metrics import METRIC_NAMES, show_score

GRAPHS = ("beacons", "cora", "wisconsin", "minesweeper")


def measure(graph: str) -> list[str]:
    command = [sys.executable, "-m", "gcnviz"]
    subprocess.run([*command, "info", "--graph", graph], capture_output=True, check=True)
    with tempfile.TemporaryDirectory() as empty:
        # Any download is done by now, and stays where it is.
        variables = {"GCNVIZ_DATA": str(cache_folder() / "data"), **os.environ}
        start = time.perf_counter()
        output = subprocess.check_output(
            [*command, "advise", "--graph", graph, "--json"],
            env=variables | {"GCNVIZ_CACHE": empty},
            stderr=subprocess.DEVNULL,
        )
        seconds = time.perf_counter() - start
    answer = json.loads(output)
    best, metric = answer["recommended"], answer["metric"]
    scores = (show_score(best[part], metric, 1) for part in ("validation", "test"))
    counts = best["seeds"], len(answer["tried"]), len(answer["left_out"]), round(seconds)
    return [graph, best["words"], METRIC_NAMES[metric], *scores, *map(str, counts)]


if __name__ == "__main__":
    print("| graph | advice | score | validation | test | seeds | tried | left out | seconds |")
    print("|---|---|---|---:|---:|---:|---:|---:|---:|")
    for name in sys.argv[1:] or GRAPHS:
        print(f"| {' | '.join(measure(name))} |", flush=True)
