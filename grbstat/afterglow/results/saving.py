"""A fit's folder: plain data, so that opening a colleague's fit runs no code."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from grbstat import storage
from grbstat.afterglow.data import read
from grbstat.afterglow.results import version_1
from grbstat.afterglow.results.curves import Curves
from grbstat.afterglow.results.posterior import Posterior
from grbstat.afterglow.results.verdict import Verdict
from grbstat.errors import InputError

KIND = "afterglow fit"
SAMPLES, DATA, CURVES, REPORT = "samples.csv", "fitted_data.csv", "curves.npz", "report.html"
RESIDUALS = "residuals.csv"
FIGURES = ("fit", "light_curves", "corner")
_PICTURES = tuple(f"{stem}.{kind}" for stem in FIGURES for kind in ("png", "pdf"))
FILES = (SAMPLES, DATA, RESIDUALS, CURVES, REPORT, *_PICTURES)
_RECORDED = ("name", "log_evidence", "log_evidence_error", "seed", "settings", "diagnostics")

Result = TypeVar("Result", bound=Posterior)


def write_data(fit: Posterior, folder: Path) -> None:
    """Write all of a fit but its figures and report."""
    log_likelihood = pd.Series(fit.log_likelihood, name="log_likelihood")
    storage.write_csv(folder / SAMPLES, pd.concat([fit.samples, log_likelihood], axis=1))
    fit.data.save(folder / DATA, overwrite=True)
    if is_judged := fit.is_adequate is not None:
        storage.write_csv(folder / RESIDUALS, fit.residuals)
    grid, draws, points = fit.curves
    np.savez_compressed(
        folder / CURVES,
        band=grid["band"].to_numpy(dtype=str),
        grid=grid.drop(columns="band").to_records(index=False),
        draws=draws.astype(np.float32),
        points=points.to_records(index=False),
    )
    content = {
        "verdict": fit.verdict.to_dict() if is_judged else None,
        "parameters": fit.summary().to_dict("index"),
        **{name: getattr(fit, name) for name in _RECORDED},
        "warnings": fit.warnings,
        "notes": fit.data.notes,
        "points": len(fit.data),
        "samples": len(fit.samples),
        "versions": fit.versions,
    }
    storage.write_summary(folder, KIND, content)


def read_fit(folder: Path, kind: type[Result]) -> Result:
    """Return what `write_data` wrote, in this or an earlier version of the format."""
    summary = storage.read_summary(folder, KIND)
    table, is_old = storage.read_csv(folder / SAMPLES), summary["format_version"] == 1
    try:
        if is_old:
            summary["settings"] = version_1.upgraded(summary["settings"])
        data, curves = read(folder / DATA), _read_curves(folder / CURVES)
        table = table.astype(float)
        if len(table) != summary["samples"] or table.isna().any(axis=None):
            raise ValueError(f"{SAMPLES} should have {summary['samples']} whole rows")
        if list(table.columns[:-1]) != list(summary["parameters"]):
            raise ValueError(f"{SAMPLES} does not have the summary's parameters")
        if not len(data) == len(curves.points) == summary["points"]:
            raise ValueError(f"{DATA} should have {summary['points']} rows")
        at_hand: dict[str, Any] = {"curves": curves}
        if summary.get("verdict"):
            at_hand["verdict"] = Verdict.from_dict(summary["verdict"])
            at_hand["residuals"] = _read_residuals(folder / RESIDUALS, len(data))
        fit = kind(
            **{name: summary[name] for name in _RECORDED},
            data=data,
            samples=table.iloc[:, :-1],
            log_likelihood=table.iloc[:, -1].to_numpy(),
            warnings=tuple(summary["warnings"]),
            versions=summary["versions"],
            at_hand=at_hand,
        )
        if is_old:  # later versions derive more
            derived = fit.problem.describe(fit.x).drop(columns=fit.samples.columns, errors="ignore")
            fit = replace(fit, samples=fit.samples.join(derived))
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"The fit in {folder} is damaged: {error}") from None
    return fit


def _read_residuals(path: Path, count: int) -> pd.DataFrame:
    table = storage.read_csv(path, text=["band", "source"])
    if len(table) != count or table["is_outlier"].dtype != bool:
        raise ValueError(f"{path.name} should have {count} whole rows")
    return table.assign(source=table["source"].fillna(""))


def _read_curves(path: Path) -> Curves:
    try:
        with np.load(path, allow_pickle=False) as arrays:
            grid = pd.DataFrame(arrays["grid"])
            grid.insert(0, "band", arrays["band"])
            return Curves(grid, arrays["draws"].astype(float), pd.DataFrame(arrays["points"]))
    except Exception as error:  # numpy, zipfile and zlib each have their own for damage
        raise ValueError(f"{path.name} cannot be read ({error})") from None
