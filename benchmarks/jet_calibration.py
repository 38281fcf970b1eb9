"""Calibrate the jet model's constants on the even-numbered BOXFIT jets (two minutes).

Run ``python benchmarks/jet_calibration.py`` with GRBSTAT_DATA set. It starts with every constant
at 1 and prints the best ones; copy them to grbstat/afterglow/models/jet/medium.py, then
run ``grbstat tables``. The odd-numbered jets are left for jet_accuracy.py.
"""

import os
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import least_squares

from grbstat.afterglow.models.jet.direct import log10_luminosity
from grbstat.afterglow.models.jet.medium import UNCALIBRATED, Medium
from grbstat.afterglow.models.jet.parameters import TOP_HAT

CONSTANTS = tuple(Medium._field_defaults)
DISTANCE = 50 * 3.0857e24
#: Residuals count as squares up to this many dex, and then linearly.
TOLERANCE = 0.12
#: The cost of moving a constant by a factor e, which holds back those that the data leave free.
RESTRAINT = 0.6


def calibrate(medium: Medium, curves: pd.DataFrame) -> Medium:
    jets = [
        (
            jet[list(TOP_HAT)].to_numpy(float)[0],
            jet.t_s.to_numpy(),
            jet.nu_Hz.to_numpy(),
        )
        for _, jet in curves.groupby("jet", sort=False)
    ]
    wanted = np.log10(curves.flux_mJy.to_numpy() * DISTANCE**2)

    # The search is in 1 + ln(constant), since its finite differences are relative.
    def changed(steps: np.ndarray) -> Medium:
        constants = np.exp(steps - 1.0).tolist()
        return medium._replace(**dict(zip(CONSTANTS, constants, strict=True)))

    def residuals(steps: np.ndarray) -> np.ndarray:
        trial = changed(steps)
        model = np.concatenate([log10_luminosity(trial, "tophat", *jet, 0.7) for jet in jets])
        # In a hundred small parts, the restraint stays within the loss's quadratic range.
        return np.r_[model - wanted, np.repeat(0.1 * RESTRAINT * (steps - 1.0), 100)]

    best = least_squares(
        residuals,
        np.ones(len(CONSTANTS)),
        diff_step=0.03,
        loss="soft_l1",
        f_scale=TOLERANCE,
        max_nfev=7,
    )
    median, ninety = np.quantile(abs(best.fun[: len(wanted)]), [0.5, 0.9])
    print(f"median {median:.3f} dex, 90% {ninety:.3f} dex")
    return changed(best.x)


def main() -> None:
    path = Path(os.environ["GRBSTAT_DATA"], "boxfit", "emulated_curves.csv.gz")
    curves = pd.read_csv(path).assign(xi_N=1.0)
    for name, medium in UNCALIBRATED.items():
        best = calibrate(medium, curves[(curves.medium == name) & (curves.jet % 2 == 0)])
        print(name, ", ".join(f"{key}={getattr(best, key):.3g}" for key in CONSTANTS))


if __name__ == "__main__":
    main()
