import os
import subprocess
import sys
from pathlib import Path

import pytest

from grbstat import redshift
from grbstat.redshift import bridge


@pytest.fixture(scope="session", autouse=True)
def _needs_r(require):
    require("; ".join(bridge.missing()))


@pytest.fixture(scope="session")
def model():
    return redshift.train(redshift.simulate(100), imputations=3)


@pytest.fixture
def new_process(tmp_path):
    """Run a program of this environment as a user does who has not activated it."""

    def run(program, *words, status=0):
        kept = {name: value for name, value in os.environ.items() if not name.startswith("R_")}
        kept.pop("LD_LIBRARY_PATH", None)
        done = subprocess.run(
            [Path(sys.executable).with_name(program), *map(str, words)],
            env={**kept, "PATH": os.defpath},
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stderr
        return done.stdout + done.stderr

    return run
