"""The light curves and spectra of a posterior, as plain numbers for the plots."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd

from grbstat.afterglow.inference.gp.points import is_faint
from grbstat.afterglow.models.component import DARK
from grbstat.afterglow.results.prediction import Predictor
from grbstat.afterglow.results.targets import LOWEST, target_rows, typical_rows
from grbstat.arrays import Floats

#: Starts the name of a column that holds log10 of one component's median flux.
PART = "log10_of_"

_DRAWS = 100
_GRID = 160  # times a band, besides those of the data
_MARGIN = 1.6  # how far the curves run past the data, as a factor in time


class Curves(NamedTuple):
    """Light curves in log10 mJy.

    Attributes
    ----------
    grid
        A row for each band and time: ``band``, ``t``, ``nu``, ``log10_model`` (the median of the
        draws), and ``log10_gp`` and ``log10_gp_sd``, the mean and spread of the model plus the
        Gaussian process. A model of several components has a ``log10_of_<label>`` for each.
    draws
        log10 of the model on that grid, one row for each posterior sample.
    points
        ``log10_model`` at each row of the data.
    """

    grid: pd.DataFrame
    draws: Floats
    points: pd.DataFrame


class Spectrum(NamedTuple):
    """A spectrum at the time `t` [s], without the host's light, and blank in the Lyman α forest.

    Attributes
    ----------
    model
        ``nu``, the ``median``, ``lower`` and ``upper`` of log10 flux [mJy], and any components.
    points
        Each band's row nearest in time, with its flux and error moved to `t`.
    """

    t: float
    model: pd.DataFrame
    points: pd.DataFrame


def light_curves(whole: Predictor) -> Curves:
    """Evaluate the model, its components and the Gaussian process in every band."""
    few = Predictor(whole.problem, whole.x[:_DRAWS])
    grid = _grid(few.problem.data.table)
    draws = few.problem.log10_flux(grid, few.x)
    mean, sd = few.shifts(grid) if few.problem.kernel else (0.0, np.zeros(1))
    return Curves(
        grid=grid[["band", "t", "nu"]].assign(
            log10_model=np.median(draws, axis=0),
            log10_gp=(draws + mean).mean(axis=0),
            log10_gp_sd=np.sqrt((draws + mean).var(axis=0) + (sd**2).mean(axis=0)),
            **_parts(few, grid),
        ),
        draws=draws,
        points=pd.DataFrame({"log10_model": np.median(few.at_data, axis=0)}),
    )


def spectrum(predictor: Predictor, t: float, window: float) -> Spectrum:
    """Return the spectrum, and the data within a factor `window` of `t`, moved along the model."""
    problem, x = predictor.problem, predictor.x
    table = problem.data.table
    nu = np.geomspace(table["nu_low"].min() / 5, table["nu_high"].max() * 5, 300)
    rows = target_rows(t, nu.clip(LOWEST), table).assign(band="")
    median, lower, upper = predictor.quantiles(rows, [0.5, 0.025, 0.975], gp=False)
    model = rows[["nu"]].assign(median=median, lower=lower, upper=upper, **_parts(predictor, rows))
    model.loc[predictor.in_lyman_forest(rows), model.columns[1:]] = np.nan

    near = table.assign(faint=is_faint(table), gap=np.abs(np.log(table["t"] / t)))
    near = near[near["gap"] <= np.log(window)].sort_values(["faint", "gap"], kind="stable")
    near = near.drop_duplicates("band").sort_values("nu")
    if len(near):
        there = near[["nu", "filter", "ebl_corrected"]].assign(t=t)
        moves = problem.log10_flux(there, x) - problem.log10_flux(near, x)
        factor, doubt = 10 ** np.median(moves, axis=0), np.log(10) * moves.std(axis=0)
        error = np.hypot(near["flux_err"], ~near["faint"] * doubt * near["flux"])
        near = near.assign(flux=near["flux"] * factor, flux_err=error * factor)
    return Spectrum(t, model, near)


def _parts(predictor: Predictor, rows: pd.DataFrame) -> dict[str, Floats]:
    labels = predictor.components if len(predictor.components) > 1 else []
    found = {PART + label: predictor.quantiles(rows, [0.5], False, label)[0] for label in labels}
    shining = {column: values for column, values in found.items() if values.max() > DARK + 1}
    return shining if len(shining) > 1 else {}


def _grid(table: pd.DataFrame) -> pd.DataFrame:
    """Return even times for each band, with the data's own, where a short ℓ has its features."""
    even = np.geomspace(table["t"].min() / _MARGIN, table["t"].max() * _MARGIN, _GRID)
    parts = []
    for _, row in typical_rows(table).iterrows():
        own = np.sort(table.loc[table["band"] == row["band"], "t"])
        parts.append(pd.DataFrame({"t": np.union1d(even, own[:: 1 + len(own) // _GRID]), **row}))
    return pd.concat(parts, ignore_index=True)
