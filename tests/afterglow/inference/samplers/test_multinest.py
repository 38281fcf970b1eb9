"""One test for each way in which MultiNest misleads a caller that trusts it."""

import os
import signal
import subprocess
import sys
import tempfile
import textwrap
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
import pytest
from scipy import stats

from grbstat.afterglow.inference.samplers import multinest as module
from grbstat.afterglow.inference.samplers.sampling import sample
from grbstat.afterglow.inference.samplers.settings import Sampler
from grbstat.errors import InputError, MissingDependencyError, RunError

QUICK = Sampler("multinest", live_points=100, refine=False)

SLOW_RUN = """
    import sys, threading, time
    from pathlib import Path
    from grbstat.afterglow.inference.samplers import checkpoint
    from grbstat.afterglow.inference.samplers.sampling import sample
    from grbstat.afterglow.inference.samplers.settings import Sampler

    class Slow:
        names = ["x0", "x1"]
        def prior_transform(self, u): return 20 * u - 10
        def fingerprint(self): return "['x0', 'x1'] 0.1"
        def log_likelihood(self, x):
            time.sleep(0.003)
            return -50 * (x @ x) + 8.7588

    threading.Thread(target=time.sleep, args=(100,), daemon=True).start()
    checkpoint.FIRST_SECONDS = 0.05
    sampler = Sampler("multinest", live_points=100, refine=False)
    sample(Slow(), sampler, seed=1, checkpoint=Path(sys.argv[1]))
"""


@pytest.fixture
def running(multinest, tmp_path):
    """A slow run of a class defined in __main__, as a notebook's is, and its child."""
    path = tmp_path / "checkpoint.zip"
    parent = subprocess.Popen(
        [sys.executable, "-c", textwrap.dedent(SLOW_RUN), path],
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        # A test run that was started in the background would pass on an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not path.exists():
        assert parent.poll() is None
        time.sleep(0.02)
    (child,) = psutil.Process(parent.pid).children()
    yield parent, child, path
    parent.kill()
    parent.wait()


def has_ended(process, seconds=10):
    deadline = time.monotonic() + seconds
    try:
        while process.status() != psutil.STATUS_ZOMBIE:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.02)
    except psutil.NoSuchProcess:
        pass
    return True


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_ctrl_c_is_a_keyboard_interrupt_and_leaves_no_child(running, send):
    parent, child, _ = running
    send(parent.pid, signal.SIGINT)
    assert parent.wait(10) == -signal.SIGINT
    assert has_ended(child, seconds=0)


def test_a_killed_run_leaves_no_child_and_resumes(running, gaussian):
    parent, child, path = running
    parent.kill()
    assert has_ended(child)
    run = sample(gaussian(), QUICK, checkpoint=path)
    assert run.diagnostics["resumed"]
    assert run.seed == 1
    assert run.diagnostics["calls"] < sample(gaussian(), QUICK, seed=1).diagnostics["calls"]
    assert run.log_evidence == pytest.approx(0, abs=4 * run.log_evidence_error)


def test_wrapped_draws_in_many_dimensions_leave_the_posterior_right(multinest, gaussian):
    # So wide that the prior's edges cut it, and the first ellipsoids lie almost wholly outside.
    sampler = Sampler(multinest, live_points=90, samples=400)
    run = sample(gaussian(36, sd=5.0), sampler, seed=1, progress=False)
    assert run.log_evidence == pytest.approx(36 * np.log(np.ptp(stats.norm.cdf([-2, 2]))), abs=0.2)
    assert run.samples.std() == pytest.approx(5 * stats.truncnorm(-2, 2).std(), rel=0.02)


def test_long_paths_with_spaces_and_accents_work(
    multinest, gaussian, interrupted, tmp_path, monkeypatch
):
    folder = tmp_path / ("données de l'été " * 7) / ("é " * 60 + "x")
    folder.mkdir(parents=True)
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    assert len(str(folder)) > 250
    interrupted(gaussian(delay=1e-3), QUICK, folder / "checkpoint.zip")
    run = sample(gaussian(), QUICK, checkpoint=folder / "checkpoint.zip")
    assert run.log_evidence == pytest.approx(0, abs=4 * run.log_evidence_error)
    assert [path.name for path in folder.iterdir()] == ["checkpoint.zip"]


def test_a_process_that_ends_with_status_zero_is_an_error(multinest, gaussian):
    with pytest.raises(RunError, match=r"without a result \(status 0\)"):
        sample(gaussian(change=lambda x, value: os._exit(0)), QUICK)


def test_a_model_may_print_and_read_files_beside_the_caller(
    multinest, gaussian, tmp_path, monkeypatch
):
    def chatty(x, value):
        sys.stdout.write("called\n")
        return value + float(Path("offset").read_text())

    monkeypatch.chdir(tmp_path)
    Path("offset").write_text("7")
    run = sample(gaussian(change=chatty), QUICK, seed=1)
    assert run.log_evidence == pytest.approx(7, abs=4 * run.log_evidence_error)
    assert [path.name for path in tmp_path.iterdir()] == ["offset"]


def test_numbers_with_three_digit_exponents_survive(multinest, gaussian, interrupted, tmp_path):
    # MultiNest's files would hold these as 0.1-119.
    class Tiny(gaussian):
        def prior_transform(self, u):
            return (20 * u - 10) * 1e-120

        def log_likelihood(self, x):
            return super().log_likelihood(x * 1e120)

    interrupted(Tiny(delay=1e-3), QUICK, tmp_path / "checkpoint.zip")
    run = sample(Tiny(), QUICK, checkpoint=tmp_path / "checkpoint.zip")
    assert run.samples.std(axis=0) * 1e120 == pytest.approx(0.1, rel=0.2)


def test_importance_mode_gives_its_own_evidence_and_a_real_error(multinest, gaussian):
    # The dump callback offers ln Z = 50 under the name of its error.
    run = sample(gaussian(5, change=lambda x, value: value + 50), "paper", seed=1)
    assert run.log_evidence == pytest.approx(50, abs=0.1)
    assert 0.05 < run.log_evidence_error < 0.3


def test_a_resumed_importance_run_is_refined_to_the_true_evidence(
    multinest, gaussian, interrupted, tmp_path
):
    sampler = Sampler("multinest", live_points=100, importance=True)
    interrupted(gaussian(delay=1e-3), sampler, tmp_path / "checkpoint.zip")
    run = sample(gaussian(), sampler, checkpoint=tmp_path / "checkpoint.zip")
    assert run.log_evidence == pytest.approx(0, abs=0.05)


def test_threads_run_side_by_side_and_the_callers_state_is_untouched(multinest, gaussian):
    handler = signal.getsignal(signal.SIGINT)
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: sample(gaussian(), QUICK, seed=3), range(2))
    np.testing.assert_array_equal(first.samples, second.samples)
    assert signal.getsignal(signal.SIGINT) is handler
    assert "pymultinest" not in sys.modules


def test_a_model_that_cannot_be_sent_says_what_to_do(multinest, gaussian):
    lock = threading.Lock()
    with pytest.raises(InputError, match="dynesty"):
        sample(gaussian(change=lambda x, value: lock and value), QUICK)


def test_without_the_library_the_default_is_dynesty_and_says_so(gaussian, monkeypatch):
    def absent(name):
        raise OSError(f"{name}: cannot open shared object file")

    monkeypatch.setattr(module.ctypes, "CDLL", absent)
    with pytest.warns(UserWarning, match="runs on dynesty.*conda install"):
        assert sample(gaussian(), Sampler(live_points=50), seed=1).sampler.name == "dynesty"
    for name in ("multinest", "paper"):
        with pytest.raises(MissingDependencyError, match="conda install"):
            sample(gaussian(), name)
