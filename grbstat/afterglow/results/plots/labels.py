"""How parameters are written in figures and LaTeX tables, and which are shown as logarithms."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from grbstat.arrays import Floats

if TYPE_CHECKING:
    from grbstat.afterglow.results.fit import Fit

#: Each name's symbol and unit.
_KNOWN = {
    "theta_0": (r"\theta_0", "rad"),
    "E_iso": (r"E_\mathrm{iso}", "erg"),
    "n_0": ("n_0", "cm⁻³"),
    "theta_obs": (r"\theta_\mathrm{obs}", "rad"),
    "theta_obs_ratio": (r"\theta_\mathrm{obs}/\theta_0", ""),
    "p": ("p", ""),
    "eps_B": (r"\epsilon_B", ""),
    "eps_e_bar": (r"\bar{\epsilon}_e", ""),
    "xi_N": (r"\xi_N", ""),
    "E_K": ("E_K", "erg"),
    "A_star": ("A_*", ""),
    "host_A_V": (r"A_V", "mag"),
    "gp_amplitude": ("A", "dex²"),
    "gp_shared_amplitude": ("S", "dex²"),
    "gp_length": (r"\ell", "dex"),
    "gp_length_nu": (r"\ell_\nu", "dex"),
    "error_scale": (r"\sigma_h", ""),
}
_BY_REGIME = re.compile(r"(gp_amplitude|gp_length)_(radio|optical|xray)")
_SHORT = {"radio": "rad", "optical": "opt", "xray": "X"}
_HOST_FLUX = "host_flux_"
_NUISANCE = ("gp_", "error_scale", _HOST_FLUX)


def _look_up(name: str) -> tuple[str | None, str]:
    if match := _BY_REGIME.fullmatch(name):
        symbol, unit = _KNOWN[match[1]]
        return rf"{{{symbol}}}_\mathrm{{{_SHORT[match[2]]}}}", unit
    return _KNOWN.get(name, (None, "mJy" if name.startswith(_HOST_FLUX) else ""))


def unit_of(name: str) -> str:
    """Return a parameter's unit, as plain text."""
    return _look_up(name)[1]


def symbol_of(name: str) -> str | None:
    """Return a parameter's symbol as TeX mathematics, or None for a name that the user chose."""
    return _look_up(name)[0]


def words_of(name: str) -> str:
    """Return the plain text that stands for a parameter without a symbol."""
    return name.replace(_HOST_FLUX, "host ", 1) if name.startswith(_HOST_FLUX) else name


def of_interest(names: Iterable[str]) -> list[str]:
    """Return these parameters without the process's and the host fluxes, unless that is all."""
    names = list(names)
    return [name for name in names if not name.startswith(_NUISANCE)] or names


def is_logarithmic(fit: Fit, name: str) -> bool:
    """Say whether a parameter is best shown as log10: energies, and those with such a prior."""
    prior = fit.priors.get(name)
    wanted = name in ("E_iso", "E_K", "A_star") or (prior is not None and prior.is_log)
    return wanted and bool((fit.samples[name] > 0).all())


def scaled(values: ArrayLike, logarithmic: bool) -> Floats:
    """Return values as they are shown."""
    values = np.asarray(values, dtype=float)
    return np.log10(values) if logarithmic else values


def axis_label(name: str, logarithmic: bool, *, unit: bool = False) -> str:
    """Return a parameter's label for matplotlib."""
    from grbstat.figures import plain

    symbol = symbol_of(name)
    label = f"${symbol}$" if symbol else plain(words_of(name))
    if unit and unit_of(name):
        label += f" [{unit_of(name)}]"
    return rf"$\log_{{10}}$ {label}" if logarithmic else label
