"""The forms of g(z), and the roots of τ(k) for curves whose roots are known."""

import math

import numpy as np
import pytest

from grbstat.population.estimators.evolution import Evolution, choose, find_roots

GRID = np.linspace(-6, 12, 181)


def test_one_root_has_its_interval_at_plus_and_minus_one():
    [root] = find_roots(lambda k: (2.43 - k) / 0.4, GRID)
    assert root[:3] == pytest.approx((2.43, 2.03, 2.83), abs=2e-3)


def test_jitter_about_zero_is_one_root():
    [root] = find_roots(lambda k: (3 - k) / 2 + 0.3 * math.sin(20 * (k - 3)), GRID)
    assert root.k == pytest.approx(3, abs=0.02)


def test_a_flat_zero_gives_its_middle():
    [root] = find_roots(lambda k: 2.0 * (k < 1.03) - 2.0 * (k > 2.03), GRID)
    assert root.k == pytest.approx(1.53, abs=2e-3)


def test_of_several_roots_the_falling_one_nearest_zero_is_chosen():
    roots = find_roots(lambda k: 3 * math.sin(k + 0.5), GRID)
    assert [root.k for root in roots] == pytest.approx(np.pi * np.arange(-1, 4) - 0.5, abs=2e-3)
    assert choose(roots).k == pytest.approx(np.pi - 0.5, abs=2e-3)


@pytest.mark.parametrize("tau", [lambda k: 2 + k**2, lambda k: math.nan, lambda k: k])
def test_no_falling_root_gives_nan(tau):
    assert math.isnan(choose(find_roots(tau, GRID)).k)


def test_an_interval_that_never_closes_is_infinite():
    [root] = find_roots(lambda k: max(1 - k, -0.5), GRID)
    assert root[:3] == pytest.approx((1, 0, math.inf), abs=2e-3)


def test_the_flattening_form_flattens_for_either_sign():
    z, form = np.array([0, 1, 1e4]), Evolution(z_flat=2.5)
    expected = (1 + z) ** 3 * (1 + 3.5**3) / ((1 + z) ** 3 + 3.5**3)
    np.testing.assert_allclose(10 ** form.log10_g(z, 3), expected)
    np.testing.assert_allclose(10 ** form.log10_g(z, -3), 1 / expected)
