"""From photometry to the distribution of the redshift."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from grbstat.afterglow.data import Photometry, read
from grbstat.afterglow.data.filters import STANDING_ALONE
from grbstat.afterglow.photoz import luminosity, spectra
from grbstat.afterglow.photoz import prior as priors
from grbstat.afterglow.photoz.colours import DETECTION, X_RAY, Colours, colours, usable_rows
from grbstat.afterglow.photoz.likelihood import Nodes, Tuning, evaluate
from grbstat.afterglow.photoz.readings import AS_GIVEN, ODDS, Reading, readings
from grbstat.afterglow.photoz.result import PhotometricRedshift, Spectrum
from grbstat.afterglow.photoz.spectra import DUSTS, REDSHIFTS
from grbstat.arrays import Floats
from grbstat.errors import InputError
from grbstat.seeds import require_seed

_DRAWS = 4000
#: The share of bursts whose colours mislead altogether. Past z = 5 the break is too deep to hide.
_MISLEADING = 0.02 / (1 + np.exp(2 * (np.expm1(priors.MIDDLES) - 5)))
_MOST_BANDS = 100


def photometric_redshift(
    data: Any, prior: Any = None, *, trust_uvot: bool = False, seed: int = 0
) -> PhotometricRedshift:
    """Estimate a burst's redshift from the Lyman break in its afterglow's colours.

    It marginalises over the light curve, the spectral slope, the host's dust and hydrogen, the
    IGM and the calibration of each filter. Where the colours say nothing, it returns the prior.

    Parameters
    ----------
    data
        Photometry, or anything that `read` takes: any filters, at any times, with limits. X-rays
        constrain the slope. Radio rows, and any redshift that the data state, are not used.
    prior
        Draws of z, or a distribution such as ``Uniform(0.5, 10)`` or one of SciPy's. The default
        is that of observed afterglows, P(< z) = 1 − exp[−(z / 2.4)^1.4]. Any is cut to 0.01-12.
    trust_uvot
        True if UVOT's magnitudes are surely on the stated system. Compilations often mislabel
        them, so by default that is weighed too.
    seed
        It orders the draws.

    Returns
    -------
    PhotometricRedshift
        With ``cdf(z)``, ``quantile(q)``, ``draws``, ``summary()`` and ``plot()``.

    Examples
    --------
    >>> import pandas as pd
    >>> from grbstat import afterglow
    >>> mags = pd.DataFrame({
    ...     "t [h]": 1.0, "filter": ["r", "i", "z", "J", "H"], "system": "AB", "err": 0.05,
    ...     "mag": [">24.5", ">24.0", "20.6", "18.3", "18.1"],
    ... })
    >>> photoz = afterglow.photometric_redshift(afterglow.read(mags, galactic_av=0.08))
    >>> print(f"z = {photoz.quantile(0.5):.0f}, P(z > 5) = {1 - photoz.cdf(5):.1f}")
    z = 7, P(z > 5) = 1.0
    """
    require_seed(seed)
    data = data if isinstance(data, Photometry) else read(data)
    before, rows = priors.cells(prior), usable_rows(data.table)
    if (found := colours_of(rows)) is None:
        likelihood, spectrum = np.ones(len(before)), None
        notes = ["There is no colour: that takes a detection, and one more filter or X-rays."]
    else:
        ways = {way.name: way for way in readings(found)[: 1 if trust_uvot else None]}
        nodes = {name: evaluate(way) for name, way in ways.items()}
        weights = node_weights({k: v.ln_likelihood for k, v in nodes.items()}, Tuning())
        bound = luminosity.plausibility(luminosity.host_magnitude(rows), Tuning().brightest_host)
        likelihood = marginal(weights, bound)
        coarse = bound * (np.interp(np.log1p(REDSHIFTS), priors.MIDDLES, before) + 1e-12)
        spectrum, notes = _best(ways, nodes, {k: v * coarse for k, v in weights.items()})
        if (limit := REDSHIFTS[bound < 0.5].min(initial=np.inf)) < 4:
            notes.append(f"After four days it is too bright to lie much beyond z = {limit:.2g}.")
    after = before * likelihood / (before @ likelihood)
    shares = (np.random.default_rng(seed).permutation(_DRAWS) + 0.5) / _DRAWS
    notes = [*([_reason(found, before, after)] if found else []), *notes]
    draws = priors.quantile(after, shares)
    return PhotometricRedshift(draws, tuple(notes), spectrum, before, likelihood)


def colours_of(rows: pd.DataFrame) -> Colours | None:
    """Return the colours in `usable_rows`, if they have any."""
    if (count := rows["name"].nunique()) > _MOST_BANDS:
        raise InputError(f"A photometric redshift takes at most {_MOST_BANDS} bands, not {count}.")
    found = colours(rows) if (rows["kind"] == DETECTION).any() else None
    return found if found and found.table["name"].nunique() > 1 else None


def node_weights(ln_likelihoods: Mapping[str, Floats], tuning: Tuning) -> dict[str, Floats]:
    """Return, for each reading, the likelihood times the prior of everything but the redshift."""
    most, dust = max(each.max() for each in ln_likelihoods.values()), tuning.dust_prior()
    return {name: ODDS[name] * dust * np.exp(each - most) for name, each in ln_likelihoods.items()}


def marginal(weights: Mapping[str, Floats], bound: Floats) -> Floats:
    """Return the likelihood in the prior's cells, with the `bound` from the luminosity."""
    coarse = np.sum([each.sum(axis=(0, 1)) for each in weights.values()], axis=0)
    fine = np.exp(np.interp(priors.MIDDLES, np.log1p(REDSHIFTS), np.log(coarse + 1e-300)))
    fine = fine / (fine @ priors.cells(None)) + _MISLEADING
    return fine * np.interp(priors.MIDDLES, np.log1p(REDSHIFTS), bound)


def _best(
    ways: Mapping[str, Reading], nodes: Mapping[str, Nodes], weights: Mapping[str, Floats]
) -> tuple[Spectrum, list[str]]:
    """Return the most probable spectrum, and notes on what had to be assumed."""
    totals = {name: each.sum() for name, each in weights.items()}
    name = max(totals, key=totals.__getitem__)
    place = weights[name].sum(axis=(0, 1)).argmax()
    quality, dust = np.unravel_index(weights[name][..., place].argmax(), weights[name].shape[:2])
    _, ln_flux, slope, A_V = (float(each[quality, dust, place]) for each in nodes[name])
    t, table, covariance = ways[name].colours
    points = table[["name", "kind", "wavelength"]].assign(
        flux=np.exp(table["ln_flux"]), ln_error=np.sqrt(np.diag(covariance))
    )
    points = points.sort_values("wavelength", ignore_index=True)
    z, law, notes = float(REDSHIFTS[place]), DUSTS[dust][0], []
    if name != AS_GIVEN:
        share = totals[name] / sum(totals.values())
        notes.append(f"UVOT's magnitudes look {name} (P = {share:.2f}), which was allowed for.")
    if not table.loc[table["kind"] != X_RAY, "is_corrected"].all():
        notes.append("Without galactic_av, the Milky Way's A_V was taken as 0.12 ± 0.12.")
    wavelength = np.geomspace(1300, 1.3 * points["wavelength"].max(), 800)
    flux = np.exp(ln_flux) * spectra.spectrum(wavelength, z, slope, law, A_V)
    model = pd.DataFrame({"wavelength": wavelength, "flux": flux})
    return Spectrum(t, z, slope, law, A_V, points, model), notes


def _reason(found: Colours, before: Floats, after: Floats) -> str:
    """Say what in the colours moved the redshift."""
    if np.abs(np.cumsum(after - before)).max() < 0.12:
        return "The colours say little of the redshift: this is nearly the prior."
    table = found.table[found.table["kind"] != X_RAY].sort_values("wavelength")
    narrow = table[~table["name"].isin(STANDING_ALONE)]
    table = narrow if len(narrow) else table
    low, high = priors.quantile(after, np.array([0.16, 0.95]))
    place = np.searchsorted(REDSHIFTS, low)
    filters = zip(table["name"], table["wavelength"], strict=True)
    dimmed = [name for name, at in filters if spectra.response(name, at).hydrogen[place] < -0.2]
    if dimmed and low > priors.quantile(before, np.array(0.25)):
        return f"The colours suggest a Lyman break that dims {dimmed[-1]} and anything bluer."
    seen = table.loc[table["sigma"] >= 3, "name"]
    if len(seen) and high < priors.quantile(before, np.array(0.9)):
        return f"The afterglow shows in {seen.iloc[0]}, which keeps z below {high:.1f} (95%)."
    return "The colours shift the prior, but show no clear Lyman break."
