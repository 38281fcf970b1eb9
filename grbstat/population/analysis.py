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
from grbstat.population.sample.catalog import Catalog, read
from grbstat.population.sample.cosmology import as_cosmology
from grbstat.population.sample.quantities import (
    LUMINOSITY,
    as_array,
    as_count,
    as_number,
    require_aligned,
    years,
)
from grbstat.population.sample.selection import Bursts, select
from grbstat.population.study import Study

EVOLUTIONS = ("power", "flattening")
MAX_BOOTSTRAPS = 10_000


def efron_petrosian(
    z: Any,
    *,
    luminosity: Any = None,
    flux: Any = None,
    flux_limit: Any = None,
    beta: Any = None,
    cosmology: Any = None,
    z_draws: Any = None,
    redshifts: str = "mixed",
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
    luminosity, flux
        One of the two, in erg/s or erg/cm²/s.
    flux_limit
        In erg/cm²/s: one for all bursts, or one each. Fainter bursts are left out, and those on
        it are kept. Zero means no truncation.
    beta
        F_ν ∝ ν^−β, for all bursts or for each. The limit gets the K-correction (1+z)^(β−1), and
        so does `flux`; a `luminosity` is taken to have it already. β = 1 is no correction.
    cosmology
        An astropy cosmology or its name. The default is flat, with H0 = 70 and Ωm = 0.3.
    z_draws
        Predicted redshifts, of shape (bursts, draws), with NaN rows for bursts that have none.
    redshifts
        ``"mixed"`` uses predictions where z is unknown, ``"measured"`` never and ``"predicted"``
        always. ``"combined"`` is the Monte Carlo of Dainotti et al. (2024): a burst with both
        takes each in half of the realisations.
    max_relative_error
        Leave out predictions whose δz/z is this or more, δz being half of the 68% interval. The
        paper uses 1. The cut depends on redshift, so by default there is none.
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
    compare
        More rates to compare with, by name: tables with columns z and rate, or functions of z.
    bootstraps, seed, workers, progress
        The number of replicates behind the 68% errors, and how they run. The result does not
        depend on `workers`: a number of processes, or a Dask address or client.
    """
    given = {"luminosity": luminosity, "flux": flux, "flux_limit": flux_limit, "beta": beta}
    bursts, notes = _bursts(z, given | {"z_draws": z_draws})
    if evolution not in EVOLUTIONS:
        raise InputError(f"evolution must be {' or '.join(EVOLUTIONS)}, not {evolution!r}.")
    ends = as_array(k_range, "k_range")
    if ends.shape != (2,) or not -50 <= ends[0] < ends[1] <= 50:
        raise InputError(f"k_range must be two rising numbers within ±50, not {k_range}.")
    survey = _survey(sky_fraction, duration, completeness)
    settings: dict[str, Any] = {
        "redshifts": redshifts,
        "max_relative_error": _optional(max_relative_error, "max_relative_error", 0, 1e6),
        "evolution": evolution,
        "z_flat": as_number(z_flat, "z_flat", 0, 30) if evolution == "flattening" else None,
        "k": _optional(k, "k", -50, 50),
        "k_range": ends.tolist(),
        "luminosity_min": _optional(luminosity_min, "luminosity_min", 1e10, 1e70, LUMINOSITY),
        **survey,
        "bootstraps": as_count(bootstraps, "bootstraps", 0, MAX_BOOTSTRAPS),
        "seed": as_count(seed, "seed", 0, 2**63),
    }
    cosmology = as_cosmology(cosmology)
    selection = select(bursts, cosmology, redshifts, settings["max_relative_error"])
    settings["cosmology"] = str(cosmology)
    if selection.predicted is None:
        settings["redshifts"] = "measured"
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


def _bursts(z: Any, given: dict[str, Any]) -> tuple[Bursts, tuple[str, ...]]:
    require_aligned({"z": z, **given})
    if not isinstance(z, Catalog | str | PathLike | pd.DataFrame | Table | Mapping):
        return Bursts.checked(z, None, given), ()
    ignored = {} if given["beta"] is None else {"beta": ""}
    catalog = z if isinstance(z, Catalog) else read(z, columns=ignored)
    table = catalog.table
    own = {name: table.get(name) for name in given} | {"z_draws": catalog.z_draws}
    if given["flux"] is not None or given["luminosity"] is not None:
        own |= {"flux": None, "luminosity": None}
    stated = {name: value for name, value in given.items() if value is not None}
    replaced = [f"The {name} given replaces the table's." for name in stated if name in table]
    return Bursts.checked(table["z"], table["grb"], own | stated), (*catalog.notes, *replaced)


def _optional(value: Any, name: str, low: float, high: float, unit: str = "") -> float | None:
    return None if value is None else as_number(value, name, low, high, unit)


def _survey(sky_fraction: Any, duration: Any, completeness: Any) -> dict[str, float | None]:
    stated = [value is not None for value in (sky_fraction, duration, completeness)]
    if any(stated) and not all(stated[:2]):
        raise InputError("An absolute rate needs both the sky fraction and the duration.")
    return {
        "sky_fraction": _optional(sky_fraction, "sky_fraction", 0, 1),
        "duration_yr": None if duration is None else years(duration),
        "completeness": _optional(completeness, "completeness", 0, 1),
    }
