"""Which bursts take part, and with which redshifts."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from grbstat.arrays import Floats, Mask
from grbstat.errors import InputError
from grbstat.population.sample.brightness import (
    k_correction,
    log10_brightness,
    require_k_correction,
)
from grbstat.population.sample.bursts import BRIGHTNESS, Bursts
from grbstat.population.sample.cosmology import Sphere
from grbstat.population.sample.flux_limited import FEWEST_BURSTS, Sample
from grbstat.population.sample.quantities import UNITS, note

_LONG = 2.0  # s
_FEWEST_REDSHIFTS = 3


@dataclass(frozen=True)
class Selection:
    """The sample asked for, and the same bursts with their measured redshifts alone."""

    main: Sample
    measured: Sample
    notes: list[str]


def select(bursts: Bursts, cosmology: Any, settings: dict[str, Any]) -> Selection:
    """Choose the bursts and their redshifts, noting each one that is left out."""
    notes: list[str] = []
    redshifts = settings["redshifts"]
    has_z, has_draws = np.isfinite(bursts.z), np.isfinite(bursts.draws[:, 0])
    if redshifts in ("predicted", "combined") and not has_draws.any():
        raise InputError(f"The {redshifts} sample needs predicted redshifts, and there are none.")
    drawn = has_draws & (~has_z if redshifts == "mixed" else redshifts != "measured")
    if drawn.any() and bursts.quantity not in bursts:
        raise InputError("A luminosity holds for one redshift alone. With predictions, give flux.")

    usable = _long_enough(bursts, settings, notes)
    is_given = np.isfinite([bursts[name] for name in BRIGHTNESS]).any(axis=0)
    correction = k_correction(
        bursts, settings["band"], settings["rest_band"], usable & is_given, notes
    )
    sphere = Sphere(cosmology)
    flux, limit, luminosity = log10_brightness(bursts, correction, sphere)
    for lack, is_known in (
        ("redshift", has_z | np.isfinite(flux) | ~is_given),
        (bursts.quantity.replace("_", " "), np.isfinite(flux)),
        ("flux limit", ~np.isnan(limit)),
    ):
        note(notes, f"Bursts left out for lack of a {lack}", usable & ~is_known)
        usable &= is_known
    require_k_correction(bursts, np.where(usable, flux - limit, 0))

    is_covered = drawn | (has_z & (redshifts != "predicted"))
    weights, counts_as = _weights(bursts, settings, usable & is_covered, drawn)
    if (most := settings["max_relative_error"]) is not None:
        low, middle, high = np.quantile(bursts.draws, [0.1587, 0.5, 0.8413], axis=1)
        vague = usable & drawn & ((high - low) / 2 >= most * middle)
        note(notes, f"Predictions left out for δz/z ≥ {most:g}", vague)
        drawn = drawn & ~vague
    draws = bursts.draws
    if redshifts == "combined":
        # Each burst has its measured z in half of the realisations, so it counts only once.
        turn = np.random.default_rng(0).random(draws.shape) < 0.5
        draws = np.where(turn & has_z[:, None], bursts.z[:, None], draws)
    main = Sample(
        names=bursts.names,
        z=bursts.z,
        z_range=np.c_[np.fmax(bursts["z_above"], 0), np.fmin(bursts["z_below"], np.inf)],
        draws=draws,
        z_out_of_fold=bursts["z_out_of_fold"],
        uvot_band=bursts["uvot_band"],
        is_drawn=drawn,
        log10_L=luminosity,
        log10_flux=flux,
        log10_flux_limit=limit,
        counts_as=counts_as,
        weights=weights,
        correction=correction,
        sphere=sphere,
        is_calibrated=redshifts == "mixed" and settings["predictions"] == "calibrated",
    )[usable]
    measured = main.measured()
    if redshifts == "predicted":
        main = replace(main, z=np.full(len(main.z), np.nan))
    if np.sum(np.isfinite(measured.z) & measured.is_above) < FEWEST_BURSTS and drawn.any():
        main = replace(main, is_calibrated=False)
    _require_enough(main, notes)
    note(notes, "Bursts below the flux limit", ~main.is_above)
    is_unknown = main.is_above & np.isnan(main.z) & ~main.is_drawn
    if weights is None:
        note(notes, "Bursts without a redshift, which set the others' weights", is_unknown)
    else:
        note(notes, "Bursts left out for lack of a redshift", is_unknown)
    return Selection(main, measured, notes)


def _long_enough(bursts: Bursts, settings: dict[str, Any], notes: list[str]) -> Mask:
    note(notes, "Short bursts left out, which a model of long ones cannot predict", bursts.is_short)
    usable, t90 = ~bursts.is_short, bursts["t90"]
    low, high = settings["t90_min"], settings["t90_max"]
    if (low or high) and "t90" not in bursts:
        raise InputError("A cut in T90 needs a column t90 (or t90= in Python).")
    is_mostly_long = np.sum(t90 > _LONG) > np.sum(t90 <= _LONG)
    if low is None and high is None and bursts.quantity != "flux" and is_mostly_long:
        low = _LONG
    if low:
        note(notes, f"Bursts left out for T90 ≤ {low:g} s", usable & (t90 <= low))
    if high:
        note(notes, f"Bursts left out for T90 > {high:g} s", usable & (t90 > high))
    usable &= ~(t90 <= (low or 0)) & ~(t90 > (high or np.inf))
    if low or high:
        note(notes, "Bursts kept without a T90", usable & np.isnan(t90))
    return usable


def _weights(
    bursts: Bursts, settings: dict[str, Any], is_covered: Mask, drawn: Mask
) -> tuple[Floats | None, Floats]:
    """Return `Sample.weights` and `Sample.counts_as`, such that completeness applies once."""
    has_level = settings["completeness"] is not None
    if "weights" not in bursts:
        return None, (is_covered | (not has_level)).astype(float)
    weights = bursts["weights"]
    if (drawn & is_covered).any() and not np.ptp(weights[is_covered]) == 0:
        raise InputError(
            "Weights and predictions would both make up for the missing redshifts. Use "
            "--redshifts measured, or leave the weights out with --column weight= ."
        )
    if blank := np.sum(np.isnan(weights) & is_covered):
        raise InputError(f"Every burst with a redshift needs a weight, and {blank} have none.")
    weights = np.nan_to_num(weights, nan=1.0)
    return weights, np.where(is_covered, 1.0 if has_level else weights, 0.0)


def _require_enough(sample: Sample, notes: list[str]) -> None:
    count, with_z = sample.is_above.sum(), np.sum(sample.is_above & sample.has_firm_z)
    if count < FEWEST_BURSTS or with_z < _FEWEST_REDSHIFTS:
        fluxes = 10**sample.log10_flux
        span = f"Fluxes run from {fluxes.min():.3g} to {fluxes.max():.3g}." if fluxes.size else ""
        found = f"{count}" if count < FEWEST_BURSTS else f"{count}, but {with_z} with a redshift"
        raise InputError(
            f"The analysis needs {FEWEST_BURSTS} bursts on or above the flux limit, in "
            f"{UNITS[sample.correction.quantity]}, and there are {found}. "
            + " ".join([span, *notes]).strip()
        )
