import ast
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

ROOT = Path(__file__).resolve().parents[1]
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
