"""The wheel, installed outside the checkout, with only its dependencies borrowed."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

from playwright.sync_api import expect

from benchmarks.driving import ROOT, drawn, serve


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, capture_output=True, text=True).stdout


def test_the_wheel_serves_the_whole_app_and_trains(open_page, tmp_path):
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, cwd=ROOT)
    venv.create(home := tmp_path / "environment")
    paths = sysconfig.get_paths("venv", {"base": home, "platbase": home})
    python, program = (Path(paths["scripts"], name) for name in ("python", "gcnviz"))
    wheel = next(tmp_path.glob("*.whl"))
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", wheel, cwd=home)
    # A folder named in a .pth file does not have its own read, so the checkout stays hidden.
    Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    assert str(home) in run(python, "-c", "import gcnviz; print(gcnviz.__file__)", cwd=tmp_path)
    # numba knows its kernels by their source, so the checkout's need not be compiled again.
    for compiled in ROOT.glob("gcnviz/**/__pycache__/*.nb[ci]"):
        (folder := paths["purelib"] / compiled.parent.relative_to(ROOT)).mkdir(exist_ok=True)
        shutil.copy(compiled, folder)

    with serve([program, "app", "--no-browser", "--port"], tmp_path) as server:
        page = open_page(server.url)
        drawn(page, depth=2)
        expect(page.locator(".gv-play")).to_have_css("background-color", "rgb(109, 79, 208)")
        expect(page.locator("html")).to_have_css("font-size", "15px")
        page.get_by_role("link", name="Lessons").click()
        expect(page.get_by_role("button", name="Reveal")).to_be_visible()
        page.close()
    assert json.loads(run(program, "train", "--json", cwd=tmp_path))["accuracy"] > 0.85
