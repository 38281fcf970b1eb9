"""Both samplers against posteriors and evidences that are known exactly."""

import math

import numpy as np
import pytest
from scipy import stats

from grbstat import afterglow
from grbstat.afterglow.inference import likelihood
from grbstat.afterglow.inference.samplers import target
from grbstat.afterglow.inference.samplers.sampling import sample
from grbstat.afterglow.inference.samplers.settings import Sampler
from grbstat.errors import InputError, RunError


def test_the_nested_run_alone_finds_a_gaussian(name, gaussian):
    run = sample(gaussian(3), Sampler(name, live_points=200, refine=False), seed=1)
    information = 3 * math.log(20 / (0.1 * math.sqrt(math.tau * math.e)))
    assert run.log_evidence_error == pytest.approx(math.sqrt(information / 200), rel=0.1)
    assert run.log_evidence == pytest.approx(0, abs=3 * run.log_evidence_error)
    assert run.samples.std(axis=0) == pytest.approx(0.1, rel=0.12)


def test_the_refined_run_gives_the_evidence_and_the_tails(name, gaussian):
    problem = gaussian(3)
    run = sample(problem, Sampler(name, live_points=100), seed=1)
    assert run.log_evidence == pytest.approx(0, abs=0.05)
    assert np.quantile(run.samples, [0.025, 0.975]) == pytest.approx([-0.196, 0.196], abs=0.012)
    assert run.log_likelihood[0] == pytest.approx(problem.log_likelihood(run.samples[0]))


def test_a_seed_of_any_size_repeats_with_or_without_a_checkpoint(name, gaussian, tmp_path):
    sampler = Sampler(name, live_points=50, samples=200)
    first = sample(gaussian(), sampler, seed=2**40)
    again = sample(gaussian(), sampler, seed=2**40, checkpoint=tmp_path / "checkpoint.zip")
    other = sample(gaussian(), sampler, seed=2**40 + 30_000)
    np.testing.assert_array_equal(first.samples, again.samples)
    assert first.diagnostics["nested_log_evidence"] != other.diagnostics["nested_log_evidence"]


def test_an_impossible_region_keeps_its_share_of_the_prior(name, gaussian):
    # Only a twentieth of the prior is allowed. Dropping the rest would add ln 20 = 3.
    problem = gaussian(change=lambda x, value: value if 0 < x[0] < 1 else -math.inf)
    run = sample(problem, Sampler(name, live_points=200, refine=False), seed=1)
    assert run.log_evidence == pytest.approx(math.log(0.5), abs=0.7)
    assert stats.kstest(run.samples[:300, 0], stats.halfnorm(scale=0.1).cdf).pvalue > 1e-3


def test_a_likelihood_that_is_zero_everywhere_stops(name, gaussian):
    with pytest.raises(RunError, match=f"zero at each of {target.PATIENCE:,}"):
        sample(gaussian(change=lambda x, value: -math.inf), name, seed=1)


def test_a_flat_likelihood_returns_the_prior(name, gaussian):
    run = sample(gaussian(change=lambda x, value: 1.5), Sampler(name, live_points=100), seed=1)
    assert run.log_evidence == pytest.approx(1.5, abs=0.05)
    assert run.samples.std() == pytest.approx(20 / math.sqrt(12), rel=0.05)


@pytest.mark.parametrize("start", [-10, 9])
def test_nan_is_an_error_that_names_the_parameters(name, gaussian, start):
    problem = gaussian(change=lambda x, value: math.nan if x[0] > start else value)
    with pytest.raises(RunError, match=r"log-likelihood is nan at x0=.*, x1="):
        sample(problem, name, seed=1)


def test_a_model_that_raises_gives_its_exception_and_parameters(name, gaussian, capsys):
    def fragile(x, value):
        if x[0] > 9:
            raise KeyError("no such table")
        return value

    with pytest.raises(RunError, match=r"KeyError: 'no such table' at x0=9\.\d+, x1=") as caught:
        sample(gaussian(change=fragile), name, seed=1)
    assert isinstance(caught.value.__cause__, KeyError)
    assert not capsys.readouterr().out


def test_an_error_late_in_the_run_prints_nothing(name, gaussian, capsys):
    problem = gaussian(change=lambda x, value: 1 / 0 if x @ x < 0.01 else value)
    with pytest.raises(RunError, match="ZeroDivisionError"):
        sample(problem, Sampler(name, live_points=50), seed=1, progress=False)
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("seed", [-1, 1.5, "1", True])
def test_a_bad_seed_is_refused(gaussian, seed):
    with pytest.raises(InputError, match="seed"):
        sample(gaussian(), "dynesty", seed=seed)


@pytest.mark.parametrize(
    "setting",
    [{"name": "emcee"}, {"live_points": 3}, {"live_points": 1e3}, {"tolerance": 0}, {"refine": 1}],
)
def test_a_bad_setting_is_refused(setting):
    with pytest.raises(InputError, match="must be"):
        Sampler(**setting)


def test_under_mpirun_it_refuses(gaussian, monkeypatch):
    monkeypatch.setenv("OMPI_COMM_WORLD_SIZE", "4")
    with pytest.raises(InputError, match="--workers"):
        sample(gaussian())


def test_the_number_of_threads_changes_nothing(multinest, monkeypatch):
    problem = afterglow.Problem(afterglow.simulate(seed=1), afterglow.Jet(z=1.0), kernel="paper")
    runs = []
    for threads in (1, 3):
        monkeypatch.setattr(likelihood, "_threads", lambda threads=threads: threads)
        runs.append(sample(problem, Sampler(live_points=50, samples=200), seed=1, progress=False))
    np.testing.assert_array_equal(runs[0].samples, runs[1].samples)
    assert runs[0].log_evidence == runs[1].log_evidence
