"""How soon the command line answers, beside a Python that only imports torch."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.peers import Row, fastest, row, show

COMMANDS = ("train --depth deep", "sweep --rule sum,unknown", "info --graph edges.csv")


def measure() -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "edges.csv").write_text("source,target\na,b\nb,c\n")
        # Python's compiled files are kept, as they are for an installed package.
        variables = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}
        run = partial(subprocess.run, cwd=folder, env=variables, capture_output=True)
        lines = [["-c", "import torch"], *(["-m", "gcnviz", *each.split()] for each in COMMANDS)]
        peer, *ours = fastest([partial(run, [sys.executable, *line]) for line in lines], seconds=4)
    return [row(f"gcnviz {words}", own, peer) for words, own in zip(COMMANDS, ours, strict=True)]


if __name__ == "__main__":
    show(measure())
