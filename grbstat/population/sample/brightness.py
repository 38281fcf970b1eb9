"""Each burst's flux, limit and luminosity, from whichever of them the catalogue gives."""

from __future__ import annotations

import numpy as np

from grbstat.arrays import Floats, Mask
from grbstat.errors import InputError
from grbstat.population.sample.bursts import Bursts
from grbstat.population.sample.cosmology import Sphere
from grbstat.population.sample.flux_limited import ROUNDING
from grbstat.population.sample.quantities import Band, note
from grbstat.population.sample.spectra import BOLOMETRIC, KCorrection, Spectra

_AGREEMENT = 0.3  # dex, between a typical burst's luminosity and its flux


def k_correction(
    bursts: Bursts, band: Band | None, rest_band: Band | None, usable: Mask, notes: list[str]
) -> KCorrection:
    """Return the bursts' spectra and bands, with the gaps filled from the `usable` bursts."""
    beta, is_photons = bursts["beta"], bursts.quantity == "photon_flux"
    # Where α ≤ −2 the spectrum has no peak, whatever the table says.
    e_peak = np.where(beta >= 1, np.nan, bursts["e_peak"])
    is_curved = np.isfinite(e_peak[usable])
    own = np.unique(np.c_[bursts["band_min"], bursts["band_max"]][usable], axis=0)
    own = own[np.isfinite(own[:, 0])]
    if band is None and len(own) > 1:
        raise InputError("The bursts' bands differ. Give the flux limit's with --band (band=).")
    if band is None and len(own):
        band = float(own[0, 0]), float(own[0, 1])
    needs_spectra = is_photons or is_curved.any() or rest_band or np.any(own != (band or 0))
    if needs_spectra and band is None:
        raise InputError(
            f"Give the band of the {bursts.quantity}, as in --band 15 150 (band= in Python)."
        )
    if np.isnan(beta[usable]).all():
        if needs_spectra:
            raise InputError(
                f"Converting the {bursts.quantity} needs a spectrum: give a column photon_index, "
                "or one for all with --photon-index (photon_index= in Python)."
            )
        notes.append("There is no K-correction, because no spectral index was given.")
        beta = np.ones(len(usable))
    median, is_blank = np.nanmedian(beta[usable] if usable.any() else beta), np.isnan(beta)
    note(notes, f"Bursts given the median spectral index, {median:.2f}", usable & is_blank)
    e_peak[is_blank & (median >= 1)] = np.nan
    spectra = Spectra(np.nan_to_num(beta, nan=median), e_peak, bursts["band_beta"])
    if band is None or not needs_spectra:
        return KCorrection(spectra, bursts.quantity, band, None)
    rest_band = rest_band or (BOLOMETRIC if is_curved.mean() > 0.5 else band)
    notes.append(
        f"The {bursts.quantity} is for {band[0]:g}-{band[1]:g} keV, and is converted to "
        f"{rest_band[0]:g}-{rest_band[1]:g} keV in the burst's frame."
    )
    note(notes, "Bursts without a peak energy, taken as power laws", ~is_curved & is_curved.any())
    return KCorrection(spectra, bursts.quantity, band, rest_band)


def log10_brightness(
    bursts: Bursts, correction: KCorrection, sphere: Sphere
) -> tuple[Floats, Floats, Floats]:
    """Return each burst's flux, limit and luminosity, as log10; NaN where they cannot be known."""

    def log10_ratio(z: Floats) -> Floats:
        return sphere.log10_area(z) + correction.log10(z)

    ratio, flux = log10_ratio(bursts.z), _log10_flux(bursts, correction)
    name = _intrinsic(bursts)
    given = np.log10(bursts[name])
    gap = abs(given - ratio - flux)
    if np.isfinite(gap).any() and np.nanmedian(gap) > _AGREEMENT:
        raise InputError(
            f"The {name} and the {bursts.quantity} disagree by a factor of "
            f"{10 ** np.nanmedian(gap):.2g}, perhaps a K-correction. Choose one, as with "
            f"--quantity {bursts.quantity} (quantity= in Python), or give --beta."
        )
    flux = np.where(np.isnan(given - ratio), flux, given - ratio)
    luminosity = np.where(np.isnan(given + ratio), flux + ratio, given)
    with np.errstate(divide="ignore"):
        if "flux_limit" in bursts:
            return flux, np.log10(bursts["flux_limit"]), luminosity
    if "z_max" in bursts:  # the flux that the burst would have had there
        return flux, flux + ratio - log10_ratio(bursts["z_max"]), luminosity
    return flux, np.full(len(flux), -np.inf), luminosity


def _intrinsic(bursts: Bursts) -> str:
    return "e_iso" if bursts.quantity == "fluence" else "luminosity"


def _log10_flux(bursts: Bursts, correction: KCorrection) -> Floats:
    """Return the observed quantity in the limit's band. An energy flux fills in for photons."""
    flux, is_photons = np.log10(bursts[bursts.quantity]), bursts.quantity == "photon_flux"
    if correction.band is None or correction.rest_band is None:
        return flux
    low = np.nan_to_num(bursts["band_min"], nan=correction.band[0])
    high = np.nan_to_num(bursts["band_max"], nan=correction.band[1])
    in_band = correction.spectra.log10_flux
    wanted = in_band(*correction.band, photons=is_photons)
    flux = flux + (wanted - in_band(low, high, photons=is_photons))
    if is_photons:
        spare = np.log10(bursts["flux"]) + wanted - in_band(low, high, photons=False)
        flux = np.where(np.isnan(flux), spare, flux)
    return flux


def require_k_correction(bursts: Bursts, margin: Floats) -> None:
    """Refuse to drop luminosities that may be below the limit only for lack of their β."""
    is_below = (margin < -ROUNDING) & np.isfinite(bursts[_intrinsic(bursts)] * bursts.z)
    is_below &= ~(bursts[bursts.quantity] < bursts["flux_limit"])
    if np.isfinite(bursts["beta"]).any() or "flux_limit" not in bursts or is_below.sum() < 3:
        return
    # With this β or less, a burst is above the limit.
    beta = np.quantile(1 + margin[is_below] / np.log10(1 + bursts.z[is_below]), 0.03)
    if -1.1 < beta < 0.9:
        raise InputError(
            f"{is_below.sum()} bursts are below the flux limit if each {_intrinsic(bursts)} has no "
            f"K-correction, but few are if it has one with beta = {beta:.1f}. Give the index that "
            "was used, with --beta (beta= in Python) or a column; --beta 1 is no correction."
        )
