"""Data, model, likelihood and priors, joined into what a sampler needs."""

from __future__ import annotations

import hashlib
import json
import math
import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from grbstat.afterglow.data import Photometry, read
from grbstat.afterglow.inference.gp.general import GeorgeProcess
from grbstat.afterglow.inference.gp.kernels import BandKernel, Kernel, find_kernel
from grbstat.afterglow.inference.gp.points import DETECTION_SIGMA, Points, is_faint
from grbstat.afterglow.inference.likelihood import Likelihood
from grbstat.afterglow.inference.mean import HOST_DUST, Mean
from grbstat.afterglow.inference.parameters import Parameters, host_priors, model_priors
from grbstat.afterglow.models.function import Model
from grbstat.afterglow.models.host import Host
from grbstat.afterglow.models.jet import Jet
from grbstat.afterglow.results.curves import Curves, light_curves
from grbstat.errors import InputError

#: The most points in a fit, and the most when george evaluates the likelihood.
MOST_POINTS, MOST_POINTS_FOR_GEORGE = 50_000, 5_000


class Problem:
    """A posterior to sample, with any sampler.

    Parameters
    ----------
    data
        Photometry, or anything that `read` takes.
    model
        A `Jet`, or a `Model` of your own.
    likelihood
        ``"gp"`` (Eqs. 2-5 of Aksulu et al. 2020) or ``"chi2"``, which is the same with A = 0 and
        σ_h = 1, so that the two evidences can be compared.
    priors
        Priors or fixed values, by name, in place of the defaults (the paper's Table 5).
    host
        The host galaxy's dust and light. The default is what a named data set comes with.
    kernel
        The name of a built-in covariance, or a `Kernel`.
    limits
        False drops limits and negative fluxes and takes the logarithm of all the rest, as the
        paper does. That biases a fit.
    lyman_cut
        False keeps the bands blueward of Lyman α, whose absorption is not modelled.

    Attributes
    ----------
    names
        The free parameters, in linear units.
    prior_transform, log_likelihood
        Functions of a vector in the order of `names`.
    data
        The photometry as fitted.
    """

    def __init__(
        self,
        data: Any,
        model: Jet | Model,
        likelihood: str = "gp",
        *,
        priors: Mapping[str, Any] | None = None,
        host: Host | None = None,
        kernel: str | Kernel | BandKernel | None = None,
        limits: bool = True,
        lyman_cut: bool = True,
    ) -> None:
        if not isinstance(model, Jet | Model):
            given = type(model).__name__
            raise InputError(f"The model must be a Jet or Model(function, priors), not a {given}.")
        if likelihood not in ("gp", "chi2"):
            raise InputError(f"likelihood must be 'gp' or 'chi2', not {likelihood!r}.")
        data = data if isinstance(data, Photometry) else read(data)
        self.model, self.likelihood, self._limits = model, likelihood, limits
        self.kernel = find_kernel(kernel) if likelihood == "gp" else None
        self.data = _as_fitted(data, model.z if lyman_cut else None, limits)
        if data.z and model.z is not None and not math.isclose(model.z, data.z, rel_tol=0.01):
            note = f"The model is at z = {model.z:g}, although the data state z = {data.z:g}."
            if note not in data.notes:
                warnings.warn(note, stacklevel=2)
                self.data = replace(self.data, notes=(*self.data.notes, note))
        self.host = host or self.data.host or Host()
        most = MOST_POINTS_FOR_GEORGE if isinstance(self.kernel, Kernel) else MOST_POINTS
        if len(self.data) > most:
            raise InputError(
                f"This fit takes at most {most:,} points, but got {len(self.data):,}. Bin the data."
            )

        self._points = Points.of(self.data.table, faint_fluxes=limits)
        self._parameters = self._choose_parameters(dict(priors or {}), find_kernel(kernel))
        self.priors, self.fixed = self._parameters.priors, self._parameters.fixed
        self.names = tuple(self.priors)
        self._mean = self._mean_at(self.data.table.iloc[self._points.rows])
        self._hot = Likelihood(self._parameters, self._mean, self._points, self.kernel)
        self.prior_transform = self._hot.prior_transform
        self.log_likelihood = self._hot.log_likelihood

    def _choose_parameters(self, chosen: dict[str, Any], kernel: Kernel | BandKernel) -> Parameters:
        own = model_priors(self.model, chosen)
        others = host_priors(self.host, self.data)
        if HOST_DUST in chosen:
            others.setdefault(HOST_DUST, 0.0)
        if HOST_DUST in others and self.model.z is None:
            raise InputError("Host dust acts at the rest wavelength, so the Model needs its z.")
        hyperpriors = kernel.hyperpriors(dict.fromkeys(self._points.regimes))
        if self.kernel:
            others |= hyperpriors
        else:  # one set of priors serves both likelihoods
            chosen = {name: value for name, value in chosen.items() if name not in hyperpriors}
        if clash := own.keys() & others.keys():
            raise InputError(f"Rename the model's {clash.pop()}: grbstat uses that name.")
        return Parameters.of(self.model, own | others, chosen)

    def _mean_at(self, table: pd.DataFrame) -> Mean:
        return Mean.of(self.model, table, self._parameters.names, self.host.law)

    def __repr__(self) -> str:
        free = ", ".join(self.names)
        return f"<Problem: {len(self.data)} points, {self.likelihood} likelihood, free: {free}>"

    def cube_likelihood(self) -> Likelihood:
        """Return ln L as a function of the unit cube, light enough to send to another process."""
        return self._hot

    def describe(self, x: ArrayLike) -> pd.DataFrame:
        """Return rows of free parameters as a table, with the fixed and the derived ones."""
        return self._parameters.describe(self.model, np.asarray(x, dtype=float))

    def light_curves(self, x: ArrayLike) -> Curves:
        """Return the model's and the process's light curves, for rows of posterior samples."""
        vectors = [self._hot.values(row) for row in np.atleast_2d(x)]
        names = self._parameters.names
        process = GeorgeProcess(self._points, self.kernel, names) if self.kernel else None
        return light_curves(self.data.table, self._points, self._mean_at, process, vectors)

    def settings(self) -> dict[str, Any]:
        """Return everything but the data that defines the posterior, as plain values."""
        return {
            "model": self.model.settings(),
            "likelihood": self.likelihood,
            "kernel": self.kernel.name if self.kernel else None,
            "priors": {name: prior.settings() for name, prior in self.priors.items()},
            "fixed": self.fixed,
            "host_law": self.host.law,
            "limits": self._limits,
        }

    def fingerprint(self) -> str:
        """Return a hash that changes with the data, the settings, or what the model computes."""
        digest = hashlib.sha256(json.dumps(self.settings(), sort_keys=True).encode())
        points = self._points
        for array in (points.position, points.level, points.noise, points.is_limit, self._mean.nu):
            digest.update(array.astype(np.float32).tobytes())
        for u in np.random.default_rng(0).uniform(size=(8, len(self.names))):
            digest.update(f"{self._hot(u):.6g}".encode())
        return digest.hexdigest()


def _as_fitted(data: Photometry, z: float | None, limits: bool) -> Photometry:
    """Apply the fit's own cuts, and note how the faint rows are treated."""
    data.require_fittable()
    if z is not None:
        data = data.without_lyman_forest(z)
    table = data.table
    if limits:
        kept = np.ones(len(table), dtype=bool)
        count = int((is_faint(table) & ~table["is_limit"]).sum())
        note = f"Rows below {DETECTION_SIGMA:g}σ, which enter as forced fluxes: {count}."
    else:
        kept = (~table["is_limit"] & (table["flux"] > 0)).to_numpy()
        count = int((~kept).sum())
        note = f"Limits and fluxes that are not positive, left out on request: {count}."
    if not count or note in data.notes:
        return data
    return data.keeping(kept, [*data.notes, note])
