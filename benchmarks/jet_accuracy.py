"""Measure the jet model against BOXFIT and itself, as docs/validation/jet.md gives it.

Run ``python benchmarks/jet_accuracy.py`` with GRBSTAT_DATA set (under a minute). Errors are
|Δlog10 F|, as median / 90th percentile. The BOXFIT jets are the odd-numbered ones, which the
calibration never sees.
"""

import os
from pathlib import Path

import numpy as np
import pandas as pd

from grbstat.afterglow import Jet
from grbstat.afterglow.models.jet.direct import log10_luminosity
from grbstat.afterglow.models.jet.medium import MEDIA
from grbstat.afterglow.models.jet.parameters import to_bursts
from grbstat.afterglow.models.jet.structure import STRUCTURES
from grbstat.figures import COLORS, new_figure

DATA = Path(os.environ["GRBSTAT_DATA"], "boxfit")
FIGURE = Path(__file__).parents[1] / "docs" / "figures" / "boxfit.png"
ONE_JET = {
    "theta_0": 0.2,
    "E_iso": 1e50,
    "n_0": 0.01,
    "p": 2.5,
    "eps_B": 0.01,
    "eps_e_bar": 0.1 / 3,
    "xi_N": 1.0,
}

AFTAB = Jet(distance=1e28, physics="boxfit")


def spread(errors: pd.Series) -> str:
    return f"{errors.median():.3f} / {errors.quantile(0.9):.3f}"


def emulated_curves() -> pd.DataFrame:
    rows = pd.read_csv(DATA / "emulated_curves.csv.gz").query("jet % 2 == 1").assign(xi_N=1.0)
    for (medium, _), curve in rows.groupby(["medium", "jet"]):
        jet = Jet(distance=50 * 3.0857e24, medium=medium, physics="boxfit")
        flux = jet.flux(curve.t_s, curve.nu_Hz, **curve.iloc[0][list(jet.parameters)])
        rows.loc[curve.index, "error"] = abs(np.log10(flux / curve.flux_mJy))
    inside = rows.theta_obs < rows.theta_0
    groups = {"all": rows, "inside the cone": rows[inside], "outside": rows[~inside]}
    groups |= {f"{nu:g} Hz": band for nu, band in rows.groupby("nu_Hz")}
    print(
        pd.DataFrame({name: g.groupby("medium").error.agg(spread) for name, g in groups.items()}).T
    )
    return rows


def all_angles() -> pd.DataFrame:
    rows = pd.read_csv(DATA / "one_jet_all_angles.csv")
    peaks = rows.groupby(["theta_obs", "nu_Hz"]).flux_mJy.transform("max")
    for angle, curve in rows.groupby("theta_obs"):
        flux = AFTAB.flux(curve.t_s, curve.nu_Hz, theta_obs=angle, **ONE_JET)
        rows.loc[curve.index, "error"] = abs(np.log10(flux / curve.flux_mJy))
    print("\nOne jet from all angles:", spread(rows.error[rows.flux_mJy > peaks / 100]))
    print("  after 200 days:", spread(rows.error[rows.t_s > 200 * 86400]))
    side = rows[(rows.theta_obs == 0.5) & (rows.nu_Hz == 1.4e9)]
    ours = AFTAB.flux(side.t_s, 1.4e9, theta_obs=0.5, **ONE_JET)
    for name, flux in (("BOXFIT", side.flux_mJy), ("grbstat", ours)):
        slopes = np.gradient(np.log(flux), np.log(side.t_s))
        print(f"  steepest fall at 1.4 GHz, seen from 2.5 θ0, {name}: {slopes.min():.1f}")
    return rows


def against_itself(medium: str, structure: str, n_jets: int = 300, n_points: int = 30) -> dict:
    """Compare over the prior of the paper's Table 5; a structured jet is seen from any side."""
    rng = np.random.default_rng(2)
    low, high = np.log(
        [[0.01, 1e48, 1e-4, 1, 1, 1e-7, 1e-5, 0.1], [1.6, 1e55, 1e3, 1, 1, 0.5, 10, 0.1]]
    )
    jet = Jet(distance=1e20, medium=medium, structure=structure, physics="boxfit")
    errors, changes = [], []
    for i, values in enumerate(np.exp(rng.uniform(low, high, (n_jets, 8)))):
        side = rng.uniform()
        values[3] = 2 * side * values[0] if structure == "tophat" else np.arccos(side)
        values[4] = rng.uniform(1, 3)
        t, nu = 10 ** rng.uniform(1, 9, n_points), 10 ** rng.uniform(8, 19, n_points)
        if structure == "powerlaw":
            values = np.r_[values, rng.uniform(2, 10)]
        (burst,) = to_bursts(dict(zip(jet.parameters, values, strict=True)), 0.0)
        direct = log10_luminosity(MEDIA[medium], structure, burst, t, nu)
        error = abs(jet.at(t, nu)(values) + 40 - direct)
        errors.append(pd.DataFrame({"error": error, "p": values[4]}))
        if i % 5 == 0:
            changes.append(log10_luminosity(MEDIA[medium], structure, burst, t, nu, 2.0) - direct)
    rows = pd.concat(errors)
    return {
        "table against direct": spread(rows.error),
        "p < 2": spread(rows.error[rows.p < 2]),
        "99%": f"{rows.error.quantile(0.99):.2f}",
        "resolution doubled, 95%": f"{np.quantile(np.abs(changes), 0.95):.3f}",
    }


def draw(emulated: pd.DataFrame, one_jet: pd.DataFrame) -> None:
    figure, (*curves, errors) = new_figure(1, 3, size=(11, 3.6))
    t = np.geomspace(1e3, 5e7, 300)
    for axes, nu, title in zip(curves, (1.4e9, 2.4e17), ("1.4 GHz", "1 keV"), strict=True):
        for angle, color in zip((0.0, 0.3, 0.5, 0.8, 1.4), COLORS, strict=False):
            rows = one_jet[(one_jet.theta_obs == angle) & (one_jet.nu_Hz == nu)]
            flux = AFTAB.flux(t, nu, theta_obs=angle, **ONE_JET)
            axes.loglog(rows.t_s / 86400, rows.flux_mJy, ".", color=color, markersize=4)
            axes.loglog(t / 86400, flux, color=color, linewidth=1, label=f"{angle:g} rad")
        band = one_jet[one_jet.nu_Hz == nu]
        limits = band.flux_mJy[band.t_s > 4e7].min() / 30, band.flux_mJy.max() * 3
        axes.set(xlabel="Time [d]", ylabel="Flux density [mJy]", ylim=limits)
        axes.set_title(f"{title}: BOXFIT (points) and grbstat")
    curves[1].legend(title="Viewing angle", loc="upper right")
    for (medium, rows), color in zip(emulated.groupby("medium"), COLORS, strict=False):
        errors.ecdf(rows.error, color=color, label={"ism": "uniform"}.get(medium, medium))
    errors.set(xlim=(0, 0.4), xlabel="Error [dex]", ylabel="Share of points within it")
    errors.set_title("120 held-out jets")
    errors.legend(loc="lower right")
    FIGURE.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(FIGURE, dpi=110)


if __name__ == "__main__":
    draw(emulated_curves(), all_angles())
    pairs = [(medium, structure) for structure in STRUCTURES for medium in MEDIA]
    print(pd.DataFrame({pair: against_itself(*pair) for pair in pairs}).T.to_string())
