"""Weights for the bursts without a redshift."""

from functools import partial

import numpy as np
import pytest

from grbstat import InputError, population
from grbstat.population.sample.completeness import Completeness

analyse = partial(population.efron_petrosian, threshold="stated", bootstraps=0, progress=False)
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "error::RuntimeWarning")
TABLE = population.simulate(6000, seed=2).table.drop(columns="luminosity")
CHANCE = 0.1 + 0.8 * TABLE["flux"].rank(pct=True)
PARTLY = TABLE.assign(z=TABLE["z"].where(np.random.default_rng(1).random(6000) < CHANCE))


def test_estimated_and_given_weights_undo_a_bias_that_is_there_without_them():
    whole, estimated = analyse(TABLE), analyse(PARTLY)
    given = analyse(PARTLY.assign(weight=1 / CHANCE).dropna())
    assert [estimated.k, given.k] == pytest.approx([whole.k] * 2, abs=0.25)
    assert analyse(PARTLY, weights=1).k != pytest.approx(whole.k, abs=0.25)
    ratio = estimated.bursts["weight"] / given.bursts["weight"]
    assert np.median(abs(ratio - 1)) < 0.05
    assert estimated.bursts["weight"].sum() == pytest.approx(6000)


def test_completeness_is_applied_once():
    options = {"k": 2, "sky_fraction": 1, "duration": 1, "luminosity_min": 1e51}
    part = PARTLY[:500]
    estimated = analyse(part, **options)
    stated = analyse(part, completeness=part["z"].notna().mean(), **options)
    np.testing.assert_allclose(stated.rate["rate"], estimated.rate["rate"])
    whole = analyse(TABLE[:500], **options).excess["scale"]
    np.testing.assert_allclose(estimated.excess["scale"], whole, rtol=0.2)
    with pytest.raises(InputError, match="both make up"):
        analyse(part, weights=1 / CHANCE[:500], z_draws=np.ones((500, 2)))


def test_a_burst_with_a_redshift_limit_adds_weight_only_within_it():
    is_missing = np.array([False] * 4 + [True] * 2)
    z_range = np.array([[0, np.inf]] * 5 + [[0, 2.5]])
    completeness = Completeness(np.zeros(6), is_missing, z_range)
    weights = completeness.weights(np.array([4.0, 1, 3, 2]), np.ones(6))
    np.testing.assert_allclose(weights, [1.25, 1.75, 1.25, 1.75])
