"""The light of Blandford & McKee's (1976) exact solutions with Γ² ∝ t^−m, from their equations."""

import numpy as np
from scipy.integrate import solve_ivp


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
