"""The reverse shock: the fast method beside the direct one, beside VegasAfterglow, and its speed.

    python benchmarks/reverse_shock.py [direct] [vegas] [speed]

Errors are in dex, as median / 90th percentile.
"""

import sys
from collections import defaultdict
from dataclasses import replace

import numpy as np
import swift_bursts
import VegasAfterglow as vegas
from swift_bursts import log_uniform
from timing import seconds_a_call

from grbstat import afterglow
from grbstat.afterglow.models.component import Sum
from grbstat.afterglow.models.jet.radiation import A_STAR_PER_DENSITY
from grbstat.afterglow.models.jet.reverse import ejecta, light, patches, total

LIGHT, PROTON = 2.99792458e10, 1.67262192e-24
STRUCTURES, MEDIA = ("tophat", "gaussian", "powerlaw"), ("ism", "wind")
BANDS = {"5 GHz": 5e9, "100 GHz": 1e11, "optical": 5e14, "1 keV": 2.4e17}


def spread(errors: np.ndarray) -> str:
    return "{:.3f} / {:.3f}".format(*np.quantile(np.abs(errors), [0.5, 0.9])) if len(errors) else ""


def alone(jet: afterglow.Jet) -> Sum:
    return Sum([jet]).only("reverse shock")


def own(model: Sum | afterglow.Jet, burst: dict[str, float]) -> dict[str, float]:
    return {name: burst[name] for name in model.parameters}


def any_burst(rng: np.random.Generator, medium: str, where: int) -> dict[str, float]:
    """Draw a burst seen from inside its core (0), from just outside (1), or from anywhere (2)."""
    ranges = {
        "theta_0": (0.02, 1.0),
        "E_iso": (1e50, 1e54),
        "n_0": (1e-3, 30),
        "eps_B": (1e-5, 0.1),
        "eps_e_bar": (3e-3, 0.1),
        "xi_N": (0.03, 1),
        "Gamma_0": (10, 2000),
        "eps_B_reverse": (1e-4, 0.3),
        "R_e": (0.3, 3),
        "duration": (0.3, 1000),
    }
    burst = {name: float(log_uniform(rng, *ends)) for name, ends in ranges.items()}
    views = [*burst["theta_0"] * rng.uniform([0, 1], [1, 3]), np.arccos(rng.uniform())]
    burst |= {"theta_obs": min(views[where], np.pi / 2), "p": rng.uniform(1.8, 2.8)}
    return burst | {"slope": rng.uniform(2, 6), "g": rng.uniform(0.5 + (medium == "ism"), 5)}


def against_direct() -> None:
    print("| | Inside θ_0 | 1 to 3 θ_0 | Any angle to π/2 | However faint |\n|---|---|---|---|---|")
    rng = np.random.default_rng(2)
    for structure in STRUCTURES:
        errors, faint = ([], [], []), []
        for i in range(240 if structure == "tophat" else 60):
            jet = afterglow.Jet(1.0, medium=MEDIA[i % 2], structure=structure, reverse_shock=True)
            burst = any_burst(rng, jet.medium, i % 3)
            t, nu = log_uniform(rng, 10, 1e7, 100), log_uniform(rng, 1e9, 1e18, 100)
            fast, direct, forward = (
                model.flux(t, nu, **own(model, burst))
                for model in (alone(jet), alone(replace(jet, method="direct")), jet.parts[0])
            )
            errors[i % 3].extend(np.log10(fast / direct)[direct > 0.1 * forward])
            faint.extend(np.log10(fast / direct)[direct > 1e-12])
        print(f"| {structure} | {' | '.join(map(spread, (*errors, faint)))} |", flush=True)


def peer(jet: afterglow.Jet, burst: dict[str, float], reverse: bool) -> vegas.Model:
    p, n, duration = burst["p"], burst["n_0"], burst["duration"] / (1 + jet.z)
    shocks = [
        vegas.Radiation(burst["eps_e_bar"] * (p - 1) / (p - 2), burst[name], p, burst["xi_N"])
        for name in ("eps_B", "eps_B_reverse")[: 1 + reverse]
    ]
    return vegas.Model(
        vegas.TophatJet(burst["theta_0"], burst["E_iso"], burst["Gamma_0"], duration=duration),
        vegas.ISM(n) if jet.medium == "ism" else vegas.Wind(n * A_STAR_PER_DENSITY),
        vegas.Observer(jet.luminosity_distance, jet.z, burst["theta_obs"]),
        *shocks,
        radiative_fireball=False,
    )


def from_their_shell(
    jet: afterglow.Jet, burst: dict[str, float], t: np.ndarray, nu: np.ndarray
) -> np.ndarray:
    """Return our light (n_nu, n_t) from the history that VegasAfterglow gives the ejecta."""
    vector = np.array(list((total.ENTRIES | burst).values())[: len(total.ENTRIES)])
    k = 2.0 * (jet.medium == "wind")
    time, _, units = total.scale(vector, k, jet.frame.state())
    length = 2**time / (1 + jet.z) * LIGHT
    shock = peer(jet, burst | {"theta_obs": 0.0}, True).details(1e-2, 1e9).rvs
    names = ("r", "t_obs", "Gamma", "N_p", "B_comv", "Gamma_th", "t_comv")
    radius, lag, lorentz, number, field, warm, age = (
        np.array(getattr(shock, n))[0, 0] for n in names
    )
    energy = field**2 / (8 * np.pi * burst["eps_B_reverse"]) * length**3 / burst["E_iso"]
    mass = number * PROTON * LIGHT**2 / burst["E_iso"]
    last = np.argmax(number > 0.99 * number[-1])
    rows = np.ones((ejecta.N_ROWS, len(radius)))
    rows[:3] = radius / length, lag / 2**time, np.sqrt(lorentz**2 - 1)
    rows[3:7] = mass, energy, warm - 1 + 1e-20, energy * age * LIGHT / length
    rows[ejecta.COOLED, last:] = rows[ejecta.COOLED, last] * (warm[last] - 1) / (warm[last:] - 1)
    rows[ejecta.CUT] = np.where(radius > radius[last], rows[ejecta.COOLED], 1e-100)
    places = np.r_[np.linspace(2, last, 32), np.linspace(last, len(radius) - 1, 65)[1:]]
    history = np.array([np.interp(places, range(len(radius)), row) for row in np.log2(rows)], "f")
    history[:3] = 2 ** history[:3]

    own, patch = np.empty((light.N_SEEN, 96), "f"), np.empty((2, 400))
    n = patches.circles(
        burst["theta_0"], burst["theta_obs"], history[2, 31], np.array([0.1, 32]), patch
    )
    seen = np.empty((n, light.N_SEEN, 96), "f")
    points = np.array(
        [np.log2(t).repeat(len(nu)), np.tile(np.log2(nu), len(t)), 0 * t.repeat(len(nu))], "f"
    )
    light.comoving(history, 0.0, units, burst["p"], own)
    light.observe(history, own, patch, time, seen)
    light.shine(seen, burst["p"], points)
    return points[light.FLUX].reshape(len(t), -1).T


def against_vegas() -> None:
    """Compare log10(flux with / flux without), before the jet break, where either exceeds 0.1."""
    rng, found = np.random.default_rng(3), defaultdict(list)
    t, nu = np.geomspace(10, 1e7, 32), np.array(list(BANDS.values()))
    for i in range(60):
        jet, burst, lorentz = swift_bursts.draw(rng, MEDIA[i % 2])
        burst |= {"Gamma_0": lorentz, "duration": log_uniform(rng, 2, 400)}
        burst["eps_B_reverse"] = burst["eps_B"] * log_uniform(rng, 1, 30)
        jet = replace(jet, coasting=True, reverse_shock=True)
        first, values = jet.parts[0], own(jet.parts[0], burst)
        forward = first.flux(t, nu[:, None], **values)
        with_it, without = (peer(jet, burst, on).flux_density_grid(t, nu) for on in (True, False))
        theirs, borrowed = (
            np.divide(with_it.total, without.total),
            from_their_shell(jet, burst, t, nu),
        )
        for label, ours in {
            "As they are": jet.flux(t, nu[:, None], **burst) / forward,
            "With its ejecta": 1 + borrowed / forward,
            "And its forward shock": (with_it.fwd.sync + 1e-26 * borrowed) / without.total,
        }.items():
            kept = (np.maximum(ours, theirs) > 10**0.1) & (t < first.jet_break(**values))
            found[label].append([kept.nonzero()[0], np.log10(ours / theirs)[kept]])
    print(f"| | All | {' | '.join(BANDS)} | Ours less theirs |\n|---|---|---|---|---|---|---|")
    for label, rows in found.items():
        band, error = np.hstack(rows)
        cells = [error, *(error[band == i] for i in range(len(BANDS)))]
        print(f"| {label} | {' | '.join(map(spread, cells))} | {np.median(error):+.2f} |")


def speed() -> None:
    print(
        "| Points | Forward shock | Top hat | Gaussian | Top hat, direct |\n|---|---|---|---|---|"
    )
    rng = np.random.default_rng(4)
    bursts = [any_burst(rng, "ism", i % 2) for i in range(40)]
    jet = afterglow.Jet(1.0, physics="full", reverse_shock=True)
    others = replace(jet, structure="gaussian"), replace(jet, method="direct")
    for n in (30, 200, 2000):
        t, nu, cells = log_uniform(rng, 100, 1e7, n), log_uniform(rng, 1e9, 1e18, n), []
        for model in (jet.parts[0], *map(alone, (jet, *others))):
            rows = np.array([model.vector(own(model, burst)) for burst in bursts])
            cells.append(seconds_a_call(model.program(t, nu)[0].map, [rows], 5) / len(rows))
        print(f"| {n} | {' | '.join(f'{1e6 * each:.1f} µs' for each in cells)} |", flush=True)


if __name__ == "__main__":
    parts = {"direct": against_direct, "vegas": against_vegas, "speed": speed}
    for name in sys.argv[1:] or parts:
        parts[name]()
