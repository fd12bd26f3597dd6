"""The pins suit each platform, and a failed `make run` blocks no later one. No network is used."""

import os
import runpy
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]
needs_make = pytest.mark.skipif(
    os.name != "posix" or not shutil.which("make"), reason="needs make and a POSIX shell"
)


def pins(system, python):
    lines = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    platform = {"sys_platform": system, "python_version": python}
    found = [Requirement(line) for line in lines if not line.startswith("#")]
    return [pin for pin in found if not pin.marker or pin.marker.evaluate(platform)]


@pytest.mark.parametrize("python", ["3.11", "3.12", "3.13", "3.14", "3.15"])
@pytest.mark.parametrize("system", ["linux", "win32", "darwin"])
def test_each_dependency_has_one_pin_within_its_range(system, python):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    ranges = {need.name: need.specifier for need in map(Requirement, project["dependencies"])}
    assert sorted(pin.name for pin in pins(system, python)) == sorted(ranges)
    for pin in pins(system, python):
        for bound in pin.specifier:
            assert bound.version in ranges[pin.name]
            assert bound.operator == "==" or (system, pin.name) == ("darwin", "torch")


@pytest.mark.parametrize(
    ("system", "machine", "release", "minor", "words"),
    [
        ("Linux", "x86_64", "2.28", 11, ""),
        ("Linux", "aarch64", "2.41", 15, ""),
        ("Darwin", "arm64", "13.6", 14, ""),
        ("Darwin", "arm64", "14.0", 15, ""),
        ("Darwin", "arm64", "13.6", 15, "Python 3.11 to 3.14"),
        ("Darwin", "arm64", "11.7", 12, "macOS before 12.3"),
        ("Darwin", "x86_64", "15.1", 9, "Intel Macs"),
        ("Linux", "x86_64", "2.17", 12, "glibc 2.28"),
        ("Linux", "x86_64", "", 12, "glibc 2.28"),
        ("Linux", "armv7l", "2.36", 12, "64-bit"),
        ("Linux", "x86_64", "2.36", 10, "this is 3.10"),
        ("Linux", "x86_64", "2.36", 16, "this is 3.16"),
        ("FreeBSD", "amd64", "", 12, "not FreeBSD"),
    ],
)
def test_an_unserved_platform_is_named(system, machine, release, minor, words):
    obstacle = runpy.run_path(str(ROOT / "scripts" / "install.py"))["obstacle"]
    obstacle.__globals__["sys"] = SimpleNamespace(version_info=(3, minor), maxsize=2**63 - 1)
    obstacle.__globals__["platform"] = SimpleNamespace(
        system=lambda: system,
        machine=lambda: machine,
        mac_ver=lambda: (release,),
        libc_ver=lambda: ("glibc" if release else "", release),
    )
    assert words in obstacle() if words else not obstacle()


# These stand in for the modules of the same names, and fail as the variable FAULT says.
STAND_INS = {
    "venv": """
import os, sys
os.makedirs(".venv/bin")
os.symlink(sys.executable, ".venv/bin/python")
sys.exit(os.environ["FAULT"] == "venv")
""",
    "pip": """
import os, signal, sys
from pathlib import Path
fault = os.environ["FAULT"]
if "install" in sys.argv:
    Path(".venv/lib/python/site-packages/torch-2.dist-info").mkdir(parents=True, exist_ok=True)
    if fault.startswith("SIG"):
        os.killpg(0, getattr(signal, fault))
    if fault:
        sys.exit(1)
    Path(".venv/bin/gcnviz").write_text("#!/bin/sh\\necho the app runs")
    Path(".venv/bin/gcnviz").chmod(0o755)
""",
}


@pytest.fixture
def make(tmp_path, monkeypatch):
    """Runs make in a copy, and in a process group of its own, which a signal cannot leave."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "scripts", "scripts")
    for path in (ROOT / "Makefile", ROOT / "pyproject.toml", *ROOT.glob("*.txt")):
        shutil.copy(path, ".")
    for name, code in STAND_INS.items():
        Path(f"{name}.py").write_text(code)

    def run(target="run", fault=""):
        return subprocess.run(
            ["make", target, f"PYTHON={sys.executable}"],
            env={"PATH": os.environ["PATH"], "FAULT": fault},
            capture_output=True,
            text=True,
            start_new_session=True,
        )

    return run


@needs_make
@pytest.mark.parametrize("fault", ["venv", "pip", "SIGTERM", "SIGKILL"])
def test_a_failed_install_does_not_block_the_next(make, fault):
    assert make(fault=fault).returncode
    if fault.startswith("SIG"):
        Path(".venv/half-written").touch()
    else:
        assert not Path(".venv").exists()
    assert "the app runs" in make().stdout
    assert not Path(".venv/half-written").exists()


@needs_make
def test_a_failed_install_keeps_an_environment_that_worked(make):
    make()
    assert "pip failed" in make(".venv/requirements-dev.txt", fault="pip").stderr
    assert not Path(".venv/requirements-dev.txt").exists()
    assert "the app runs" in make(fault="pip").stdout


@needs_make
def test_a_broken_environment_is_replaced_only_if_it_holds_no_packages(make):
    package = Path(".venv/lib/python/site-packages/mine-1.dist-info")
    package.mkdir(parents=True)
    assert "Remove it" in make().stderr
    package.rmdir()
    assert "the app runs" in make().stdout
