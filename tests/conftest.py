"""Where tests find real graphs, and a cache folder of their own."""

import os
import sys
from pathlib import Path

import pytest

SHARED = Path(os.environ.get("GCNVIZ_SHARED") or Path(__file__).parents[2] / "shared")
# These files train whole runs, start processes, or try thousands of cases.
SLOW = """
    bands batch build checks claims cli compare disturbed docs eigen every_view examination export
    extreme_weights formats inspect labs layout no_stale_results paper plugins presets publishing
    remedies run smoothness training verdict
""".split()  # noqa: SIM905


def missing(what):
    """Skip the test, but fail it in CI."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def _folder(name):
    if not (SHARED / name).is_dir():
        missing(f"the files in {SHARED / name} (set GCNVIZ_SHARED)")
    return SHARED / name


def pytest_configure(config):
    config.addinivalue_line("markers", "firefox: a browser test that runs in Firefox too")
    config.addinivalue_line("markers", "slow: left out of `make quick`")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """In parallel, a file's tests stay together to share runs, and browser tests one server.

    The walks through the lessons take as long as all other browser tests, so they go apart.
    """
    for item in items:
        is_shared = item.path.parent.name == "browser" and item.path.stem != "test_lessons"
        group = "browser" if is_shared else item.path.stem
        item.add_marker(pytest.mark.xdist_group(group))
        if item.path.parent.name == "browser" or item.path.stem.removeprefix("test_") in SLOW:
            item.add_marker("slow")
    items.sort(key=lambda item: item.path.parent.name != "browser")  # The longest group first.


@pytest.fixture(scope="session", autouse=True)
def _environment(tmp_path_factory):
    os.environ["GCNVIZ_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["GCNVIZ_DATA"] = str(SHARED / "data")


@pytest.fixture(scope="session")
def real_data():
    """The folder of benchmark graphs."""
    return _folder("data")


@pytest.fixture(scope="session")
def graph_files():
    """The folder of public graph files, with expected.json."""
    return _folder("graph-files")


@pytest.fixture(scope="session")
def input_cases():
    """The folder of small inputs that are easily misread, with expected.json."""
    return _folder("input-cases")


@pytest.fixture(scope="session", params=["6caeff1", "9e74f75"])
def released(request):
    """What users stored with each release."""
    return _folder("released") / request.param


@pytest.fixture
def restored_tables(monkeypatch):
    """For a test that adds rules, models or plugins."""
    from gcnviz.experiment.definitions import TABLES
    from gcnviz.experiment.plugins import PLUGINS

    monkeypatch.setattr(sys, "path", [*sys.path])
    yield
    PLUGINS.clear()
    for table in TABLES.values():
        for name in set(table) - set(table.built_in):
            del table[name]
        table.update(table.built_in)
