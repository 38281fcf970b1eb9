"""Swift-like bursts, and the factor that VegasAfterglow gives each effect in them.

VegasAfterglow runs adiabatic and without spreading, and with its ν_c moved to ours.
"""

from functools import cache
from typing import Any

import numpy as np
import VegasAfterglow as vegas

from grbstat import afterglow
from grbstat.afterglow.models.jet.radiation import A_STAR_PER_DENSITY

#: A Lorentz factor at which the coasting ends within a second.
IMPULSIVE = 5000.0


def log_uniform(rng: np.random.Generator, low: float, high: float, size: Any = None) -> Any:
    return np.exp(rng.uniform(np.log(low), np.log(high), size))


def draw(rng: np.random.Generator, medium: str) -> tuple[afterglow.Jet, dict[str, float], float]:
    """Return a jet without coasting or Compton scattering, its parameters, and a Γ_0."""
    theta_0, p = log_uniform(rng, 0.05, 0.3), rng.uniform(2.1, 2.7)
    burst = {
        "theta_0": theta_0,
        "E_iso": log_uniform(rng, 1e52, 3e54),
        "n_0": log_uniform(rng, 0.01, 10) if medium == "ism" else log_uniform(rng, 0.3, 30),
        "theta_obs": theta_0 * rng.uniform(0, 0.8),
        "p": p,
        "eps_B": log_uniform(rng, 1e-5, 1e-2),
        "eps_e_bar": log_uniform(rng, 0.01, 0.2) * (p - 2) / (p - 1),
        "xi_N": 0.1,
    }
    z = rng.uniform(0.5, 3)
    jet = afterglow.Jet(z, medium=medium, physics="full", coasting=False, compton=False)
    return jet, burst, log_uniform(rng, 60, 600)


def peer(
    jet: afterglow.Jet,
    burst: dict[str, float],
    lorentz: float = IMPULSIVE,
    *,
    compton: bool = False,
    losses: bool = False,
    shift: float | None = None,
) -> Any:
    """Return VegasAfterglow's model, with ν_c raised by `shift` dex, or else to ours.

    A factor on ε_B moves ν_c. Others on ε_e and ξ_N then keep ε_e/ε_B and ν_m as they were.
    """
    p = burst["p"]
    f = 10 ** (-(cooling_gap(jet.medium, round(p, 1)) if shift is None else shift) / 1.5)
    eps_e, xi = f * burst["eps_e_bar"] * (p - 1) / (p - 2), f**1.25 * burst["xi_N"]
    n = burst["n_0"]
    shocks = [
        vegas.Radiation(eps_e, min(f * burst[name], 1.0), p, xi, ssc=compton, kn=compton)
        for name in ("eps_B", "eps_B_reverse")
        if name in burst
    ]
    return vegas.Model(
        ejecta(burst, lorentz, jet.z),
        vegas.ISM(n) if jet.medium == "ism" else vegas.Wind(n * A_STAR_PER_DENSITY),
        vegas.Observer(jet.luminosity_distance, jet.z, burst["theta_obs"]),
        *shocks,
        radiative_fireball=losses,
    )


def ejecta(burst: dict[str, float], lorentz: float, z: float) -> Any:
    """Return VegasAfterglow's top hat, with the burst's duration and injection if it has them."""
    theta_0, energy = min(burst["theta_0"], np.pi / 2), burst["E_iso"]
    duration = burst.get("duration", 1.0) / (1 + z)
    if "injection_index" not in burst:
        return vegas.TophatJet(theta_0, energy, lorentz, duration=duration)
    start, stop = (burst[f"t_injection_{end}"] / (1 + z) for end in ("start", "stop"))
    index = burst["injection_index"]

    def power(phi: float, theta: float, t: float) -> float:
        is_on = theta < theta_0 and start < t < stop
        return energy * index / stop * (t / stop) ** (index - 1) if is_on else 0.0

    return vegas.Ejecta(
        lambda phi, theta: (theta < theta_0) * energy * (start / stop) ** index,
        lambda phi, theta: lorentz if theta < theta_0 else 1.0,
        E_dot=power,
        duration=duration,
    )


def slow_cooling(medium: str, p: float) -> tuple[float, dict[str, float]]:
    """Return a time and a Blandford-McKee sphere whose ν_a, ν_m and ν_c lie far apart."""
    burst = {"theta_0": 1.5, "E_iso": 1e55, "theta_obs": 0.0, "p": p, "xi_N": 1.0}
    burst |= {"n_0": 1.0 if medium == "ism" else 30.0, "eps_B": 1e-4}
    return 2000.0, burst | {"eps_e_bar": 3e-4}


def cooling_break(flux: Any, p: float) -> float:
    """Return log10 of where the power laws below and above ν_c meet, for a function of ν."""
    nu = np.array([2e14, 1e22])
    low, high = np.log10(flux(nu) * nu ** np.array([(p - 1) / 2, p / 2]))
    return 2 * (high - low)


@cache
def cooling_gap(medium: str, p: float) -> float:
    """Return log10 of our ν_c over VegasAfterglow's."""
    t, burst = slow_cooling(medium, p)
    jet = afterglow.Jet(
        0.0, distance=1e28, medium=medium, coasting=False, compton=False, physics="full"
    )
    model = peer(jet, burst, shift=0.0)
    theirs = cooling_break(lambda nu: model.flux_density_grid(np.array([t]), nu).total[:, 0], p)
    return cooling_break(lambda nu: jet.flux(t, nu, **burst), p) - theirs


@cache
def missing_light(medium: str) -> float:
    """Return VegasAfterglow's Y over its ratio of scattered to synchrotron power.

    Energy is conserved if that is 1. It is taken in fast cooling, in the Thomson limit.
    """
    model = vegas.Model(
        vegas.TophatJet(1.0, 1e54, IMPULSIVE),
        vegas.ISM(30.0) if medium == "ism" else vegas.Wind(3.0),
        vegas.Observer(1e28, 0.0, 0.0),
        vegas.Radiation(0.3, 0.01, 2.5, ssc=True, kn=False),
        radiative_fireball=False,
    )
    found = model.flux_density_grid(np.array([1e4]), nu := np.geomspace(1e8, 1e30, 200)).fwd
    return float((np.sqrt(1 + 4 * 0.3 / 0.01) - 1) / 2 * (nu @ found.sync / (nu @ found.ssc))[0])
