"""Set the jet's coasting, injection and image beside other codes' (about a minute).

Run ``python benchmarks/jet_peers.py`` with GRBSTAT_DATA set and VegasAfterglow installed. For each
effect it compares log10(flux with / flux without) with VegasAfterglow's (adiabatic, no spreading),
inside the cone and before the jet break, wherever that exceeds 0.1 dex. Errors are in dex, as
median / 90th percentile. The image is compared with jetsimpy's, as relative errors.
"""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import VegasAfterglow as vegas

from grbstat.afterglow import Jet
from grbstat.afterglow.models.jet.radiation import A_STAR_PER_DENSITY

DISTANCE = 1e28
#: Stands for an infinite Γ0 in VegasAfterglow.
FASTEST = 3e4
#: The file's sizes are full widths, 2√3 σ: on the axis they exceed the whole image's radius.
SIZE_UNITS = np.sqrt([1, 12, 12])


def draw(rng: np.random.Generator, effect: str) -> tuple[dict, dict]:
    """Return a burst, and the parameters of the effect."""

    def between(low: float, high: float) -> float:
        return float(np.exp(rng.uniform(np.log(low), np.log(high))))

    theta_0, p = between(0.05, 0.4), rng.uniform(2.1, 2.8)
    burst = {
        "theta_0": theta_0,
        "E_iso": between(1e51, 1e54),
        "n_0": between(0.01, 10),
        "theta_obs": 0.8 * theta_0 * rng.uniform(),
        "p": p,
        "eps_B": between(1e-5, 0.03),
        "eps_e_bar": between(0.02, 0.3) * (p - 2) / (p - 1),
        "xi_N": 1.0,
    }
    if effect == "coasting":
        return burst, {"Gamma_0": between(50, 500)}
    start = between(100, 3000)
    times = {"t_injection_start": start, "t_injection_stop": start * between(3, 100)}
    return burst, times | {"injection_index": rng.uniform(0.3, 1.2)}


def vegas_flux(medium: str, t: np.ndarray, nu: np.ndarray, burst: dict) -> np.ndarray:
    theta_0, energy, p = burst["theta_0"], burst["E_iso"], burst["p"]
    jet = vegas.TophatJet(theta_0, energy, burst.get("Gamma_0", FASTEST))
    if "injection_index" in burst:
        start, stop = burst["t_injection_start"] / 2, burst["t_injection_stop"] / 2
        index = burst["injection_index"]
        jet = vegas.Ejecta(
            lambda phi, theta: (theta < theta_0) * energy * (start / stop) ** index,
            lambda phi, theta: FASTEST if theta < theta_0 else 1.0,
            E_dot=lambda phi, theta, time: (
                energy * index / stop * (time / stop) ** (index - 1)
                if theta < theta_0 and start < time < stop
                else 0.0
            ),
        )
    n_0 = burst["n_0"]
    return (
        vegas.Model(
            jet,
            vegas.ISM(n_0) if medium == "ism" else vegas.Wind(n_0 * A_STAR_PER_DENSITY),
            vegas.Observer(DISTANCE, 1.0, burst["theta_obs"]),
            vegas.Radiation(burst["eps_e_bar"] * (p - 1) / (p - 2), burst["eps_B"], p),
            radiative_fireball=False,
        )
        .flux_density(t, nu)
        .total
    )


def ratios(effect: str, medium: str, n_bursts: int = 20) -> pd.DataFrame:
    rng, found = np.random.default_rng(5), []
    for _ in range(n_bursts):
        burst, more = draw(rng, effect)
        options = {"distance": DISTANCE, "medium": medium, "physics": "boxfit"}
        end = Jet(1.0, **options).jet_break(**burst | {"theta_obs": 0.0})
        t = np.repeat(np.geomspace(10, min(max(end, 100), 1e7), 14), 3)
        nu = np.tile([1e11, 5e14, 2.4e17], 14)
        theirs = vegas_flux(medium, t, nu, burst | more) / vegas_flux(medium, t, nu, burst)
        columns = {"t": t, "nu": nu, "vegas": np.log10(theirs)}
        for method in ("direct", "table"):
            plain = Jet(1.0, method=method, **options).flux(t, nu, **burst)
            jet = Jet(1.0, method=method, **options, **{effect: True})
            columns[method] = np.log10(jet.flux(t, nu, **burst, **more) / plain)
        found.append(pd.DataFrame(columns)[t <= end * 1.001])
    rows = pd.concat(found)
    return rows[rows.vegas.abs() > 0.1]


def spread(errors: pd.Series) -> str:
    return f"{errors.abs().median():.3f} / {errors.abs().quantile(0.9):.3f}"


def images() -> pd.DataFrame:
    """Return our centroids and sizes over jetsimpy's, less 1, off the axis before 500 days."""
    curves = pd.read_csv(Path(os.environ["GRBSTAT_DATA"], "boxfit", "jetsimpy_curves.csv"))
    merger = {"E_iso": 5e52, "n_0": 1e-3, "p": 2.15, "eps_B": 1e-6, "eps_e_bar": 0.013, "xi_N": 1}
    found, seen = [], curves.fillna({"s": 0}).query("theta_obs > 0 and t_day < 500")
    for (structure, core, slope, angle), rows in seen.groupby(list(curves)[:4]):
        jet = Jet(0.0098, distance="40.7 Mpc", structure=structure, physics="boxfit")
        given = merger | {"theta_0": core, "theta_obs": angle} | ({"slope": slope} if slope else {})
        ours = np.transpose(jet.image(rows.t_day * 86400, 1e15, **given))
        errors = ours / rows[["offset_mas", "sigma_x_mas", "sigma_y_mas"]] * SIZE_UNITS - 1
        found.append(errors.assign(structure=structure))
    return pd.concat(found).join(curves[["theta_c", "theta_obs", "t_day"]])


if __name__ == "__main__":
    for effect in ("coasting", "injection"):
        for medium in ("ism", "wind"):
            rows = ratios(effect, medium)
            errors = {method: spread(rows[method] - rows.vegas) for method in ("direct", "table")}
            print(effect, medium, len(rows), "points", errors)
    print(images().groupby("structure")[["offset_mas", "sigma_x_mas", "sigma_y_mas"]].agg(spread))
