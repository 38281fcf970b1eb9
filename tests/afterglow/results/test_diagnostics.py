import numpy as np
import pandas as pd
import pytest

from grbstat.afterglow import LogUniform, Uniform
from grbstat.afterglow.inference.gp.kernels import AMPLITUDE, SHARED_AMPLITUDE
from grbstat.afterglow.models.parameter import Parameter, by_name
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
        ("gp_shared_amplitude", 0.05 * 10**-HALF, LogUniform(0.004, 0.05), None),
        ("gp_of_my_own", 10 ** (HALF - 6), LogUniform(1e-6, 10), "lower edge"),
    ],
)
def test_only_a_pile_against_an_arbitrary_edge_warns(name, values, prior, expected):
    described = by_name(Parameter(name), AMPLITUDE, SHARED_AMPLITUDE)
    found = find_warnings(pd.DataFrame({name: values}), {name: prior}, described, 4000)
    assert [expected in text for text in found] == [True] if expected else not found


def test_few_effective_samples_warn():
    assert "only 120 effective" in find_warnings(pd.DataFrame(), {}, {}, 120)[0]


def test_chains_that_stop_short_of_their_goal_warn():
    assert "720 of 1,000" in find_warnings(pd.DataFrame(), {}, {}, 720, wanted_samples=1000)[0]
    assert not find_warnings(pd.DataFrame(), {}, {}, 1000, wanted_samples=1000)


def test_only_an_evidence_that_the_refinement_raised_warns():
    assert "raised ln Z by 5.0" in find_warnings(pd.DataFrame(), {}, {}, 4000, 5.0)[0]
    assert not find_warnings(pd.DataFrame(), {}, {}, 4000, -5.0)


@pytest.mark.parametrize(("eps_e", "warns"), [(0.45, False), (0.9, True)])
def test_energy_fractions_above_one_warn(eps_e, warns):
    samples = pd.DataFrame({"eps_e": [eps_e], "eps_B": 0.2})
    found = find_warnings(samples, {}, {}, 4000)
    assert any("exceeds 1 in 100%" in text for text in found) is warns
