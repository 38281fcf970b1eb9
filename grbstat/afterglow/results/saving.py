"""A fit's folder: plain data, so that opening a colleague's fit runs no code."""

from __future__ import annotations

import shutil
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from grbstat import storage
from grbstat.afterglow.data import read
from grbstat.afterglow.inference.gp.kernels import KERNELS
from grbstat.afterglow.models.jet.parameters import RATIO, TOP_HAT
from grbstat.afterglow.results.curves import Curves
from grbstat.afterglow.results.fit import Fit
from grbstat.errors import InputError
from grbstat.storage import StrPath

KIND = "afterglow fit"
SAMPLES, DATA, CURVES, REPORT = "samples.csv", "fitted_data.csv", "curves.npz", "report.html"
_FIGURES = ("corner.png", "corner.pdf", "light_curves.png", "light_curves.pdf")
FILES = (SAMPLES, DATA, CURVES, REPORT, *_FIGURES)
_RECORDED = ("name", "log_evidence", "log_evidence_error", "seed", "settings", "diagnostics")


def write_fit(fit: Fit, folder: Path) -> None:
    """Write a fit to a claimed folder. What was there stays whole until the new files are."""
    from grbstat.afterglow.results.report import write_report

    staging = folder / ".writing"
    try:
        _write_data(fit, staging)
        write_report(fit, staging / REPORT)
        (folder / storage.SUMMARY).unlink(missing_ok=True)
        for name in (*FILES, storage.SUMMARY):
            (staging / name).replace(folder / name)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _write_data(fit: Fit, folder: Path) -> None:
    log_likelihood = pd.Series(fit.log_likelihood, name="log_likelihood")
    storage.write_csv(folder / SAMPLES, pd.concat([fit.samples, log_likelihood], axis=1))
    fit.data.save(folder / DATA, overwrite=True)
    grid, draws, points = fit.curves
    np.savez_compressed(
        folder / CURVES,
        band=grid["band"].to_numpy(dtype=str),
        grid=grid.drop(columns="band").to_records(index=False),
        draws=draws.astype(np.float32),
        points=points.to_records(index=False),
    )
    content = {
        "parameters": fit.summary().to_dict("index"),
        **{name: getattr(fit, name) for name in _RECORDED},
        "warnings": fit.warnings,
        "notes": fit.data.notes,
        "points": len(fit.data),
        "samples": len(fit.samples),
        "versions": fit.versions,
    }
    storage.write_summary(folder, KIND, content)


def load(folder: StrPath) -> Fit:
    """Read a saved fit. Neither the model nor the original data files are needed."""
    folder = storage.as_path(folder)
    summary = storage.read_summary(folder, KIND)
    table = storage.read_csv(folder / SAMPLES)
    try:
        if summary["format_version"] == 1:
            summary["settings"] = _from_version_1(summary["settings"])
        data, curves = read(folder / DATA), _read_curves(folder / CURVES)
        table = table.astype(float)
        if len(table) != summary["samples"] or table.isna().any(axis=None):
            raise ValueError(f"{SAMPLES} should have {summary['samples']} whole rows")
        if list(table.columns[:-1]) != list(summary["parameters"]):
            raise ValueError(f"{SAMPLES} does not have the summary's parameters")
        if not len(data) == len(curves.points) == summary["points"]:
            raise ValueError(f"{DATA} should have {summary['points']} rows")
        return Fit(
            **{name: summary[name] for name in _RECORDED},
            data=data,
            samples=table.iloc[:, :-1],
            log_likelihood=table.iloc[:, -1].to_numpy(),
            warnings=tuple(summary["warnings"]),
            versions=summary["versions"],
            at_hand={"curves": curves},
        )
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"The fit in {folder} is damaged: {error}") from None


def _from_version_1(settings: dict[str, Any]) -> dict[str, Any]:
    """Add what version 1 left to be told from the parameters' names."""
    names, model = [*settings["priors"], *settings["fixed"]], dict(settings["model"])
    is_custom = settings["kernel"] not in (None, *KERNELS)
    if "function" in model:
        own = [name for name in names if not name.startswith(("host_", "gp_", "error_scale"))]
        model |= {"kind": "Model", "parameters": own}
    else:
        own = [*TOP_HAT, RATIO.name]
        model["physics"] = "boxfit"
    others = [n for n in names if n not in own and not n.startswith(("host_", "error_scale"))]
    bands = [name.removeprefix("host_flux_") for name in names if name.startswith("host_flux_")]
    added = {"tied": {}, "host_bands": bands, "hyperparameters": others * is_custom}
    return settings | added | {"model": model}


def _read_curves(path: Path) -> Curves:
    try:
        with np.load(path, allow_pickle=False) as arrays:
            grid = pd.DataFrame(arrays["grid"])
            grid.insert(0, "band", arrays["band"])
            return Curves(grid, arrays["draws"].astype(float), pd.DataFrame(arrays["points"]))
    except Exception as error:  # numpy, zipfile and zlib each have their own for damage
        raise ValueError(f"{path.name} cannot be read ({error})") from None
