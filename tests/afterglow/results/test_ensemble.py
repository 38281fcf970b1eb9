"""Distributions over bursts, against the exact answer for Gaussian errors."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from grbstat import InputError, afterglow
from grbstat.afterglow.models import Parameter
from grbstat.afterglow.results.ensemble import of_samples
from grbstat.afterglow.results.verdict import Verdict
from grbstat.afterglow.results.verdict.findings import Finding


def measured(scatter, prior, seed):
    """Thirty bursts with unequal errors, each fitted under `prior`."""
    rng = np.random.default_rng(seed)
    errors = rng.uniform(0.03, 0.2, 30)
    values = rng.normal(2.3, np.hypot(scatter, errors))
    posteriors = {}
    for i, (value, error) in enumerate(zip(values, errors, strict=True)):
        draws = rng.normal(value, error, 20_000)
        odds = prior.pdf(draws)
        posteriors[str(i)] = rng.choice(draws, 3000, p=odds / odds.sum())
    return of_samples(Parameter("p"), posteriors, [prior.rvs(20_000, rng)] * 30), values, errors


@pytest.mark.parametrize("prior", [stats.uniform(1, 2.5), stats.truncnorm(-2.5, 3.5, 2, 0.4)])
@pytest.mark.parametrize("scatter", [0.0, 0.15])
def test_errors_and_the_prior_are_taken_out(prior, scatter):
    found, values, errors = measured(scatter, prior, seed=1)
    mean, spread = np.meshgrid(np.linspace(2, 2.6, 301), np.linspace(0, 0.4, 201))
    exact = stats.norm.pdf(values, mean[..., None], np.hypot(spread[..., None], errors)).prod(-1)
    for name, grid, marginal in (
        ("mean", mean[0], exact.sum(0)),
        ("scatter", spread[:, 0], exact.sum(1)),
    ):
        median = np.interp(0.5, (np.cumsum(marginal) - marginal / 2) / marginal.sum(), grid)
        assert found.summary().loc[name, "median"] == pytest.approx(median, abs=0.008)
    assert found.is_universal == (scatter == 0)
    assert ("one value may serve" in str(found)) == (scatter == 0)
    assert values.std() > scatter + 0.01  # the medians' own spread would mislead


def test_a_comparison_leaves_out_inadequate_fits_and_draws_the_rest(jet_fit, tmp_path):
    bad = Verdict((Finding("misfit", "xray", 1.0, 2.0, 5, 1.0),))
    fits = [
        replace(jet_fit, name=str(i), at_hand={**jet_fit.at_hand, "verdict": verdict})
        for i, verdict in enumerate([Verdict(), Verdict(), Verdict(), bad])
    ]
    comparison = afterglow.compare(*fits)
    energy = comparison.distribution("E_K")
    assert (len(energy.bursts), energy.left_out) == (3, ("3",))
    own = np.log10(jet_fit.samples["E_K"].median())
    assert energy.summary().loc["mean", "median"] == pytest.approx(own, abs=0.3)
    assert len(comparison.plot_distributions().axes) == 4
    with pytest.raises(InputError, match="needs 3 adequate"):
        afterglow.compare(*fits[1:]).distribution("p")
    with pytest.raises(InputError, match="several fits of 0"):
        afterglow.compare(*fits, fits[0]).distribution("p")
