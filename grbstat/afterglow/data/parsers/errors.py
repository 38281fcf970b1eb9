"""Detections whose errors are missing, rounded to zero, or in another unit than they claim."""

from __future__ import annotations

import numpy as np
import pandas as pd

from grbstat.afterglow.data.notes import Notes
from grbstat.afterglow.data.options import ReadOptions
from grbstat.arrays import Floats, Mask
from grbstat.tables import Cells

_REMEDIES = 'leave such rows out with missing_error="skip", or give a share like missing_error=0.2'


def settle_errors(
    table: pd.DataFrame, cells: Cells, options: ReadOptions, notes: Notes
) -> pd.DataFrame:
    """Return the rows with an error above 0 in each, or refuse the first that can have none.

    The table has a row for each of the `cells`. Its ``printed`` is a detection's error as the file
    gives it, in the column ``error_column``; where that is 0, ``flux_err`` is what 1 would mean.
    """
    flux, error = table["flux"].to_numpy(), table["flux_err"].to_numpy(copy=True)
    is_zero, is_missing = (table["printed"] == 0).to_numpy(), np.isnan(error)
    if is_zero.any():
        digit = _last_digit(table, is_zero)
        # One zero that is no rounding shows that the file means something else by them all.
        if not np.isnan(digit).any():
            error[is_zero] *= digit / 2
            notes.count(is_zero, "with an error rounded to 0 given half of its last digit")
            is_zero = np.zeros_like(is_zero)
    is_excessive = _excessive(np.where(table["printed"] > 0, flux / error, np.nan))
    unusable = is_missing | is_zero | is_excessive
    if options.missing_error == "skip":
        notes.count(unusable, "left out for having no usable error")
    elif options.missing_error is not None:
        error = np.where(unusable, options.missing_error * abs(flux), error)
        notes.count(unusable, f"without a usable error given one of {options.missing_error:.0%}")
    kept = ~unusable | (options.missing_error != "skip")
    problems = [
        (
            is_excessive,
            f"{is_excessive.sum()} rows' errors far exceed their fluxes, which noise cannot "
            "explain, so they are mislabelled: probably µJy beside fluxes in mJy. Correct the "
            f"file, {_REMEDIES}",
        ),
        (is_zero, "an error must be above 0; if this marks an upper limit, give error_sentinel=0"),
    ]
    needs_one = (
        'a detection needs an error; name its column with columns={"err": ...}, read such rows '
        f'as limits with error_sentinel="blank", {_REMEDIES}'
    )
    is_unsound = kept & ~((error > 0) & (error < np.inf))
    for rows, problem in [*problems * (options.missing_error is None), (is_unsound, needs_one)]:
        if rows.any():
            raise cells.error(
                int(rows.argmax()), table["error_column"].iloc[rows.argmax()], problem
            )
    return table.assign(flux_err=error)[kept]


def _last_digit(table: pd.DataFrame, is_zero: Mask) -> Floats:
    """Return the size of the last digit of each error of 0, or NaN if it may be no rounding.

    It is one if the light curve was as bright and as well measured at about the same time: the
    row before or after it in its band has an error of 1 to 5 in the last decimal, and under 5%.
    """
    rows = table[table["printed"] >= 0].sort_values(["nu", "t"], kind="stable")
    others = rows[["t", "flux", "flux_err", "printed"]].where(rows["printed"] > 0)
    digit = pd.Series(np.nan, index=table.index)
    for fill in ("ffill", "bfill"):
        near = getattr(others.groupby(rows["nu"]), fill)()
        size = 10 ** np.floor(np.log10(near["printed"]) + 1e-9)
        size = size.where(~rows["is_mag"], 0.01)
        is_precise = (near["printed"] < 5.5 * size) & (near["flux_err"] < 0.05 * near["flux"])
        is_alike = (near[["t", "flux"]] / rows[["t", "flux"]] - 1.25).abs().le(0.75).all(axis=1)
        digit = digit.fillna(size.where(is_precise & is_alike & (size < 1)))
    return digit.to_numpy()[is_zero]


def _excessive(signal: Floats) -> Mask:
    """Return the runs of rows whose fluxes, in σ, are too near 0 and all above it to be noise."""
    is_faint = (signal > 0) & (signal < 0.6)
    if is_faint.sum() < 3:
        return np.zeros_like(is_faint)
    runs = pd.Series(np.where(is_faint, signal, np.nan)).groupby(np.cumsum(~is_faint))
    # Noise falls between 0 and a small x with probability 0.4 x.
    log_chance = runs.transform("count") * np.log10(0.4 * runs.transform("max"))
    return is_faint & (log_chance < -9).to_numpy() & (runs.transform("count") >= 3).to_numpy()
