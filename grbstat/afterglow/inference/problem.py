"""Data, model, likelihood and priors, joined into what a sampler needs."""

from __future__ import annotations

import hashlib
import json
import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from grbstat.afterglow.data import Photometry, read
from grbstat.afterglow.data.parsers.positions import read_astrometry
from grbstat.afterglow.inference.binning import Scatter, binned
from grbstat.afterglow.inference.gp.general import GeorgeProcess
from grbstat.afterglow.inference.gp.kernels import (
    KERNELS,
    BandKernel,
    Kernel,
    find_kernel,
    raised_floors,
    suited,
)
from grbstat.afterglow.inference.gp.points import DETECTION_SIGMA, Points, is_faint
from grbstat.afterglow.inference.likelihood import Likelihood
from grbstat.afterglow.inference.mean import Mean
from grbstat.afterglow.inference.motion import Motion, imaged
from grbstat.afterglow.inference.outliers import screened
from grbstat.afterglow.inference.parameters import Parameters
from grbstat.afterglow.inference.ragged import floored
from grbstat.afterglow.models.absorption import needed_hydrogen
from grbstat.afterglow.models.component import Component, Sum, record
from grbstat.afterglow.models.galaxy import HOST_DUST, HostDust, HostLight
from grbstat.afterglow.models.host import Host
from grbstat.afterglow.models.rebuilding import rebuild
from grbstat.arrays import Floats, Mask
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
        A `Jet`, a `Model` of your own, or a sum of components.
    likelihood
        ``"gp"`` (Eqs. 2-5 of Aksulu et al. 2020) or ``"chi2"``, which is the same with A = 0 and
        σ_h = 1, so that the two evidences can be compared.
    priors
        By name, in place of the defaults: a prior, a SciPy distribution, a number that fixes the
        parameter, or the name of another parameter, which ties the two.
    host
        The host galaxy's dust and light. The default is what a named data set comes with, or
        else none. Where a fitted redshift could put a band in the Lyman forest, A_V is fitted.
    astrometry
        Positions and sizes of the jet's image: anything that `read_astrometry` takes. The default
        is what the data come with, and False leaves that out.
    kernel
        The covariance of the GP: ``"common"`` (the default with five optical bands or more),
        ``"regimes"`` (the default with fewer), ``"paper"`` (that of Aksulu et al. 2020),
        ``"frequency"``, or a `Kernel`.
    limits
        False drops limits and negative fluxes and takes the logarithm of all the rest, as Aksulu
        et al. (2020) do. That biases a fit.
    lyman_cut
        At a known redshift, bands blueward of Lyman α are left out, and `models.Hydrogen` dims the
        filters that straddle it. With a fitted one it dims them all, and none is left out. False
        keeps every band, and does not model the absorption.
    screen_outliers
        False keeps the stated errors of a lone row that its neighbours contradict, and of an
        optical band whose rows disagree with one another.
    binning
        False evaluates every point of a dense light curve, instead of means over 0.03 dex in time.

    Attributes
    ----------
    names
        The free parameters, in linear units.
    prior_transform, log_likelihood
        Functions of a vector in the order of `names`.
    data
        The photometry as fitted.
    outliers
        For each of its rows, log10 of a lone outlier's flux over its neighbours', or else 0. Its
        error is widened by as much.
    whole
        The model with hydrogen, and the host's dust and light.
    parameters
        The description of every parameter, with its prior, value or tie.

    Examples
    --------
    >>> import numpy as np
    >>> from grbstat import afterglow
    >>> data, jet = afterglow.simulate(seed=1), afterglow.Jet(z=1.0)
    >>> problem = afterglow.Problem(data, jet, priors={"p": afterglow.Uniform(2, 3)})
    >>> x = problem.prior_transform(np.full(len(problem.names), 0.5))  # each prior's median
    >>> problem.describe([x])["p"].tolist()
    [2.5]
    >>> bool(np.isfinite(problem.log_likelihood(x)))
    True
    """

    def __init__(
        self,
        data: Any,
        model: Component,
        likelihood: str = "gp",
        *,
        priors: Mapping[str, Any] | None = None,
        host: Host | None = None,
        astrometry: Any = None,
        kernel: str | Kernel | BandKernel | None = None,
        limits: bool = True,
        lyman_cut: bool = True,
        screen_outliers: bool = True,
        binning: bool = True,
    ) -> None:
        if not isinstance(model, Component):
            raise InputError(
                "The model must be a Jet, a Model(function, priors) or a sum of components, "
                f"not a {type(model).__name__}."
            )
        if likelihood not in ("gp", "chi2"):
            raise InputError(f"likelihood must be 'gp' or 'chi2', not {likelihood!r}.")
        data = data if isinstance(data, Photometry) else read(data)
        data = _with_astrometry(data, astrometry, model)
        self.likelihood, self._limits, frame = likelihood, limits, model.frame
        self.kernel = find_kernel(kernel) if likelihood == "gp" else None
        z = None if frame.z is None else float(frame.redshifts[-1])
        self.data = _as_fitted(data, z if lyman_cut and not frame.is_fitted else None, limits)
        self._hydrogen = needed_hydrogen(model, self.data.table) if lyman_cut else []
        if self._hydrogen:
            self._note("Absorption by the IGM and the host's hydrogen is in the model.")
        if (
            data.z
            and z is not None
            and not (frame.is_fitted or math.isclose(z, data.z, rel_tol=0.01))
        ):
            note = f"The model is at z = {z:g}, although the data state z = {data.z:g}."
            if note not in data.notes:
                warnings.warn(note, stacklevel=2)
                self._note(note)
        could_mimic_break = frame.is_fitted and self._hydrogen
        self.host = host or self.data.host or Host(A_V="fit" if could_mimic_break else 0.0)
        most = MOST_POINTS_FOR_GEORGE if isinstance(self.kernel, Kernel) else MOST_POINTS
        if len(self.data) > most:
            raise InputError(
                f"This fit takes at most {most:,} points, but got {len(self.data):,}. Bin the data."
            )

        chosen = dict(priors or {})
        self.model = model.suited_to(self.data.table)
        self.whole = Sum([self.model, *self._hydrogen, *self._host_parts(chosen)])
        self.points = Points.of(self.data.table, faint := is_faint(self.data.table) & limits)
        self._screen, self.outliers = screen_outliers, np.zeros(len(self.data))
        if screen_outliers:
            self._widen_errors()
        covariance = suited(kernel, self.points.position)
        self.kernel = self.kernel and covariance
        hyperparameters = covariance.parameters(dict.fromkeys(self.points.regimes))
        if isinstance(self.kernel, BandKernel):
            hyperparameters = raised_floors(hyperparameters, self.whole.variances)
        if not self.kernel:  # one set of priors serves both likelihoods
            chosen = {name: value for name, value in chosen.items() if name not in hyperparameters}
        self.parameters = Parameters.of(self.whole, chosen, hyperparameters if self.kernel else {})
        self.priors, self.fixed = self.parameters.priors, self.parameters.fixed
        self.names = tuple(self.priors)
        self._binning = binning
        table, points, scatter = self._rows_to_evaluate(faint)
        self._mean = Mean.of(self.whole, table.iloc[points.rows])
        others: list[Motion | Scatter] = [scatter] if scatter.count else []
        others += [Motion.of(self.whole, data.astrometry)] if data.astrometry else []
        self._hot = Likelihood(self.parameters, self._mean, points, self.kernel, others)
        self.prior_transform = self._hot.prior_transform
        self.log_likelihood = self._hot.log_likelihood

    @classmethod
    def from_settings(
        cls,
        data: Photometry,
        settings: Mapping[str, Any],
        functions: Sequence[Callable[..., Any]] = (),
        kernel: Kernel | None = None,
    ) -> Problem:
        """Return the problem that gave these `settings`, on its data as fitted.

        Code is never recorded, so a user's `functions` and `kernel` must be given again. Without
        them the problem describes itself, but asks for them when it is evaluated.

        :meta private:
        """
        model = rebuild(settings["model"], functions)
        chosen = {**settings["priors"], **settings["fixed"], **settings["tied"]}
        host = Host(settings["host_law"], flux=dict.fromkeys(settings["host_bands"], 0.0))
        if kernel is None and settings["kernel"] not in (None, *KERNELS):
            kernel = Kernel(_absent_kernel, dict.fromkeys(settings["hyperparameters"], 1.0))
        return cls(
            data,
            model,
            settings["likelihood"],
            priors=chosen,
            host=host,
            kernel=kernel or settings["kernel"],
            limits=settings["limits"],
            lyman_cut=settings.get("hydrogen", False),
            screen_outliers=settings.get("screen_outliers", False),
            binning=settings.get("binning", False),
        )

    def _widen_errors(self) -> None:
        self.points, self.outliers = screened(self.points)
        if count := np.count_nonzero(self.outliers):
            self._note(f"Lone outliers, whose errors were widened: {count}.")
        self.points, floors = floored(self.points)
        if floors:
            listed = ", ".join(f"{band} {2.5 * floor:.2g}" for band, floor in floors.items())
            self._note(f"Bands whose rows disagree were given an error floor [mag]: {listed}.")

    def _rows_to_evaluate(self, faint: Mask) -> tuple[pd.DataFrame, Points, Scatter]:
        table = self.data.table
        if self._binning and isinstance(self.kernel, BandKernel):
            variance = np.abs(self.points.noise[np.argsort(self.points.rows)])
            widened = table["flux_err"].where(faint, math.log(10) * table["flux"] * variance**0.5)
            bins, scatter = binned(table.assign(flux_err=widened), faint)
            if scatter.count > 0.15 * len(table):
                self._note(f"Dense light curves were binned, which left {len(bins):,} rows.")
                return bins, Points.of(bins, faint[bins.index]), scatter
        return table, self.points, Scatter()

    def _note(self, note: str) -> None:
        if note not in self.data.notes:
            self.data = replace(self.data, notes=(*self.data.notes, note))

    def _host_parts(self, chosen: Mapping[str, Any]) -> list[Component]:
        host, parts = self.host, list[Component]()
        is_own = HOST_DUST.name in self.model.parameters
        if not is_own and (host.A_V != 0 or HOST_DUST.name in chosen):
            if self.model.frame.z is None:
                raise InputError("Host dust acts at the rest wavelength, so the Model needs its z.")
            parts.append(HostDust(host.law, host.A_V))
        if host.flux:
            flux = {self.data.find_band(band): value for band, value in host.flux.items()}
            parts.append(HostLight(flux).suited_to(self.data.table))
        return parts

    def __repr__(self) -> str:
        free = ", ".join(self.names)
        return f"<Problem: {len(self.data)} points, {self.likelihood} likelihood, free: {free}>"

    def cube_likelihood(self) -> Likelihood:
        """Return ln L as a function of the unit cube, light enough to send to another process.

        :meta private:
        """
        return self._hot

    def describe(self, x: ArrayLike) -> pd.DataFrame:
        """Return samples as a table, with the fixed and the derived parameters.

        Parameters
        ----------
        x
            The free parameters, of shape (samples, len(names)), in linear units.
        """
        return self.parameters.describe(self.whole, np.asarray(x, dtype=float))

    def log10_flux(self, table: pd.DataFrame, x: ArrayLike, part: str | None = None) -> Floats:
        """Return log10 of the model's flux density [mJy], of shape (samples, points).

        Parameters
        ----------
        table
            The points, as rows like those of ``data.table``.
        x
            The free parameters, of shape (samples, len(names)).
        part
            The label of the one component to give. The default is the whole model.
        """
        mean = Mean.of(self.whole if part is None else self.whole.only(part), table)
        return mean.evaluate(self.parameters, np.atleast_2d(x))

    def process(self) -> GeorgeProcess | None:
        """Return the Gaussian process, whose methods take rows of ``parameters.values``.

        :meta private:
        """
        if self.kernel is None:
            return None
        return GeorgeProcess(self.points, self.kernel, self.parameters.names)

    def settings(self) -> dict[str, Any]:
        """Return everything but the data that defines the posterior, as plain values."""
        return {
            "model": record(self.model),
            "likelihood": self.likelihood,
            "kernel": self.kernel.name if self.kernel else None,
            "hyperparameters": list(self.kernel.priors) if isinstance(self.kernel, Kernel) else [],
            "priors": {name: prior.settings() for name, prior in self.priors.items()},
            "fixed": self.fixed,
            "tied": self.parameters.tied,
            "host_law": self.host.law,
            "host_bands": [self.data.find_band(band) for band in self.host.flux],
            **({"hydrogen": True} if self._hydrogen else {}),
            "limits": self._limits,
            "screen_outliers": self._screen,
            "binning": self._binning,
        }

    def fingerprint(self) -> str:
        """Return a hash that changes with the data, the settings, or what the model computes."""
        digest = hashlib.sha256(json.dumps(self.settings(), sort_keys=True).encode())
        points = self.points
        for array in (points.position, points.level, points.noise, points.is_limit, self._mean.nu):
            digest.update(array.astype(np.float32).tobytes())
        for u in np.random.default_rng(0).uniform(size=(8, len(self.names))):
            digest.update(f"{self._hot(u):.6g}".encode())
        return digest.hexdigest()


def _absent_kernel(**hyperparameters: float) -> Any:
    raise InputError("This fit used a kernel of your own, which was not saved: give it as kernel=.")


def _with_astrometry(data: Photometry, given: Any, model: Component) -> Photometry:
    """Return the data with the astrometry that this model is to be fitted to, and a note of it."""
    is_own = given is None or given is True
    astrometry = data.astrometry if is_own else None if given is False else read_astrometry(given)
    if astrometry is None and data.astrometry is None:
        return data
    if astrometry and imaged(model):
        note = f"Astrometry in the fit. {astrometry.summary().capitalize()}."
    elif astrometry and not is_own:
        raise InputError("Astrometry needs a Jet in the model, since only a jet has an image.")
    else:
        astrometry, note = None, "Astrometry left out: the fit is to the fluxes alone."
    notes = [line for line in data.notes if not line.startswith("Astrometry ") or line == note]
    return replace(data, astrometry=astrometry, notes=(*notes, *[note] * (note not in notes)))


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
