"""Set the fast coasting and injection beside the direct method's (two minutes).

``python benchmarks/jet_growth.py`` prints the errors in dex, as median / 90th percentile. With
``--calibrate`` it fits the constants `growth.TUNING` instead, on other bursts.
"""

import sys

import numpy as np
import pandas as pd
from scipy.optimize import least_squares

from grbstat.afterglow import Jet
from grbstat.afterglow.models.jet.archive import FOLDER
from grbstat.afterglow.models.jet.growth import TUNING
from grbstat.afterglow.models.jet.shock import constants

EFFECTS = {
    "coasting": {"coasting": True},
    "injection": {"injection": True},
    "both": {"coasting": True, "injection": True},
}
VIEWS = ("inside the cone", "to 2.5 θ0", "to π/2")


def cases(medium: str, structures: tuple[str, ...], effect: str, n_bursts: int, seed: int):
    """Yield each burst's view, fast function, parameters, and direct fluxes with and without."""
    rng = np.random.default_rng(seed)

    def between(low: float, high: float, size: int | None = None):
        return np.exp(rng.uniform(np.log(low), np.log(high), size))

    for i in range(n_bursts):
        start, theta_0 = between(10, 1e4), between(0.02, 0.6)
        burst = {
            "theta_0": theta_0,
            "E_iso": between(1e50, 1e55),
            "n_0": between(1e-3, 100),
            "p": rng.uniform(2, 2.8),
            "eps_B": between(1e-5, 0.1),
            "eps_e_bar": between(1e-3, 0.1),
            "xi_N": 1.0,
            "slope": rng.uniform(2, 10),
            "Gamma_0": between(10, 2000),
            "t_injection_start": start,
            "t_injection_stop": start * between(3, 100),
            "injection_index": rng.uniform(0, 2),
        }
        angles = theta_0 * rng.uniform(), theta_0 * rng.uniform(1, 2.5)
        options = {"medium": medium, "structure": structures[i % len(structures)]}
        options |= {"distance": 1e28, "physics": "boxfit"}
        for view, angle in zip(VIEWS, (*angles, rng.uniform(angles[1], np.pi / 2)), strict=True):
            # Inside the cone most of the effect comes early.
            times = np.r_[between(10, 1e8, 7), between(10, 1e4 if angle < theta_0 else 1e8, 8)]
            t, nu = np.repeat(times, 2), between(1e9, 1e19, 30)
            given, fast = burst | {"theta_obs": angle}, Jet(1.0, **options, **EFFECTS[effect])
            direct = [Jet(1.0, method="direct", **options, **on) for on in (EFFECTS[effect], {})]
            found = [j.at(t, nu)(np.array([given[name] for name in j.parameters])) for j in direct]
            yield view, fast.at(t, nu), np.array([given[name] for name in fast.parameters]), *found


def calibrate(medium: str) -> None:
    structures = ("tophat", "gaussian", "tophat")
    data = [case for effect in EFFECTS for case in cases(medium, structures, effect, 30, seed=1)]

    def residuals(tuning: np.ndarray) -> np.ndarray:
        for structure in structures:
            constants(medium, structure, FOLDER)[-1][-len(tuning) :] = tuning
        misses = [fast(values) - direct for _, fast, values, direct, _ in data]
        return np.concatenate([*misses, 0.15 * tuning])

    def slopes(tuning: np.ndarray) -> np.ndarray:  # The steps must outgrow single precision.
        changed = [residuals(tuning + step) for step in 0.02 * np.eye(len(tuning))]
        return (np.array(changed) - residuals(tuning)).T / 0.02

    start = np.zeros(len(TUNING[medium]))
    best = least_squares(residuals, start, slopes, loss="soft_l1", f_scale=0.05, max_nfev=15)
    print(medium, tuple(best.x.round(2).tolist()), flush=True)


def errors(medium: str, effect: str) -> pd.DataFrame:
    structures = ("tophat", "gaussian", "tophat", "powerlaw")
    rows = [
        pd.DataFrame({"view": view, "error": abs(fast(values) - direct), "size": abs(direct - off)})
        for view, fast, values, direct, off in cases(medium, structures, effect, 24, seed=2)
    ]
    return pd.concat(rows).assign(medium=medium, effect=effect)


def spread(errors: pd.Series) -> str:
    return f"{errors.median():.3f} / {errors.quantile(0.9):.2f}"


def compare() -> None:
    rows = pd.concat([errors(medium, effect) for effect in EFFECTS for medium in TUNING])
    groups = {"all": rows, "effect over 0.1 dex": rows[rows["size"] > 0.1]}
    groups |= {view: rows[rows.view == view] for view in VIEWS}
    keys = ["effect", "medium"]
    table = {name: group.groupby(keys).error.agg(spread) for name, group in groups.items()}
    print(pd.DataFrame(table).to_string())


if __name__ == "__main__":
    if "--calibrate" in sys.argv:
        for name in TUNING:
            calibrate(name)
    else:
        compare()
