"""From a caller's arrays to checked samples: which bursts take part, and with which redshifts."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from grbstat.arrays import Floats, Mask
from grbstat.errors import InputError
from grbstat.population.sample import quantities
from grbstat.population.sample.cosmology import log10_area
from grbstat.population.sample.flux_limited import FEWEST_BURSTS, Sample
from grbstat.population.sample.quantities import FLUX, LUMINOSITY, as_array, per_burst, refuse

REDSHIFTS = ("mixed", "measured", "predicted", "combined")


@dataclass(frozen=True)
class Bursts:
    """Everything given about each burst, in cgs. Of `flux` and `luminosity`, one is None."""

    names: NDArray[Any]
    z: Floats
    draws: Floats  # (bursts, draws); NaN for a burst without a prediction
    flux: Floats | None
    luminosity: Floats | None
    flux_limit: Floats
    beta: Floats | None

    @classmethod
    def checked(cls, z: Any, names: Any, given: dict[str, Any]) -> Bursts:
        """Check `z`, and the arguments of `efron_petrosian` that describe bursts."""
        z = as_array(z, "z")
        if z.ndim != 1:
            raise InputError(f"z must hold one redshift a burst, but has shape {z.shape}.")
        draws = given["z_draws"]
        draws = np.full((len(z), 1), np.nan) if draws is None else as_array(draws, "z_draws")
        draws = draws[:, None] if draws.ndim == 1 else draws
        if draws.ndim != 2 or len(draws) != len(z) or not draws.shape[1]:
            raise InputError(f"z_draws must have shape ({len(z)}, draws), not {draws.shape}.")
        quantities.check_size(*draws.shape)
        quantities.check_redshifts(z, "z")
        quantities.check_redshifts(draws, "z_draws")
        blank = np.isnan(draws)
        expected = "given in all of a burst's draws or in none"
        refuse(blank & ~blank.all(axis=1, keepdims=True), draws, "z_draws", expected)
        if (given["flux"] is None) == (given["luminosity"] is None):
            raise InputError("Give either flux or luminosity.")
        if given["flux_limit"] is None:
            raise InputError("Give the flux limit (--flux-limit, or flux_limit= in Python).")

        def column(name: str, unit: str) -> Any:
            if given[name] is None:
                return None
            values = per_burst(given[name], name, len(z), unit)
            if name == "beta":
                refuse(abs(values) > 10, values, name, "between -10 and 10")
            else:
                low = values < 0 if name == "flux_limit" else values <= 0
                refuse(low | np.isinf(values), values, name, "positive, and not a logarithm")
            return values

        return cls(
            np.array([""] * len(z) if names is None else names, dtype=object),
            z,
            draws,
            column("flux", FLUX),
            column("luminosity", LUMINOSITY),
            column("flux_limit", FLUX),
            column("beta", ""),
        )


@dataclass(frozen=True)
class Part:
    """One sample to analyse, its bursts as a table, and its share of those that have a redshift."""

    sample: Sample
    table: pd.DataFrame
    share: float


@dataclass(frozen=True)
class Selection:
    """The sample asked for and, if it uses predictions, its measured and predicted bursts."""

    main: Part
    measured: Part | None
    predicted: Sample | None
    notes: list[str]


def select(
    bursts: Bursts, cosmology: Any, redshifts: str, max_relative_error: float | None
) -> Selection:
    """Choose the bursts and their redshifts, noting each one that is left out."""
    if redshifts not in REDSHIFTS:
        raise InputError(f"redshifts must be one of {', '.join(REDSHIFTS)}, not {redshifts!r}.")
    notes: list[str] = []
    has_z, has_draws = np.isfinite(bursts.z), np.isfinite(bursts.draws[:, 0])
    if redshifts in ("predicted", "combined") and not has_draws.any():
        raise InputError(f"The {redshifts} sample needs predicted redshifts, and there are none.")
    drawn = has_draws & (~has_z if redshifts == "mixed" else redshifts != "measured")
    brightness = bursts.luminosity if bursts.flux is None else bursts.flux
    assert brightness is not None
    if bursts.flux is None and drawn.any():
        raise InputError("A luminosity holds for one redshift alone. With predictions, give flux.")

    usable = np.ones(len(has_z), dtype=bool)
    for reason, present in (
        ("redshift", drawn | (has_z & (redshifts != "predicted"))),
        ("luminosity" if bursts.flux is None else "flux", np.isfinite(brightness)),
        ("flux limit", np.isfinite(bursts.flux_limit)),
    ):
        _note(notes, f"Bursts left out for lack of a {reason}", usable & ~present)
        usable &= present
    beta = _spectral_indices(bursts.beta, usable, notes)

    def sample(rows: Mask, z: Floats) -> Sample:
        z = np.ascontiguousarray(z[rows].T)
        area, given = log10_area(z, beta[rows], cosmology), np.log10(brightness[rows])
        with np.errstate(divide="ignore"):
            limit = np.log10(bursts.flux_limit[rows])
        if bursts.flux is None:
            return Sample(z, given[None], given - area[0], limit)
        return Sample(z, given + area, given, limit)

    z = bursts.z[:, None]
    if (drawn & usable).any():
        z = np.where(drawn[:, None], bursts.draws, z)
        if redshifts == "combined":
            # Each burst has its measured z in half of the realisations, so it counts only once.
            turn = np.random.default_rng(0).random(z.shape) < 0.5
            z = np.where(turn & has_z[:, None], bursts.z[:, None], z)
    everyone = sample(usable, z)
    total = int(everyone.is_above().sum())
    _require_enough(everyone, notes)
    _note(notes, "Bursts below the flux limit", ~everyone.is_above())
    if max_relative_error is not None:
        low, middle, high = np.quantile(bursts.draws, [0.1587, 0.5, 0.8413], axis=1)
        vague = usable & drawn & ((high - low) / 2 >= max_relative_error * middle)
        _note(notes, f"Predictions left out for δz/z ≥ {max_relative_error:g}", vague)
        usable &= ~vague
        everyone = sample(usable, z)
        _require_enough(everyone, notes)

    def part(rows: Mask, chosen: Sample, predicted: Mask) -> Part:
        table = _table(chosen, bursts.names[rows], beta[rows], predicted[rows])
        return Part(chosen, table, chosen.is_above().sum() / total)

    main = part(usable, everyone, drawn)
    if not (drawn & usable).any():
        return Selection(main, None, None, notes)
    measured = part(usable & has_z, sample(usable & has_z, bursts.z[:, None]), drawn & False)
    is_enough = measured.sample.is_above().sum() >= FEWEST_BURSTS
    return Selection(
        main, measured if is_enough else None, sample(usable & drawn, bursts.draws), notes
    )


def _note(notes: list[str], what: str, which: Mask) -> None:
    if which.any():
        notes.append(f"{what}: {which.sum()}.")


def _spectral_indices(beta: Floats | None, usable: Mask, notes: list[str]) -> Floats:
    if beta is None or np.isnan(beta[usable]).all():
        notes.append("There is no K-correction, because no spectral index was given.")
        return np.ones(len(usable))
    median = np.nanmedian(beta[usable])
    _note(notes, f"Bursts given the median spectral index, {median:.2f}", usable & np.isnan(beta))
    return np.nan_to_num(beta, nan=median)


def _require_enough(sample: Sample, notes: list[str]) -> None:
    count = sample.is_above().sum()
    if count < FEWEST_BURSTS:
        fluxes = 10**sample.log10_flux
        span = f"Fluxes run from {fluxes.min():.3g} to {fluxes.max():.3g}." if fluxes.size else ""
        raise InputError(
            f"The analysis needs {FEWEST_BURSTS} bursts on or above the flux limit, in erg/cm2/s, "
            f"and there are {count}. {' '.join([span, *notes]).strip()}"
        )


def _table(sample: Sample, names: NDArray[Any], beta: Floats, predicted: Any) -> pd.DataFrame:
    log10_L = np.median(sample.log10_L, axis=0)
    return pd.DataFrame(
        {
            "grb": pd.Series(names, dtype=str),
            "z": np.median(sample.z, axis=0),
            "is_predicted": predicted,
            "flux": 10**sample.log10_flux,
            "flux_limit": 10**sample.log10_flux_limit,
            "beta": beta,
            "luminosity": 10**log10_L,
            "luminosity_limit": 10 ** (log10_L - sample.margin),
            "is_above_limit": sample.is_above(),
        }
    )
