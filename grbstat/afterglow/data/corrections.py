"""Undoing Galactic dust in optical rows, and absorption in X-ray band fluxes; error floors."""

from __future__ import annotations

import numpy as np
import pandas as pd

from grbstat.afterglow.data.notes import Notes
from grbstat.afterglow.data.options import ReadOptions
from grbstat.afterglow.models.dust import X_RAY_EDGE, extinction
from grbstat.arrays import Mask
from grbstat.units import HZ_PER_KEV

INFRARED = 1e13  # Hz; dust dims lower frequencies by under 1% of A_V
SOFT_X_RAYS = 10 * HZ_PER_KEV  # gas absorbs little of a band that starts above this
GAMMA_RAYS = 1e3 * HZ_PER_KEV


def needs_correction(table: pd.DataFrame) -> Mask:
    """Return the rows that dust or gas dims: optical ones, and soft X-ray band fluxes."""
    nu, low, high = (table[name].to_numpy() for name in ("nu", "nu_low", "nu_high"))
    return (nu > INFRARED) & ((nu < X_RAY_EDGE) | ((high > low) & (low < SOFT_X_RAYS)))


def correct(table: pd.DataFrame, options: ReadOptions, notes: Notes) -> pd.DataFrame:
    """Return the table with the corrections that the options allow made, each at most once."""
    nu, done = table["nu"].to_numpy(), table["is_corrected"].to_numpy(copy=True)
    optical, absorbed = ~done & (nu < X_RAY_EDGE), ~done & (nu >= X_RAY_EDGE)
    factor = np.ones(len(table))
    if options.galactic_av is not None:
        before = done & (nu > INFRARED) & (nu < X_RAY_EDGE)
        notes.count(before, "taken as already corrected for Galactic dust")
        factor[optical] = 10 ** (0.4 * options.galactic_av * extinction(nu[optical], "mw"))
        if options.galactic_av:
            notes.count(optical, f"corrected for Galactic dust with A_V = {options.galactic_av:g}")
        done |= optical
    if options.xrt_ratio is not None:
        notes.count(done & (nu >= X_RAY_EDGE), "taken as already corrected for X-ray absorption")
        factor[absorbed] = options.xrt_ratio
        notes.count(absorbed, f"multiplied by {options.xrt_ratio:g} to undo X-ray absorption")
        done |= absorbed
    elif options.unabsorbed:
        notes.count(absorbed, "taken as already corrected for X-ray absorption")
        done |= absorbed
    if options.ebl_corrected:
        gamma_rays = table["nu_high"] >= GAMMA_RAYS
        notes.count(gamma_rays, "of gamma rays taken as corrected for EBL absorption")
        table = table.assign(ebl_corrected=gamma_rays)
    flux, error = (table[name].to_numpy() * factor for name in ("flux", "flux_err"))
    return table.assign(flux=flux, flux_err=error, is_corrected=done)


def with_error_floor(
    table: pd.DataFrame, among: Mask, floor: float | None, notes: Notes
) -> pd.DataFrame:
    """Return the table with no detection `among` these rows known better than `floor` of it."""
    if not floor:
        return table
    least = floor * table["flux"].abs()
    raised = among & ~table["is_limit"] & (table["flux_err"] < least)
    notes.count(raised, f"with the error raised to {100 * floor:g}% of the flux")
    return table.assign(flux_err=table["flux_err"].mask(raised, least))
