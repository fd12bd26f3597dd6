"""`make bench`: every benchmark as a Markdown table. Name some to run those alone."""

import platform
import subprocess
import sys

import psutil

BENCHMARKS = (
    "epoch",
    "embedding",
    "spectrum",
    "sweep",
    "own_model",
    "watch",
    "scale",
    "loading",
    "latency",
    "depths",
    "playing",
    "classroom",
    "fairness",
    "commands",
    "advise",
)

print(f"{platform.platform()}, {psutil.cpu_count()} cores, Python {platform.python_version()}")
for name in sys.argv[1:] or (*BENCHMARKS, "gpu"):
    print(f"\n## {name}\n", flush=True)
    # A process each, so that none inherits another's caches, threads or memory.
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
