"""The components beside SN 1998bw and AT2017gfo, and their speed. Needs ``GRBSTAT_DATA``.

python benchmarks/components.py          # the figures of docs/validation/jet.md
python benchmarks/components.py refit    # the coefficients of `supernova.SHAPE`
"""

import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import approx_fprime, least_squares
from timing import seconds_a_call

from grbstat import afterglow
from grbstat.afterglow import models
from grbstat.afterglow.inference.parameters import Parameters
from grbstat.afterglow.models import supernova
from grbstat.afterglow.models.dust import LIGHT_SPEED
from grbstat.afterglow.models.located import DAY

BW = models.Supernova(z=0.0085)
GALACTIC_AV = 0.16  # Schlafly & Finkbeiner 2011; its host adds next to none (Patat et al. 2001)


def burst_file(name: str) -> Path:
    return Path(os.environ["GRBSTAT_DATA"], "bursts", name)


def sn1998bw() -> pd.DataFrame:
    """Return its detections, dereddened. Those of odd nights are `held_out`, but for JHK's few."""
    raw = pd.read_csv(burst_file("980425/GRB980425-SN1998bw_Optical_Master.txt"), sep="\t")
    # Patat et al. count from B's maximum. All are Vega and reddened, whatever their labels.
    raw.loc[raw["reference"].str.contains("2001ApJ"), "time"] += 14.4
    raw = raw[(raw["mag_limit"] == 0) & (raw["dmag"] > 0)]
    rows = raw[["time", "band", "mag", "dmag"]].rename(columns={"time": "t [d]"})
    table = afterglow.read(rows, system="vega", galactic_av=GALACTIC_AV).table
    days = table["t"] / DAY
    return table.assign(days=days, held_out=(days.round() % 2 == 1) & (table["nu"] > 3e14))


def refit() -> None:
    """Fit U to I freely, apart from a slight pull toward their neighbours. JHK have I's shape."""
    table = sn1998bw().query("1.5 < days < 550 and not held_out")
    stretch, sphere = 1 + BW.z, 4 * np.pi * BW.frame.luminosity_distance**2
    seen = np.log10(table["flux"] * 1e-26 * sphere / stretch).to_numpy()
    days, wavelength = table["days"].to_numpy() / stretch, LIGHT_SPEED / table["nu"] / stretch
    error = np.where(days < 100, 0.02, 0.06)

    def shape(x: np.ndarray) -> np.ndarray:
        rows = np.vstack([x[:30].reshape(5, 6), np.tile(x[24:30], (3, 1))])
        rows[5:, [0, 4]] = x[30:].reshape(3, 2)
        return rows

    def misses(x: np.ndarray) -> np.ndarray:
        miss = (supernova.log10_luminosity(days, wavelength.to_numpy(), shape(x)) - seen) / error
        return np.append(miss, np.diff(np.log(shape(x)[:5, [1, 2, 3, 5]]), axis=0) / 0.1)

    start = np.append(supernova.SHAPE[:5], supernova.SHAPE[5:, [0, 4]])
    best = least_squares(misses, start, bounds=(start / 3, start * 3), loss="soft_l1").x
    for row in shape(best):
        print(f"        {row.round(3).tolist()},")


def magnitudes(model: models.Component, table: pd.DataFrame, **values: float) -> pd.Series:
    return 2.5 * np.log10(table["flux"] / model.flux(table["t"], table["nu"], **values))


def rms(misses: pd.Series) -> float:
    return float(np.sqrt(np.mean(misses**2)))


def follow_the_supernova() -> None:
    table = sn1998bw()
    table["miss"] = magnitudes(BW, table, sn_luminosity=1, sn_stretch=1)
    print("SN 1998bw, rms [mag]")
    for first, last in ((2, 5), (5, 60), (60, 200), (200, 550)):
        rows = table[table["days"].between(first, last)]
        bands = " ".join(f"{b} {rms(g):.3f}" for b, g in rows.groupby("band")["miss"])
        bvri = rows[rows["band"].isin(list("BVRI"))]
        held = bvri["miss"][bvri["held_out"]]
        print(f"  {first}-{last} d: {bands}; BVRI {rms(bvri['miss']):.3f} ({len(bvri)} points),")
        print(f"    held out {rms(held):.3f} ({len(held)})")


def follow_the_kilonova() -> None:
    data = afterglow.read(
        burst_file("170817A/AT2017gfo_corrected.dat"), trigger="2017-08-17T12:41:04"
    )
    table = data.table[~data.table["is_limit"]]
    for count in (2, 1):
        model = models.Kilonova(z=0.0098, distance="40.7 Mpc", components=count)
        priors = Parameters.of(model, {}).priors
        low, high = np.log([(prior.low, prior.high) for prior in priors.values()]).T

        def misses(
            x: np.ndarray, rows: pd.DataFrame, model=model, names=tuple(priors)
        ) -> pd.Series:
            return magnitudes(model, rows, **dict(zip(names, np.exp(x), strict=True)))

        def slopes(x: np.ndarray, rows: pd.DataFrame, misses=misses) -> np.ndarray:
            return approx_fprime(x, misses, 1e-3, rows)  # a step that single precision resolves

        whole, half = (
            least_squares(misses, (low + high) / 2, slopes, (low, high), args=(rows,)).x
            for rows in (table, table.iloc[::2])
        )
        miss = misses(whole, table)
        print(f"AT2017gfo, {count} component(s), within the default priors:")
        print(
            "  ", {name: float(f"{x:.3g}") for name, x in zip(priors, np.exp(whole), strict=True)}
        )
        print(f"   rms {rms(miss):.2f} mag, worst {miss.abs().max():.2f},", end=" ")
        print(f"{(miss.abs() > 0.4).sum()} of {len(miss)} beyond 0.4;", end=" ")
        print(f"fitted to half, rms {rms(misses(half, table.iloc[1::2])):.2f} on the rest")


def time_them() -> None:
    rng = np.random.default_rng(0)
    t, mixed = np.geomspace(1e2, 1e7, 200), rng.choice([6e9, 2e14, 5e14, 8e14, 2.4e17], 200)
    print("µs for 200 points: all where it shines, and radio to X-rays")
    for name, model, own in (
        ("Supernova", models.Supernova(z=0.3), 5e14),
        ("Kilonova", models.Kilonova(z=0.1), 5e14),
        ("Flare", models.Flare(), 2.4e17),
        ("SteepDecay", models.SteepDecay(), 2.4e17),
        ("Constant", models.Constant(), 6e9),
        ("BrokenPowerLaw, 2 breaks", models.BrokenPowerLaw(2), 5e14),
    ):
        parameters = Parameters.of(model, {})
        x = [
            parameters.prior_transform(u) for u in rng.uniform(size=(2000, len(parameters.priors)))
        ]
        rows = parameters.values(x)
        programs = (model.program(t, nu)[0] for nu in (np.full(200, own), mixed))
        times = (1e6 * seconds_a_call(each.map, [rows], 7) / len(rows) for each in programs)
        print(f"  {name:26}", *(f"{each:.2f}" for each in times))


if __name__ == "__main__":
    if sys.argv[1:] == ["refit"]:
        refit()
    else:
        follow_the_supernova()
        follow_the_kilonova()
        time_them()
