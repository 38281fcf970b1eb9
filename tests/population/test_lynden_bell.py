"""C⁻ against the empirical distribution, its textbook form, and a known parent."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grbstat.population import c_minus
from grbstat.population.estimators.lynden_bell import lowest_linked


@given(st.lists(st.integers(0, 20), min_size=1, max_size=40))
def test_without_truncation_it_is_the_empirical_distribution(values):
    table = c_minus(values)
    expected = [np.mean(np.array(values) >= level) for level in table["luminosity"]]
    np.testing.assert_allclose(table["phi"], expected)


def truncated_exponential(n):
    random = np.random.default_rng(1)
    values, limits = random.exponential(size=n), random.uniform(-1, 3, n)
    return values[values >= limits], limits[values >= limits]


def test_it_equals_the_product_from_the_bright_end():
    values, limits = truncated_exponential(200)
    sizes = np.array([np.sum((values > v) & (limits <= v)) for v in np.sort(values)[::-1]])
    product = np.cumprod(np.append(1, 1 + 1 / sizes[1:]))[::-1]
    table = c_minus(values, limits)
    np.testing.assert_allclose(table["phi"], product / product[0])
    np.testing.assert_array_equal(table["c_minus"], sizes[::-1])


def test_it_recovers_the_parent_that_counting_does_not():
    values, limits = truncated_exponential(20_000)
    for table, is_right in ((c_minus(values, limits), True), (c_minus(values), False)):
        assert (np.max(abs(table["phi"] - np.exp(-table["luminosity"]))) < 0.025) == is_right


def test_an_empty_set_neither_zeroes_the_curve_nor_sets_its_level():
    values, limits = np.array([1.0, 5, 6, 7, 20]), np.array([0.0, 4, 4, 4, 19])
    assert c_minus(values, limits)["phi"].tolist() == pytest.approx(
        [1, 1 / 2, 1 / 3, 1 / 6, 1 / 12]
    )
    assert lowest_linked(values, limits) == 5
