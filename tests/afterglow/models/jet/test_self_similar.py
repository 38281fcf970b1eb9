"""Coasting beside Blandford & McKee's (1976) exact solutions, integrated from their equations.

This settles what Γ_0 means: the Lorentz factor of the ejecta, not of the shock or the gas between.
"""

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from grbstat.afterglow import Jet
from grbstat.afterglow.models.jet.radiation import scales


def profiles(m, k, n=300):
    """Return χ, g, f and h at even steps from the shock to the ejecta, and g at the ejecta."""

    def slopes(chi, logs):
        g = np.exp(logs[0])
        x = g * chi
        scale = g / ((m + 1) * (4 - 8 * x + x * x))
        density = 2 * (9 * m + 5 * k - 8) - 2 * (5 * m + 4 * k - 6) * x + (m + k - 2) * x * x
        speed, pressure = 7 * m + 3 * k - 4 - (m + 2) * x, 4 * (2 * m - 2 + k) - (m + k - 4) * x
        return scale * np.array([speed, pressure, density / (2 - x)])

    def contact(chi, logs):
        return np.exp(logs[0]) * chi - 1.9999

    contact.terminal = True
    solution = solve_ivp(slopes, (1, 1e3), [0, 0, 0], events=contact, dense_output=True, rtol=1e-8)
    log_chi = np.log(solution.t[-1]) * (np.arange(n) + 0.5) / n
    return np.exp(log_chi), *np.exp(solution.sol(np.exp(log_chi))), np.exp(solution.y[0, -1])


def light(m, k, shock_squared, arrival, slope, is_cooled=False):
    """Return the flux on a segment ν^−slope, up to a factor that is the same for every solution.

    The shock's Γ² is `shock_squared` at t = 1, in units where c = 1 and the density is r^−k.
    """
    chi, g, f, h, _ = profiles(m, k)
    latest = (2 * (m + 1) * shock_squared * arrival) ** (1 / (m + 1))
    t = latest * (np.arange(500)[:, None] + 0.5) / 500
    shock_squared = shock_squared / t**m
    depth = 1 / (2 * (m + 1) * shock_squared)
    away = arrival / t - chi * depth
    lorentz = np.sqrt(0.5 * shock_squared * g)
    density, heat = 2 * shock_squared * h / (t**k * lorentz), 2 * shock_squared * f / t**k
    doppler, field = 1 / (0.5 / lorentz + lorentz * np.maximum(away, 0)), np.sqrt(heat)
    power = density * field * doppler**2 * (doppler * field * (heat / density) ** 2) ** slope
    if is_cooled:
        power *= np.sqrt(doppler / field**3) * lorentz / t
    # dV = 2π r² dr dμ, with dr = t × depth × dχ and dμ = dt/t.
    return (power * t**2 * depth * chi * np.log(chi[1] / chi[0]) * latest * (away > 0)).sum()


def coasting_ratio(k, lorentz, arrival, slope, is_cooled=False):
    """Return the flux ahead of ejecta that coast at `lorentz`, over that of an impulse E = 1."""
    coasting = light(0, k, 2 * lorentz**2 / profiles(0, k)[-1], arrival, slope, is_cooled)
    return coasting / light(3 - k, k, (17 - 4 * k) / (8 * np.pi), arrival, slope, is_cooled)


@pytest.mark.parametrize("method", ["table", "direct"])
@pytest.mark.parametrize(("medium", "k", "tolerance"), [("ism", 0, 0.2), ("wind", 2, 0.35)])
@pytest.mark.parametrize(
    ("nu", "eps_B", "eps_e_bar", "segment"),
    [(1e13, 1e-14, 100, (-1 / 3,)), (1e16, 1e-14, 1e-4, (0.7,)), (1e32, 0.01, 1e-4, (0.7, True))],
)
def test_coasting_light(method, medium, k, tolerance, nu, eps_B, eps_e_bar, segment, burst):
    burst |= {"theta_0": 1.6, "E_iso": 1e55, "n_0": 1e-3, "eps_B": eps_B, "eps_e_bar": eps_e_bar}
    jet = Jet(distance=1e28, medium=medium, method=method, physics="boxfit", coasting=True)
    scaled = 30.0 / 2 ** scales(jet.vector(burst), float(k))[0]
    ratio = jet.flux(30.0, nu, **burst, Gamma_0=100) / jet.flux(30.0, nu, **burst)
    assert abs(np.log10(ratio / coasting_ratio(k, 100, scaled, *segment))) < tolerance
    assert abs(np.log10(ratio / coasting_ratio(k, 125, scaled, *segment))) > tolerance
