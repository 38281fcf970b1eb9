import ast
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

ROOT = Path(__file__).resolve().parent
BESIDE_CHECKOUT = ROOT.parent / "shared" / "data"
if BESIDE_CHECKOUT.is_dir():
    os.environ.setdefault("GRBSTAT_DATA", str(BESIDE_CHECKOUT))

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of other people's data, which the project does not ship."""
    folder = os.environ.get("GRBSTAT_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("the real data are absent: set GRBSTAT_DATA to their folder")
    return Path(folder)


@pytest.fixture(scope="session")
def require(pytestconfig):
    """Takes what is missing, if anything. That fails a test, so that CI cannot pass without it."""

    def require(missing):
        if missing and pytestconfig.getoption("allow_missing"):
            pytest.skip(missing)
        elif missing:
            pytest.fail(f"{missing}\nOr skip such tests with --allow-missing.", pytrace=False)

    return require


@pytest.fixture(autouse=True)
def _as_a_user_would(request):
    """Run each docstring's example in an empty folder, with no names defined and no data sets."""
    if isinstance(request.node, pytest.DoctestItem):
        if request.node.name.startswith("grbstat.redshift"):
            from grbstat.redshift import bridge

            request.getfixturevalue("require")("; ".join(bridge.missing()))
        folder, patch = map(request.getfixturevalue, ("tmp_path", "monkeypatch"))
        patch.chdir(folder)
        patch.setenv("GRBSTAT_DATA", str(folder))
        request.node.dtest.globs = {"__name__": "__main__"}


def pytest_addoption(parser):
    parser.addoption(
        "--allow-missing", action="store_true", help="skip the tests that need R or MultiNest"
    )


def with_imports(path, found):
    """Add a source file, and those of grbstat that it imports at any depth, to `found`."""
    if path.is_file() and path not in found:
        found.add(path)
        for node in ast.parse(path.read_text("utf-8")).body:
            if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("grbstat"):
                module = ROOT.joinpath(*node.module.split("."))
                for part in (module, *(module / alias.name for alias in node.names)):
                    with_imports(part.with_suffix(".py"), found)
    return found


def pytest_configure(config):
    """Drop compiled code that is older than a file it inlines, which numba does not notice."""
    if hasattr(config, "workerinput"):
        return
    for source in (ROOT / "grbstat").rglob("*.py"):
        if cached := list((source.parent / "__pycache__").glob(f"{source.stem}.*.nb[ic]")):
            edited = max(path.stat().st_mtime for path in with_imports(source, set()))
            if min(path.stat().st_mtime for path in cached) < edited:
                for path in cached:
                    path.unlink()
