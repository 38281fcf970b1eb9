import numpy as np
import pandas as pd
import pytest

from grbstat.afterglow import LogUniform, Uniform
from grbstat.afterglow.results.diagnostics import find_warnings

RNG = np.random.default_rng(0)
HALF = np.abs(RNG.normal(0, 0.1, 4000))


@pytest.mark.parametrize(
    ("name", "values", "prior", "expected"),
    [
        ("p", 3 - HALF, Uniform(1, 3), "p is piled against its prior's upper edge, 3,"),
        ("n_0", 10 ** (HALF - 4), LogUniform(1e-4, 1e3), "lower edge, 0.0001,"),
        ("p", RNG.uniform(1, 3, 4000), Uniform(1, 3), None),
        ("p", RNG.normal(2.99, 0.001, 4000), Uniform(1, 3), None),
        ("host_A_V", HALF, Uniform(0, 5), None),
        ("gp_amplitude", 10 ** (HALF - 6), LogUniform(1e-6, 10), None),
        ("gp_amplitude", 10 ** (1 - HALF), LogUniform(1e-6, 10), "upper edge"),
    ],
)
def test_only_a_pile_against_an_arbitrary_edge_warns(name, values, prior, expected):
    found = find_warnings(pd.DataFrame({name: values}), {name: prior}, 4000)
    assert [expected in text for text in found] == [True] if expected else not found


def test_few_effective_samples_warn():
    assert "only 120 effective" in find_warnings(pd.DataFrame(), {}, 120)[0]


def test_only_an_evidence_that_the_refinement_raised_warns():
    assert "raised ln Z by 5.0" in find_warnings(pd.DataFrame(), {}, 4000, 5.0)[0]
    assert not find_warnings(pd.DataFrame(), {}, 4000, -5.0)


@pytest.mark.parametrize(("p", "warns"), [(2.5, False), (2.2, True), (1.8, False)])
def test_energy_fractions_above_one_warn_where_p_is_above_two(p, warns):
    # ε_e is 0.45 at p = 2.5 and 0.9 at p = 2.2; below p = 2 it is not defined.
    samples = pd.DataFrame({"p": [p], "eps_B": 0.2, "eps_e_bar": 0.15})
    assert any("exceeds 1 in 100%" in text for text in find_warnings(samples, {}, 4000)) is warns
