"""The direct method, against an independent integral and against itself at twice the resolution."""

import numpy as np
import pytest
from astropy import constants

from grbstat.afterglow import Jet
from grbstat.afterglow.models.jet.direct import log10_luminosity
from grbstat.afterglow.models.jet.medium import MEDIA, UNCALIBRATED
from grbstat.errors import InputError

C, M_E, M_P, SIGMA = (getattr(constants, n).cgs.value for n in ("c", "m_e", "m_p", "sigma_T"))
CHARGE = constants.e.esu.value


def blandford_mckee_luminosity(k, t_obs, nu, E_iso, n_0, p, eps_B, eps_e_bar, xi_N, **_):
    """Flux × distance² of the exact solution, integrated over its volume in cgs units."""
    density = n_0 * 1e17**k
    shock_squared = (17 - 4 * k) * E_iso / (8 * np.pi * density * M_P * C ** (5 - k))
    latest = (2 * (4 - k) * shock_squared * t_obs) ** (1 / (4 - k))
    steps = (np.arange(600) + 0.5) / 600
    t = latest * steps[:, None]
    shock_squared = shock_squared / t ** (3 - k)
    depth = 1 / (2 * (4 - k) * shock_squared)
    span = np.log(t_obs / (t * depth))
    chi = np.exp(span * steps)
    lorentz = np.sqrt(shock_squared / (2 * chi))
    outside = density / (C * t) ** k
    n = 2 * outside * shock_squared * chi ** (-(7 - 2 * k) / (4 - k)) / lorentz
    heat = 2 * outside * M_P * C**2 * shock_squared * chi ** (-(17 - 4 * k) / (12 - 3 * k))
    doppler = 1 / (0.5 / lorentz + lorentz * (t_obs / t - chi * depth))
    field = np.sqrt(8 * np.pi * eps_B * heat)
    gyration = doppler * 3 * CHARGE * field / (4 * np.pi * M_E * C)
    nu_m = gyration * (eps_e_bar * heat / (xi_N * n * M_E * C**2)) ** 2
    nu_c = gyration * (6 * np.pi * M_E * C * lorentz / (SIGMA * field**2 * t)) ** 2
    shape = np.minimum(nu / np.minimum(nu_m, nu_c), 1) ** (1 / 3)
    shape *= np.maximum(nu / nu_c, 1) ** -0.5 * np.maximum(nu / nu_m, 1) ** ((1 - p) / 2)
    peak = 9.6323 * (p - 1) / (3 * p - 1) * 3**0.5 * CHARGE**3 / (8 * np.pi * M_E * C**2)
    # dV = 2π r² dr dμ, with dr = ct × depth × dχ and dμ = dt/t.
    volume = 2 * np.pi * (C * t) ** 3 * depth * chi * span / 600 * latest / 600 / t
    return (peak * xi_N * n * field * shape * doppler**2 * volume).sum() / 1e-26


@pytest.mark.parametrize("medium", MEDIA)
def test_early_light_is_that_of_the_blandford_mckee_solution(medium, burst):
    burst |= {"theta_0": 1.0, "theta_obs": 0.2, "n_0": 0.01}
    nu = np.geomspace(1e13, 1e23, 6)
    k, values = MEDIA[medium].k, np.array(list(burst.values()))
    exact = np.log10([blandford_mckee_luminosity(k, 100.0, one, **burst) for one in nu])
    for constants_in_use, tolerance in ((UNCALIBRATED, 0.02), (MEDIA, 0.25)):
        model = log10_luminosity(constants_in_use[medium], "tophat", values, np.full(6, 100.0), nu)
        np.testing.assert_allclose(model, exact, atol=tolerance, rtol=0)


@pytest.mark.parametrize("medium", MEDIA)
def test_doubling_the_resolution_changes_little(medium, draw):
    changes = []
    for _ in range(12):
        t, nu, parameters = draw(20)
        jet = (MEDIA[medium], "tophat", np.array(list(parameters.values())), t, nu)
        changes.append(log10_luminosity(*jet) - log10_luminosity(*jet, resolution=2.0))
    assert 0 < np.quantile(np.abs(changes), 0.95) < 0.02


def test_a_point_does_not_depend_on_the_others(burst):
    jet, t = Jet(1.0, method="direct", physics="boxfit"), np.array([1e7, 30.0, 1e5, 1e7])
    alone = [jet.flux(one, 1e10, **burst) for one in t]
    np.testing.assert_allclose(jet.flux(t, 1e10, **burst), alone, rtol=1e-9)


@pytest.mark.parametrize("t", [1e-12, 1e20])
def test_times_beyond_the_solution_are_refused(t, burst):
    with pytest.raises(InputError, match="follows this jet from"):
        Jet(1.0, method="direct", physics="boxfit").flux(t, 1e10, **burst)


@pytest.mark.parametrize("medium", MEDIA)
@pytest.mark.parametrize("structure", ["tophat", "gaussian"])
@pytest.mark.parametrize("theta_0", [0.01, 1.57, 1.6])
def test_finite_at_the_corners_of_the_prior(medium, structure, theta_0, burst):
    jet = Jet(1.0, medium=medium, structure=structure, method="direct", physics="boxfit")
    for theta_obs, energy, density in (
        (0.0, 1e48, 1e3),
        (theta_0, 1e55, 1e-6),
        (np.pi / 2, 1e55, 1e-6),
    ):
        burst |= {"theta_0": theta_0, "theta_obs": theta_obs, "E_iso": energy, "n_0": density}
        flux = jet.flux([[10.0], [1e9]], [1e8, 1e19], **burst)
        assert (np.abs(np.log10(flux)) < 100).all()
