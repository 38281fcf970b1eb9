"""Any Python function as the mean of the process."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from grbstat.arrays import Floats
from grbstat.errors import InputError, RunError


@dataclass(frozen=True)
class Model:
    """A light-curve model of your own, to fit in place of a `Jet`.

    Parameters
    ----------
    function
        ``function(t, nu, **parameters)`` returns the flux density in mJy, or as an astropy
        quantity, for equally long arrays of time in s and frequency in Hz. Both are in the
        observer's frame, and t is sorted. It may return zero for impossible parameters.
    priors
        A prior or a fixed value for each parameter.
    z
        The redshift, if known. Host dust and the cut at Lyman α need it.

    Examples
    --------
    >>> def power_law(t, nu, norm, alpha, beta):
    ...     return norm * (t / 1e5) ** -alpha * (nu / 5e14) ** -beta
    >>> model = Model(
    ...     power_law, {"norm": LogUniform(1e-4, 1), "alpha": Uniform(0, 3), "beta": 0.7}
    ... )
    """

    function: Callable[..., ArrayLike]
    priors: Mapping[str, Any]
    z: float | None = None

    def __post_init__(self) -> None:
        if not callable(self.function) or not isinstance(self.priors, Mapping):
            raise InputError(
                "Model takes a function of (t, nu, **parameters) and a dict of priors."
            )
        if self.z is not None and not 0 <= self.z < math.inf:
            raise InputError(f"z must be zero or positive, not {self.z!r}.")

    @property
    def parameters(self) -> tuple[str, ...]:
        """The names of the function's parameters."""
        return tuple(self.priors)

    @property
    def limits(self) -> dict[str, tuple[float, float]]:
        """Where each parameter is valid: anywhere, as far as grbstat knows."""
        return dict.fromkeys(self.priors, (-math.inf, math.inf))

    def settings(self) -> dict[str, Any]:
        """Return a plain description, for the record of a fit."""
        return {"function": getattr(self.function, "__name__", "unnamed"), "z": self.z}

    def at(self, t: Floats, nu: Floats) -> Callable[[Floats], Floats]:
        """Return the function of a parameter vector that gives log10 flux at these points."""
        order = np.argsort(t, kind="stable")
        t, nu, restore = t[order], nu[order], np.argsort(order)

        def log10_flux(values: Floats) -> Floats:
            parameters = dict(zip(self.priors, values.tolist(), strict=False))
            try:
                flux: Any = self.function(t.copy(), nu.copy(), **parameters)
                flux = np.asarray(flux.to_value("mJy") if hasattr(flux, "unit") else flux, float)
                flux = np.broadcast_to(flux, t.shape)
            except Exception as error:
                cause = f"{type(error).__name__}: {error}"
                raise RunError(f"The model raised {cause}, at {parameters}.") from error
            if not ((flux >= 0) & (flux < math.inf)).all():
                raise RunError(f"The model gave a NaN, infinite or negative flux at {parameters}.")
            return np.log10(np.maximum(flux, 1e-300))[restore]

        return log10_flux
