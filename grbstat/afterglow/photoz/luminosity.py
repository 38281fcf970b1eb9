"""A bound on the redshift from a source that is still bright after several days.

By then a near burst shows its supernova, kilonova or host, whose red colours mimic a Lyman break.
At that break's redshift they would be far too luminous.
"""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy.special import ndtr

from grbstat.afterglow.photoz.colours import DETECTION
from grbstat.afterglow.photoz.spectra import REDSHIFTS, SLOPE
from grbstat.arrays import Floats

_LATE = 4 * 86400.0  # s
#: How far the brightest afterglows outshine the brightest hosts at a day, and how they fade.
_AFTERGLOW, _FADING = 4.0, 3.0  # mag, and mag in a decade of time
_SLIP = 0.01  # how often such a magnitude is wrong

_STRETCH, _STEPS = 1 + REDSHIFTS, np.diff(REDSHIFTS, prepend=0.0)
_EXPANSION = np.sqrt(0.69 + 0.31 * (_STRETCH - _STEPS / 2) ** 3)
#: The luminosity distance over 10 pc, for H0 = 67.7 and Ωm = 0.31. Importing astropy's is slow.
DISTANCE = 4.43e8 * _STRETCH * np.cumsum(_STEPS / _EXPANSION)


def host_magnitude(rows: pd.DataFrame) -> Floats:
    """Return how luminous the late `usable_rows` would be at `REDSHIFTS`, as a host's M_AB.

    That is the absolute magnitude at 500 nm, less the allowance for an afterglow. Without such rows
    it is infinite.
    """
    late = rows[(rows["x"] > np.log(_LATE)) & (rows["sigma"] >= 5) & (rows["kind"] == DETECTION)]
    if late.empty:
        return np.full(len(REDSHIFTS), np.inf)
    late = late.iloc[:: 1 + len(late) // 200]
    x, y, wavelength = (late[name].to_numpy()[:, None] for name in ("x", "y", "wavelength"))
    ln_flux = y + SLOPE * np.log(5e3 * _STRETCH / wavelength) + np.log(DISTANCE**2 / _STRETCH)
    allowance = np.maximum(_AFTERGLOW - _FADING * np.log10(np.exp(x) / 86400 / _STRETCH), 0.0)
    # Not the very brightest row, which may be wrong.
    return np.quantile(16.4 - 2.5 / np.log(10) * ln_flux + allowance, 0.15, axis=0)


def plausibility(magnitude: Floats, brightest_host: float) -> Floats:
    """Return a factor that falls from 1, over a magnitude or so, past the brightest host."""
    return _SLIP + (1 - _SLIP) * ndtr(magnitude - brightest_host)
