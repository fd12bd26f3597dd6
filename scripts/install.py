"""Installs a list of requirements into .venv, for the Makefile.

Its syntax is that of Python 3.6, so that a Python which is too old can say so.
"""

import platform
import shutil
import subprocess
import sys
from pathlib import Path

VENV = Path(".venv")
PYTHON = VENV / "bin" / "python"
# This marks a .venv whose first install has not ended, in case make is killed before it tidies up.
UNFINISHED = VENV / "unfinished"
ANOTHER = "Name another Python, as in: make run PYTHON=python3.13"


def obstacle() -> str:
    """Why the dependencies have no wheels for the Python that runs this, or nothing."""
    python, system, machine = sys.version_info[:2], platform.system(), platform.machine()
    if system == "Darwin":
        macos = version(platform.mac_ver()[0])
        if machine != "arm64":
            return unserved("Intel Macs") + "\nOn Apple silicon, use a Python built for arm64."
        if macos < (12, 3):
            return unserved("macOS before 12.3")
        if macos < (14,) and python >= (3, 15):
            return f"Before macOS 14, gcnviz needs Python 3.11 to 3.14. {ANOTHER}"
    elif system != "Linux":
        return f"The Makefile serves Linux and macOS, not {system}. See docs/install.md."
    elif machine not in ("x86_64", "aarch64") or sys.maxsize < 2**32:
        return unserved("Linux other than 64-bit x86 and Arm")
    # An older Python misreports the C library, and is refused below in any case.
    elif python >= (3, 11):
        libc, release = platform.libc_ver()
        if libc != "glibc" or version(release) < (2, 28):
            return unserved("Linux without glibc 2.28 or newer")
    if not (3, 11) <= python <= (3, 15):
        return f"gcnviz needs Python 3.11 to 3.15, and this is {python[0]}.{python[1]}. {ANOTHER}"
    return ""


def version(text: str) -> "tuple[int, ...]":
    return tuple(int(part) for part in text.split(".") if part.isdigit())


def unserved(platforms: str) -> str:
    return (
        f"gcnviz cannot be installed on {platforms}: PyTorch or another of its libraries has no "
        "build for that.\nA browser is enough for the published lessons or a class server. "
        "See docs/install.md."
    )


def succeeds(*command: object, quiet: bool = False) -> bool:
    output = subprocess.DEVNULL if quiet else None
    try:
        return subprocess.call(list(map(str, command)), stdout=output, stderr=output) == 0
    except OSError:
        return False


def can_reuse() -> bool:
    """Whether to install into the .venv that is there. If not, nothing is lost by replacing it."""
    if UNFINISHED.exists() and not (VENV / "bin" / "gcnviz").exists():
        return False
    if succeeds(PYTHON, __file__, quiet=True) and succeeds(PYTHON, "-m", "pip", "-V", quiet=True):
        return True
    packages = {path.name.split("-")[0] for path in VENV.glob("lib/*/site-packages/*.dist-info")}
    if packages - {"pip", "setuptools"}:
        sys.exit(
            obstacle()
            or "The Python in .venv is gone, unsupported or without pip. Since .venv holds "
            "packages, it was left alone. Remove it, and try again."
        )
    return False


def pip_install(requirements: str) -> None:
    if not succeeds(PYTHON, "-m", "pip", "install", "-r", requirements):
        sys.exit("pip failed, for the reason above. You can try again, and it keeps its downloads.")


def install_afresh(requirements: str) -> None:
    try:
        shutil.rmtree(VENV, ignore_errors=True)
        VENV.mkdir(exist_ok=True)
        UNFINISHED.touch()
        if not succeeds(sys.executable, "-m", "venv", VENV):
            sys.exit(
                f"{sys.executable} could not create .venv. On Debian and Ubuntu, install "
                f"python3.{sys.version_info[1]}-venv. {ANOTHER}"
            )
        pip_install(requirements)
        UNFINISHED.unlink()
    finally:
        if UNFINISHED.exists():
            shutil.rmtree(VENV, ignore_errors=True)


def main(requirements: str = "") -> None:
    """Without a list of requirements, this only checks the platform."""
    if requirements and can_reuse():
        print("Installing into the .venv that is there. For another Python, remove it.", flush=True)
        pip_install(requirements)
    elif obstacle():
        sys.exit(obstacle())
    elif requirements:
        install_afresh(requirements)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except OSError as error:
        sys.exit(f"Installing failed: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
