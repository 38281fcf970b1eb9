"""The accuracy figures of docs/validation/redshifts.md, measured on the real catalogues.

    python benchmarks/redshift_accuracy.py [nested] [swift] [shuffled] [paper] [seeds] [unseen]

All six parts take about 15 minutes of CPU. `nested` and `paper` redraw the page's figures.
"""

import argparse
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from grbstat import redshift
from grbstat.datasets import fetch
from grbstat.figures import png_bytes
from grbstat.redshift import paper, plots
from grbstat.redshift.bridge import call

FIGURES = Path(__file__).parents[1] / "docs" / "figures"
SEEDS = range(1, 6)


def show(title: str, table: pd.DataFrame | pd.Series) -> None:
    print(f"\n{title}\n{table.to_string(float_format='{:.4f}'.format)}", flush=True)


def nested(**how: Any) -> None:
    """The default protocol, averaged over five seeds."""
    cases = {"default": None, "with NH": ["log10_NH"]}
    rows = {}
    for name in ("optical", "xray"):
        for case, include in cases.items():
            catalog = redshift.read(name)
            runs = [redshift.validate(catalog, include=include, seed=seed, **how) for seed in SEEDS]
            metrics = pd.DataFrame([run.metrics for run in runs])
            rows[name, case] = {**metrics.mean(), "sd": metrics["rmse_log"].std()}
            if (name, case) == ("optical", "default"):
                figure = plots.predictions(runs[0])
                (FIGURES / "redshift_nested.png").write_bytes(png_bytes(figure))
    columns = ["n", "rmse_log", "sd", "rmse_log_mean", "r", "rmse", "coverage68", "coverage95"]
    show("Nested cross-validation, seeds 1-5", pd.DataFrame(rows).T[columns])


def swift(**how: Any) -> None:
    """With `uvot_band`: the scores by UVOT's detection, and the counts of distant bursts."""
    for name, join in (("swift", None), ("xray", "swift"), ("optical", "swift")):
        result = redshift.validate(redshift.read(name, join=join), seed=1, **how)
        show(f"{name}, seed 1", result.groups)
        table = result.predictions
        for z in (4, 5, 6):
            expected = table[f"p_z_above_{z}"].sum()
            print(f"Above z = {z}: {expected:.1f} expected, {(table['z'] > z).sum()} found")


def shuffled(**how: Any) -> None:
    """The control: with the redshifts dealt out at random, nothing can be predicted."""
    rows = {}
    for name in ("optical", "xray"):
        catalog = redshift.read(name)
        for seed in SEEDS[:3]:
            dealt = catalog.assign(z=np.random.default_rng(seed).permutation(catalog["z"]))
            rows[name, seed] = redshift.validate(dealt, seed=seed, **how).metrics
    show("Shuffled redshifts", pd.DataFrame(rows).T[["r", "rmse_log", "rmse_log_mean"]])


def paper_protocol(**how: Any) -> None:
    """The paper's protocol in full, and its formula search."""
    catalog = redshift.read("optical")
    result = redshift.validate(catalog, protocol="paper", seed=1, **how)
    for name in ("stages", "weights", "importance", "lasso", "imputation"):
        show(f"The paper's protocol: {name}", getattr(result, name))
    (FIGURES / "redshift_paper.png").write_bytes(png_bytes(plots.corrections(result)))
    search = paper.search_formulas(paper.sample(catalog, seed=1), seed=1)
    print(f"\n{search.scores['passed'].sum()} of {len(search.scores)} formulas pass")
    show("The search's choices", search.scores[search.scores["best"]])


def seeds(**how: Any) -> None:
    """How much the paper's results depend on the seed and on the three corrected redshifts."""
    catalogs = {
        "corrected": redshift.read("optical"),
        "as published": redshift.read(fetch("redshift/optical_data.csv")),
    }
    r = {
        name: [
            redshift.validate(catalog, protocol="paper", repeats=2, seed=seed, **how).metrics["r"]
            for seed in SEEDS
        ]
        for name, catalog in catalogs.items()
    }
    show("The last stage's r, with two repeats", pd.DataFrame(r, index=SEEDS))
    kept = []
    for seed in range(1, 41):
        sample = paper.sample(catalogs["corrected"], seed=seed)
        inside = sample[sample["subset"].isin(["training", "outlier"])]
        kept.append(paper.select_features(inside, seed=seed)["selected"])
    kept = pd.DataFrame(kept)
    show("Share of 40 seeds in which LASSO keeps each feature", kept.mean())
    print("Drops both T90 and fluence:", 1 - (kept["log10_T90"] | kept["log10_fluence"]).mean())


def keyed(table: pd.DataFrame) -> pd.DataFrame:
    return table.set_axis(call("burst_key", names=table.index))


def unseen(**_: Any) -> None:
    """Bursts of the generalisation table that have a firm redshift by now."""
    known = [keyed(redshift.read(name))["z"].dropna() for name in ("optical", "swift", "xray")]
    z = pd.concat(known).groupby(level=0).first()
    z = z.reindex(keyed(redshift.read("generalization")).index).dropna()
    authors = keyed(redshift.read(fetch("redshift/Generalization_results_w_BC.csv")))
    bounds = ["z_pred", "z_lower68", "z_upper68", "z_lower95", "z_upper95"]
    predicted = {
        "authors": authors[["Zphot"]].set_axis(bounds[:1], axis=1),
        "authors, corrected": authors[["Linear_corrected_prediction"]].set_axis(bounds[:1], axis=1),
    }
    for label, join in (("grbstat", None), ("grbstat, join swift", "swift")):
        training = keyed(redshift.read("xray", join=join))
        model = redshift.train(training.drop(z.index, errors="ignore"), seed=1)
        table = keyed(model.predict(redshift.read("generalization", join=join)))
        predicted[label] = table[bounds]
        print(
            f"\n{label}: {table['z_pred'].count()} predictions, z from {table['z_pred'].min():.2f} "
            f"to {table['z_pred'].max():.2f}, bounds from {table['z_lower95'].min():.2f} to "
            f"{table['z_upper95'].max():.2f}, {table['outside_training'].sum()} flagged"
        )
    typical = 10 ** np.log10(1 + training.loc[list(model.bursts), "z"]).mean() - 1
    predicted["the training mean"] = pd.DataFrame({"z_pred": typical}, index=z.index)
    print(
        f"{len(z)} have a firm redshift; in xray too: {list(z.index.intersection(training.index))}"
    )
    z = z[z.index.isin(authors.index.intersection(table["z_pred"].dropna().index))]
    rows = {}
    for label, table in predicted.items():
        table = table.loc[z.index]
        rows[label] = paper.metrics(z, table["z_pred"])
        for level in (68, 95) if "z_lower68" in table else ():
            inside = z.between(table[f"z_lower{level}"], table[f"z_upper{level}"])
            rows[label][f"inside{level}"] = inside.sum()
    show("Those that the authors predicted too", pd.DataFrame(rows).T)


if __name__ == "__main__":
    parts = {
        "nested": nested,
        "swift": swift,
        "shuffled": shuffled,
        "paper": paper_protocol,
        "seeds": seeds,
        "unseen": unseen,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--workers", type=int)
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    for part in given.parts:
        parts[part](workers=given.workers, progress=False)
