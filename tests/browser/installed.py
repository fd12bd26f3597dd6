"""The wheel, installed outside the checkout, and one server from it with a prefix and a plugin."""

import shutil
import subprocess
import sys
import sysconfig
import venv
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks.driving import ROOT, serve

PREFIX = "/course/gcn"


class Installed(NamedTuple):
    url: str
    program: Path
    plugin: Path


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, capture_output=True, text=True).stdout


def install(folder):
    """Only the dependencies are borrowed. It gives the path of the command."""
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, cwd=ROOT)
    venv.create(home := folder / "environment")
    paths = sysconfig.get_paths("venv", {"base": home, "platbase": home})
    python, wheel = Path(paths["scripts"], "python"), next(folder.glob("*.whl"))
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", wheel, cwd=home)
    # A folder named in a .pth file does not have its own read, so the checkout stays hidden.
    Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    assert str(home) in run(python, "-c", "import gcnviz; print(gcnviz.__file__)", cwd=folder)
    # numba knows its kernels by their source, so the checkout's need not be compiled again.
    for compiled in ROOT.glob("gcnviz/**/__pycache__/*.nb[ci]"):
        (cache := paths["purelib"] / compiled.parent.relative_to(ROOT)).mkdir(exist_ok=True)
        shutil.copy(compiled, cache)
    return python.with_name("gcnviz")


@contextmanager
def serving(folder):
    """The command reads the prefix from Streamlit's file, and prints the address with it."""
    program, plugin, log = install(folder), folder / "my.py", folder / "log"
    shutil.copy(ROOT / "assets" / "sample-plugin.py", plugin)
    (folder / ".streamlit").mkdir()
    (folder / ".streamlit" / "config.toml").write_text(f'[server]\nbaseUrlPath = "{PREFIX}/"')
    command = [program, "app", "--no-browser", "--plugin", plugin]
    command += ["--allow-host", "hub.example", "--port"]
    with log.open("w") as output, serve(command, folder, log=output) as server:
        assert f"is at {server.url}{PREFIX}/, " in log.read_text()
        yield Installed(server.url, program, plugin)
