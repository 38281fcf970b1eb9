"""A fitted plateau, in the terms of a redshift catalogue."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from grbstat.afterglow.models.component import MILLIJANSKY
from grbstat.afterglow.models.regimes import KEV, REGIMES, regime_of
from grbstat.afterglow.results.closure import VAGUE, require_power_law
from grbstat.errors import InputError

if TYPE_CHECKING:
    from grbstat.afterglow.results.posterior import Posterior

#: A plateau's α is nearer to 0 than this. A forward shock without injection has 0.75 at p = 2.
FLATTEST_DECAY = 0.75
_DRAWS = 500
#: What Fa is, in each regime that has a catalogue.
FLUXES = {"xray": "the flux in 0.3-10 keV", "optical": "νF_ν in the R band"}


def find_plateau(fit: Posterior) -> int | None:
    """Return the number of the flattest segment that surely ends in a steeper decay, if any."""
    alphas = [fit.samples[f"alpha_{i + 1}"] for i in range(require_power_law(fit).breaks + 1)]
    slopes = {
        i + 1: abs(alpha.median())
        for i, alpha in enumerate(alphas[:-1])
        if abs(alpha.median()) < FLATTEST_DECAY and (alphas[i + 1] > alpha).mean() > 0.95
    }
    return min(slopes, key=slopes.__getitem__, default=None)


def best_regime(fit: Posterior) -> str:
    """Return the regime in which the broken power law's flux is stated."""
    return regime_of(require_power_law(fit).reference[1])


def plateau(fit: Posterior, regime: str | None, segment: int | None) -> pd.DataFrame:
    """Return the one row that `Fit.plateau` describes."""
    curve, regime = require_power_law(fit), regime or best_regime(fit)
    seen = [each for each in FLUXES if each in set(map(regime_of, fit.data.table["nu"]))]
    if regime not in seen:
        raise InputError(
            f"A plateau is stated in the {' or '.join(FLUXES)} regime, where there are data; "
            f"not in {regime!r}."
        )
    if segment is None and (segment := find_plateau(fit)) is None:
        raise InputError(
            f"The fit has no plateau: no segment with |α| < {FLATTEST_DECAY} surely ends in a "
            "steeper decay. Fit with the chi2 likelihood or more breaks, or give segment=."
        )
    if segment not in range(1, curve.breaks + 1):
        raise InputError(f"segment must be one of the {curve.breaks} that end in a break.")
    draws = fit.samples.iloc[:_DRAWS]
    values = {name: draws[name].to_numpy() for name in curve.parameters}
    end = values[f"t_break_{segment}"]
    nu = REGIMES[regime].reference
    if regime == "xray":
        flux = curve.band_flux(end, 0.3 * KEV, 10 * KEV, **values)
    else:
        flux = MILLIJANSKY * nu * curve.flux(end, nu, **values)
    # The slope across an octave serves on either side of a spectral break.
    beta = np.log2(curve.flux(end, nu, **values) / curve.flux(end, 2 * nu, **values))
    alpha = values[f"alpha_{segment + 1}"]
    if curve.spectral_break:
        alpha = alpha + (beta - values["beta"]) * values["nu_break_alpha"]
    found = {"log10_Fa": np.log10(flux), "log10_Ta": np.log10(end), "alpha": alpha}
    found |= {"beta": beta} if beta.std() < VAGUE else {}
    row: dict[str, object] = {"grb": fit.name}
    for name, each in found.items():
        row |= {name: np.median(each), f"{name}_err": each.std().round(9) or np.nan}
    return pd.DataFrame([row])
