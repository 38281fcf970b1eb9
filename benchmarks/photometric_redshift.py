"""The figures of docs/validation/redshifts.md.

    python benchmarks/photometric_redshift.py [catalogue] [together] [simulated] [jet] [speed]

GRBSTAT_DATA must name a folder with catalogue/index.csv and catalogue/optical/, from grbLC.
Intermediate results are kept in build/photometric_redshift: delete it after changing the method.
"""

import os
import subprocess
import sys
import time
import warnings
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Memory
from scipy import stats

from grbstat import afterglow, redshift
from grbstat.afterglow.data.filters import FILTERS
from grbstat.afterglow.models.dust import extinction
from grbstat.afterglow.models.hydrogen import transmission
from grbstat.afterglow.photoz import estimate, luminosity, prior
from grbstat.afterglow.photoz.colours import usable_rows
from grbstat.afterglow.photoz.likelihood import CALIBRATIONS, STRAY, Tuning, evaluate
from grbstat.afterglow.photoz.readings import readings
from grbstat.afterglow.photoz.result import PhotometricRedshift
from grbstat.redshift.bridge import call

ROOT = Path(__file__).resolve().parents[1]
KEPT = ROOT / "build" / "photometric_redshift"
cached = Memory(KEPT, verbose=0).cache
TUNINGS = [Tuning(*each) for each in product((0.05, 0.08, 0.13, 0.2), (-21.5, -22.5))]
FOLDS = 10
SEVEN = ["g", "r", "i", "z", "J", "H", "Ks"]


@cached
def bursts():
    """Return the catalogue's redshifts, and each burst's photometry."""
    folder = Path(os.environ["GRBSTAT_DATA"]) / "catalogue"
    index = pd.read_csv(folder / "index.csv", dtype={"grb": str}, index_col="grb")
    index = index.dropna(subset="z")
    data = {}
    for name, dust in index["galactic_av"].items():
        options = {} if np.isnan(dust) else {"galactic_av": dust}
        data[name] = afterglow.read(folder / "optical" / f"{name}_mag.txt", **options).table
    return index["z"], data


@cached
def likelihoods(t_max):
    """Return each burst's likelihood under each of TUNINGS, and whether UVOT was in it."""
    found = {}
    for name, table in bursts()[1].items():
        rows = usable_rows(table[table["t"] <= t_max])
        if colours := estimate.colours_of(rows):
            ways, late = readings(colours), luminosity.host_magnitude(rows)
            nodes = {way.name: evaluate(way).ln_likelihood for way in ways}
            each = []
            for one in TUNINGS:
                bound = luminosity.plausibility(late, one.brightest_host)
                each.append(estimate.marginal(estimate.node_weights(nodes, one), bound))
            found[name] = np.array(each, dtype=np.float32), len(ways) > 1
        else:
            found[name] = np.ones((len(TUNINGS), len(prior.MIDDLES)), np.float32), False
    return found


def out_of_fold(t_max=np.inf):
    """Return each burst's result, with the tuning that gave the other folds the least CRPS."""
    z, whole = bursts()[0], likelihoods(np.inf)
    default = prior.cells(None)
    below = np.array([np.cumsum(default * whole[name][0], axis=1) for name in z.index])
    is_past = np.log1p(z.to_numpy())[:, None, None] < prior.MIDDLES
    scores = -((below / below[..., -1:] - is_past) ** 2).sum(axis=-1)
    fold = np.random.default_rng(1).permutation(len(z)) % FOLDS
    chosen = [scores[fold != k].sum(axis=0).argmax() for k in range(FOLDS)]
    if t_max == np.inf:
        print(f"Best on all: {TUNINGS[scores.sum(axis=0).argmax()]}; by fold: {np.ravel(chosen)}")
    found = likelihoods(t_max)
    return {
        name: PhotometricRedshift(np.empty(0), (), None, default, 1.0 * found[name][0][chosen[k]])
        for name, k in zip(z.index, fold, strict=True)
    }


def scored(table, z):
    z = z[table.index]
    y, guess, found = np.log10(1 + z), np.log10(1 + table["z_median"]), table["p_z_above_4"] > 0.5
    return {
        "bursts": len(z),
        "RMSE": np.sqrt(np.mean((guess - y) ** 2)),
        "the mean's": y.std(ddof=0),
        "in 68%": z.between(table["z_lower68"], table["z_upper68"]).mean(),
        "in 95%": z.between(table["z_lower95"], table["z_upper95"]).mean(),
        "Δz/(1+z), z > 3": np.abs(10 ** (guess - y) - 1)[z > 3].median(),
        "z > 4 found": f"{(found & (z > 4)).sum()} of {(z > 4).sum()}",
        "false": (found & (z <= 4)).sum(),
    }


def show(rows):
    print(pd.DataFrame.from_dict(rows, orient="index").round(3).to_string(), end="\n\n")


def with_two_bands(least_sigma):
    """Return the bursts with two or more bands in which a row is this significant."""
    return [
        name
        for name, rows in bursts()[1].items()
        if rows["band"][
            ~rows["is_limit"] * rows["flux"] >= least_sigma * rows["flux_err"]
        ].nunique()
        > 1
    ]


def catalogue():
    z, any_two, two_seen = bursts()[0], with_two_bands(0), with_two_bands(3)
    table = pd.DataFrame({name: each.summary() for name, each in out_of_fold().items()}).T
    samples = {
        "two bands detected at 3σ": two_seen,
        "two bands, limits too": any_two,
    }
    show({label: scored(table.loc[names], z) for label, names in samples.items()})


def fold_model(swift, fold, k):
    if not (path := KEPT / f"fold_{k}.json").exists():
        redshift.train(swift[fold != k], seed=1).save(path)
    return redshift.load(path)


def together():
    warnings.simplefilter("ignore")
    z, swift = bursts()[0], redshift.read("swift")
    fold = np.random.default_rng(1).permutation(len(swift)) % FOLDS
    rows = swift.set_axis(call("burst_key", names=list(swift.index))).assign(fold=fold)
    rows = rows.loc[rows.index.intersection(with_two_bands(0))]
    rows = rows[~(rows["log10_T90"] <= np.log10(2))]
    asked, tables = {"features": rows}, {}
    for label, t_max in (("all photometry", np.inf), ("first three hours", 3 * 3600)):
        results, found = out_of_fold(t_max), likelihoods(t_max)
        colours = pd.DataFrame([results[name].as_row() for name in rows.index], rows.index)
        tables[f"colours, {label}"] = colours
        asked[f"together, {label}"] = rows.assign(
            z_photometry_draws=colours["z_photometry_draws"],
            uvot_in_photometry=[found[name][1] for name in rows.index],
        )
    models = [fold_model(swift, fold, k) for k in range(FOLDS)]
    for label, table in asked.items():
        found = pd.concat(m.predict(table[table["fold"] == k]) for k, m in enumerate(models))
        tables[label] = found.assign(z_median=found.filter(like="z_draw_").median(axis=1))
    for names in (rows.index.intersection(with_two_bands(3)), rows.index):
        show({label: scored(table.loc[names], z) for label, table in tables.items()})


def observed(z, rng, error, stray):
    """Return two epochs in seven bands, integrated apart from the estimator's own grid."""
    slope, decay = rng.normal(0.7, 0.3), rng.normal(1.0, 0.3)
    A_V, column = 0.08 * (3 / (1 + z)) ** 1.5 * rng.lognormal(0, 1.2), rng.normal(21.5, 0.8)
    law, depth = rng.choice(["smc", "lmc", "mw"], p=[0.6, 0.25, 0.15]), rng.lognormal(0, 0.2)
    flux = []
    for name in SEVEN:
        wavelength, curve = FILTERS[name].curve()
        fine = np.geomspace(wavelength[0], wavelength[-1], 600)
        dust = 10 ** (-0.4 * A_V * extinction(2.998e18 * (1 + z) / fine, law))
        density = (fine / 2e4) ** slope * dust * transmission(fine, z, column) ** depth
        flux.append(np.average(density, weights=np.interp(fine, wavelength, curve)))
    flux = np.array(flux) / flux[-1] * 10 ** rng.uniform(-1.7, -0.7)  # Ks = 18 to 20.6, AB
    t = np.outer([1, 2], 3600 * rng.uniform(1, 1.5, 7))
    offsets = np.hypot(error, STRAY * (rng.uniform(size=7) < stray))
    flux = flux * rng.lognormal(0, offsets) * (t / 3600) ** -decay
    error = np.hypot(0.03 * flux, 1e-3 * np.array([0.2, 0.2, 0.3, 0.4, 1, 1.5, 2]))
    flux = rng.normal(flux, error)
    is_limit = flux < 3 * error
    columns = {"t": t, "flux": np.where(is_limit, 3 * error, flux), "flux_err": error}
    table = pd.DataFrame({name: values.ravel() for name, values in columns.items()})
    labels = {"filter": SEVEN * 2, "nu": [FILTERS[name].nu for name in SEVEN] * 2}
    return afterglow.Photometry(table.assign(is_limit=is_limit.ravel(), **labels))


def simulated(count=400):
    rows, flat = {}, afterglow.Uniform(0.5, 10)
    for label, errors in (("as assumed", CALIBRATIONS), ("perfect", [(0.0, 0.0)])):
        rng = np.random.default_rng(2)
        z = rng.uniform(0.5, 10, count)
        data = [observed(each, rng, *rng.choice(errors)) for each in z]
        found = [afterglow.photometric_redshift(each, flat) for each in data]
        rank = np.array([each.cdf(true) for each, true in zip(found, z, strict=True)])
        median = np.array([each.quantile(0.5) for each in found])
        rows[f"calibration {label}"] = {
            "KS p": stats.kstest(rank, "uniform").pvalue,
            "in 68%": np.mean(np.abs(rank - 0.5) < 0.34),
            "in 95%": np.mean(np.abs(rank - 0.5) < 0.475),
            "Δz/(1+z), z > 3": np.median((np.abs(median - z) / (1 + z))[z > 3]),
            "ranks by fifths": np.histogram(rank, 5, (0, 1))[0],
        }
    show(rows)


def jet():
    """Fit a simulated burst at z = 5.2 without its redshift, and time its likelihood."""
    from timing import seconds_a_call

    bands = [(name, FILTERS[name].nu) for name in SEVEN] + [("", 2.4e17), ("", 1e10)]
    plan = pd.DataFrame(bands, columns=["filter", "nu"])
    plan = plan.merge(pd.DataFrame({"t": np.geomspace(3e3, 3e5, 8)}), how="cross")
    truth = {"theta_0": 0.1, "E_iso": 1e54, "n_0": 1, "p": 2.3, "eps_B": 1e-2, "eps_e_bar": 0.03}
    model, host = afterglow.Jet(5.2, physics="boxfit"), afterglow.Host(A_V=0.15)
    blank = afterglow.Photometry(plan.assign(flux=1.0, flux_err=0.1))
    true = afterglow.Problem(blank, model, "chi2", host=host)
    middle = true.prior_transform(np.full(len(true.names), 0.5))
    x = [truth.get(name, value) for name, value in zip(true.names, middle, strict=True)]
    flux = 10 ** true.log10_flux(blank.table, x)[0]
    error = np.hypot(
        0.05 * flux, np.where(plan["filter"] == "", 0, 1e-3 * flux[plan["filter"] == "J"].min())
    )
    noisy = np.random.default_rng(1).normal(flux, error)
    data = afterglow.Photometry(plan.assign(flux=noisy, flux_err=error))
    free = afterglow.Jet(afterglow.Uniform(0.1, 10), physics="boxfit")
    for label, problem in (
        ("z fitted, with hydrogen and dust", afterglow.Problem(data, free)),
        ("z known, with neither", afterglow.Problem(data, model, lyman_cut=False)),
    ):
        cube = np.random.default_rng(0).uniform(size=(2000, len(problem.names)))
        print(f"{label}: {1e6 * seconds_a_call(problem.cube_likelihood(), list(cube), 5):.1f} µs")
    fit = afterglow.fit(data, free, seed=1)
    print(fit.samples[["z", "host_A_V"]].quantile([0.025, 0.5, 0.975]).round(3))


def speed():
    times = []
    for table in bursts()[1].values():
        data, start = afterglow.Photometry(table), time.process_time()
        afterglow.photometric_redshift(data)
        times.append(time.process_time() - start)
    first, *rest = times
    print(f"CPU s: first {first:.2f}, then median {np.median(rest):.3f}, most {max(rest):.3f}")
    command = [sys.executable, "-m", "grbstat", "redshift", "estimate"]
    features = ["--set", "T90=45", "--set", "fluence=2e-6"]
    colours = ["--photometry", ROOT / "vignettes" / "data" / "circulars.csv"]
    subprocess.run([*command, *features], check=True, capture_output=True)  # fills the cache
    for label, words in ("features", features), ("colours", colours), ("both", features + colours):
        start = sum(os.times()[2:4])
        subprocess.run([*command, *words], check=True, capture_output=True)
        print(f"estimate, {label}: {sum(os.times()[2:4]) - start:.2f} CPU s")
    start = sum(os.times()[2:4])
    subprocess.run([sys.executable, "-c", "import pandas"], check=True)
    print(f"importing pandas: {sum(os.times()[2:4]) - start:.2f} CPU s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (catalogue, together, simulated, jet, speed)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
