"""The Efron-Petrosian and Lynden-Bell analysis, from bursts to a luminosity function and a rate."""

from __future__ import annotations

import math
import warnings
from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from typing import Any

import pandas as pd
from astropy.table import Table

from grbstat.errors import InputError
from grbstat.parallel import Workers
from grbstat.population.estimators.evolution import Evolution, Root
from grbstat.population.results.population import Population
from grbstat.population.sample.bursts import BRIGHTNESS, Bursts
from grbstat.population.sample.catalog import Catalog, read
from grbstat.population.sample.cosmology import as_cosmology
from grbstat.population.sample.quantities import (
    UNITS,
    Band,
    as_band,
    as_choice,
    as_count,
    require_aligned,
    years,
)
from grbstat.population.sample.selection import select
from grbstat.population.study import Study
from grbstat.quantities import number, numbers

MAX_BOOTSTRAPS = 10_000

_REDSHIFTS = ("mixed", "measured", "predicted", "combined")
#: Arguments of which one is enough. Any of them replaces all of the table's.
_ALTERNATIVES = (tuple(BRIGHTNESS), ("flux_limit", "z_max"), ("beta", "photon_index"))


def efron_petrosian(
    z: Any,
    *,
    luminosity: Any = None,
    flux: Any = None,
    photon_flux: Any = None,
    fluence: Any = None,
    e_iso: Any = None,
    flux_limit: Any = None,
    z_max: Any = None,
    threshold: str = "supported",
    beta: Any = None,
    photon_index: Any = None,
    e_peak: Any = None,
    band_beta: Any = None,
    band: Any = None,
    rest_band: Any = None,
    t90: Any = None,
    t90_min: Any = None,
    t90_max: Any = None,
    weights: Any = None,
    cosmology: Any = None,
    z_draws: Any = None,
    redshifts: str = "mixed",
    predictions: str = "calibrated",
    max_relative_error: float | None = None,
    evolution: str = "power",
    z_flat: float = 2.5,
    k: float | None = None,
    k_range: tuple[float, float] = (-6.0, 12.0),
    luminosity_min: Any = None,
    sky_fraction: float | None = None,
    duration: Any = None,
    completeness: float | None = None,
    compare: Mapping[str, Any] | None = None,
    bootstraps: int = 1000,
    seed: int = 1,
    workers: Workers = None,
    progress: bool = True,
) -> Population:
    """Derive a flux-limited sample's luminosity evolution, luminosity function and rate.

    Parameters
    ----------
    z
        Measured redshifts, NaN where unknown. Or a whole catalogue: anything that `read` takes or
        returns. Its columns then stand for the arguments that are not given.
    luminosity, flux, photon_flux, fluence, e_iso
        One of them, in erg/s, erg/cm²/s, ph/cm²/s, erg/cm² or erg. With the last two, every
        luminosity in the result is an E_iso.
    flux_limit, z_max
        The limit in flux, photon flux or fluence: one for all bursts, or one each. Fainter bursts
        are left out, and those on it are kept. Or else the largest redshift at which each burst
        would have been seen. With neither, or a limit of zero, the limit is estimated.
    threshold
        ``"supported"`` raises a limit that the data reject. ``"stated"`` keeps it, and then a limit
        of zero means no truncation.
    beta, photon_index
        F_ν ∝ ν^−β, or N(E) ∝ E^−(β+1), for all bursts or for each. The limit gets the K-correction
        (1+z)^(β−1), and so does `flux`; a `luminosity` is taken to have it already. β = 1 is none.
    e_peak, band_beta
        The observed peak energy in keV of a cut-off power law, and the negative high-energy index
        that makes it a Band function. NaN where a burst has none.
    band, rest_band
        In keV: the observed band, and that of the luminosity in the burst's frame. The default for
        the second is 1 to 10,000 if most bursts have an `e_peak`, and otherwise `band`.
    t90, t90_min, t90_max
        Durations in s, and the range to keep. A sample of photon fluxes or fluences that is mostly
        long is cut at 2 s, unless `t90_min` is 0.
    weights
        How many bursts each one stands for. By default they are estimated, as a function of flux,
        from any bursts without a redshift; 1 leaves those out.
    cosmology
        An astropy cosmology or its name. The default is flat, with H0 = 70 and Ωm = 0.3.
    z_draws
        Predicted redshifts, of shape (bursts, draws), with NaN rows for bursts that have none.
    redshifts
        ``"mixed"`` uses predictions where z is unknown, ``"measured"`` never and ``"predicted"``
        always. ``"combined"`` is the Monte Carlo of Dainotti et al. (2024): a burst with both
        takes each in half of the realisations.
    predictions
        How the mixed sample uses them. ``"calibrated"`` makes them likelihoods, from which it
        estimates the unmeasured bursts' own distribution; ``"raw"`` takes the draws as they are.
    max_relative_error
        Leave out predictions whose δz/z is this or more, δz being half of the 68% interval.
        Dainotti et al. (2024) use 1. The cut depends on redshift, so by default there is none.
    evolution, z_flat
        ``"power"`` is g = (1+z)^k, and ``"flattening"`` levels off beyond `z_flat`.
    k, k_range
        A value to fix k at, or the range in which to seek it.
    luminosity_min
        The rate counts bursts with L / g(z) above this, in erg/s. The default is the faintest
        that the data tie to the rest.
    sky_fraction, duration, completeness
        The first two make the rate absolute, in Gpc⁻³ yr⁻¹. `duration` is a quantity, text like
        ``"15 yr"``, or a number: years up to 1,000, and seconds from 86,400. `completeness` is
        the fraction of bursts above the limit that are here with a measured or predicted redshift.
        It then sets the rate's level, and the weights set only its shape.
    compare
        More rates to compare with, by name: tables with columns z and rate, or functions of z.
    bootstraps, seed, workers, progress
        The number of replicates behind the 68% errors, and how they run. The result does not
        depend on `workers`: a number of processes, or a Dask address or client.

    Returns
    -------
    Population
        The evolution ``k``, the ``luminosity_function`` and the ``rate``, with 68% bounds.

    Examples
    --------
    >>> from grbstat import population
    >>> bursts = population.simulate(300, k=2, seed=2).table
    >>> result = population.efron_petrosian(
    ...     bursts["z"], flux=bursts["flux"], flux_limit=2e-8, bootstraps=20, progress=False
    ... )
    >>> print(f"k = {result.k:.0f} from {result.n} bursts")
    k = 2 from 300 bursts
    """
    given = {
        **{"luminosity": luminosity, "flux": flux, "photon_flux": photon_flux, "fluence": fluence},
        **{"e_iso": e_iso, "flux_limit": flux_limit, "z_max": z_max, "weights": weights},
        **{"beta": beta, "photon_index": photon_index, "e_peak": e_peak, "band_beta": band_beta},
        **{"t90": t90, "z_draws": z_draws},
    }
    given = {name: value for name, value in given.items() if value is not None}
    bursts, notes, band = _bursts(z, given, as_band(band, "band"))
    if threshold == "stated" and "flux_limit" not in bursts and "z_max" not in bursts:
        raise InputError("Give the flux limit (--flux-limit, or flux_limit= in Python).")
    ends = numbers(k_range, "", "k_range")
    if ends.shape != (2,) or not -50 <= ends[0] < ends[1] <= 50:
        raise InputError(f"k_range must be two rising numbers within ±50, not {k_range}.")
    unit = UNITS["e_iso" if bursts.quantity == "fluence" else "luminosity"]
    survey = _survey(sky_fraction, duration, completeness)
    settings: dict[str, Any] = {
        "quantity": bursts.quantity,
        "threshold": as_choice(threshold, "threshold", ("supported", "stated")),
        "band": band,
        "rest_band": as_band(rest_band, "rest_band"),
        "t90_min": _optional(t90_min, "t90_min", -1e-9, 1e9, "s"),
        "t90_max": _optional(t90_max, "t90_max", 0, 1e9, "s"),
        "weights": "given" if "weights" in bursts else "estimated",
        "redshifts": as_choice(redshifts, "redshifts", _REDSHIFTS),
        "predictions": as_choice(predictions, "predictions", ("calibrated", "raw")),
        "max_relative_error": _optional(max_relative_error, "max_relative_error", 0, 1e6),
        "evolution": as_choice(evolution, "evolution", ("power", "flattening")),
        "z_flat": number(z_flat, "", "z_flat", (0, 30)) if evolution == "flattening" else None,
        "k": _optional(k, "k", -50, 50),
        "k_range": ends.tolist(),
        "luminosity_min": _optional(luminosity_min, "luminosity_min", 1e10, 1e70, unit),
        **survey,
        "bootstraps": as_count(bootstraps, "bootstraps", 0, MAX_BOOTSTRAPS),
        "seed": as_count(seed, "seed", 0, 2**63),
    }
    cosmology = as_cosmology(cosmology)
    selection = select(bursts, cosmology, settings)
    settings["cosmology"] = str(cosmology)
    for name in ("band", "rest_band"):
        edges = getattr(selection.main.correction, name)
        settings[name] = edges and list(edges)
    study = Study(
        evolution=Evolution(settings["z_flat"], tuple(settings["k_range"])),
        fixed=None if k is None else Root(settings["k"], settings["k"], settings["k"]),
        cosmology=cosmology,
        survey=math.prod(value or 1.0 for value in survey.values()),
        compare=compare,
        settings=settings,
        workers=workers,
        progress=progress,
    )
    result = study.run(selection)
    for text in result.warnings:
        warnings.warn(text, stacklevel=2)
    return replace(result, notes=(*notes, *selection.notes, *result.notes))


def _bursts(
    z: Any, given: dict[str, Any], band: Band | None
) -> tuple[Bursts, tuple[str, ...], Band | None]:
    require_aligned({"z": z, **given})
    replaced = set(given)
    for group in _ALTERNATIVES:
        if len(both := [name for name in reversed(group) if name in given]) > 1:
            raise InputError(f"Give either {both[0]} or {both[1]}.")
        replaced |= set(group if both else ())
    if not isinstance(z, Catalog | str | PathLike | pd.DataFrame | Table | Mapping):
        return Bursts.checked(given | {"z": z}), (), band
    catalog = z if isinstance(z, Catalog) else read(z, columns=ignored_columns(given), band=band)
    own = {name: column for name, column in catalog.table.items() if name not in replaced}
    notes = [f"The {name} given replaces the table's." for name in given if name in catalog.table]
    bursts = Bursts.checked(own | {"z_draws": catalog.z_draws} | given)
    return bursts, (*catalog.notes, *notes), band or catalog.band


def ignored_columns(given: Mapping[str, Any]) -> dict[str, str]:
    """Return the `columns` of `read` that pass over whatever these arguments replace."""
    ignored = []
    if given.get("beta") is not None or given.get("photon_index") is not None:
        ignored += ["beta", "photon_index", "alpha"]
    if given.get("flux_limit") is not None:
        ignored += ["z_max"]
    if given.get("weights") is not None:
        ignored += ["weight"]
    return dict.fromkeys(ignored, "")


def _optional(value: Any, name: str, low: float, high: float, unit: str = "") -> float | None:
    return None if value is None else number(value, unit, name, (low, high))


def _survey(sky_fraction: Any, duration: Any, completeness: Any) -> dict[str, float | None]:
    stated = [value is not None for value in (sky_fraction, duration, completeness)]
    if any(stated) and not all(stated[:2]):
        raise InputError("An absolute rate needs both the sky fraction and the duration.")
    return {
        "sky_fraction": _optional(sky_fraction, "sky_fraction", 0, 1),
        "duration_yr": None if duration is None else years(duration),
        "completeness": _optional(completeness, "completeness", 0, 1),
    }
