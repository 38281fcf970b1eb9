"""The covariances on offer, their hyperparameters, and each one's form in george."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from typing import Any

import numpy as np

from grbstat.afterglow.compiled.lanes import WIDTH
from grbstat.afterglow.models.parameter import Parameter, by_name
from grbstat.afterglow.models.priors import LogUniform, Lomax
from grbstat.arrays import Floats
from grbstat.errors import InputError

AMPLITUDE = Parameter(
    "gp_amplitude",
    "dex2",
    (0.0, math.inf),
    LogUniform(1e-6, 10.0),
    "A",
    is_nuisance=True,
    natural_edges=("lower",),
)
ERROR_SCALE = Parameter(
    "error_scale", "", (1e-6, 1e6), LogUniform(0.1, 10.0), r"\sigma_h", is_nuisance=True
)
LENGTH = replace(
    ERROR_SCALE,
    name="gp_length",
    unit="dex",
    prior=LogUniform(1e-3, 3.0),
    symbol=r"\ell",
    natural_edges=("lower", "upper"),
)
_KNOWN = by_name(AMPLITUDE, LENGTH, replace(LENGTH, name="gp_length_nu", symbol=r"\ell_\nu"))
_SHORT = {"radio": "rad", "optical": "opt", "xray": "X"}

# A fit can trade a model's smooth errors for wrong parameters, and then its residuals show no
# trace of them. So A and S may not fall below the size of the jet model's own errors against
# BOXFIT, which are largest in the radio, where self-absorption matters.
_LEAST_AMPLITUDE = {"radio": 0.03, "optical": 1e-3, "xray": 1e-3}
# S, in dex². Any more, and the shared term could stand in for the jet's whole light curve. A fit
# that presses on that edge needs a better model, as its verdict says, and not a wider prior.
SHARED_AMPLITUDE = replace(
    AMPLITUDE,
    name="gp_shared_amplitude",
    prior=LogUniform(0.004, 0.05),
    symbol="S",
    natural_edges=("lower", "upper"),
)

# Real optical bands wiggle together. If a wiggle counted once for each of a dozen bands, a fit
# would sooner miss all the X-rays, or hand the decay to the shared term. So with many bands they
# have a term C in common, C and S end at 0.1 dex, and a large A is improbable for the X-rays.
COMMON_AMPLITUDE = replace(
    SHARED_AMPLITUDE, name="gp_common_amplitude", prior=LogUniform(1e-4, 0.01), symbol="C"
)
_XRAYS_AMONG_MANY = Lomax(_LEAST_AMPLITUDE["xray"], AMPLITUDE.prior.high, 0.06, 5.0)
#: By default, the fewest optical bands that count as many.
FEWEST_FOR_COMMON = 5

REGIMES = tuple(_LEAST_AMPLITUDE)
_OPTICAL = REGIMES.index("optical")
_N_SHARED, _N_COMMON = WIDTH - 1, 2 * WIDTH  # bumps


@dataclass(frozen=True)
class Kernel:
    """A covariance of your own for the residuals in log10 flux, evaluated by george.

    Parameters
    ----------
    build
        Takes the hyperparameters by name, and returns a george kernel with ``ndim=2``, over
        log10 of time in s and log10 of frequency in Hz.
    priors
        A prior or a fixed value for each hyperparameter. ``error_scale`` (σ_h) is added.
    name
        Its name in results.

    Examples
    --------
    >>> from george import kernels
    >>> from grbstat import afterglow
    >>> def matern(amplitude, length):  # in dex² and dex, along time alone
    ...     return amplitude * kernels.Matern32Kernel(length**2, ndim=2, axes=0)
    >>> priors = {"amplitude": afterglow.LogUniform(1e-4, 1), "length": 0.5}
    >>> kernel = afterglow.Kernel(matern, priors)
    >>> problem = afterglow.Problem(afterglow.simulate(), afterglow.Jet(z=1.0), kernel=kernel)
    >>> problem.names[-2:]
    ('amplitude', 'error_scale')
    """

    build: Callable[..., Any]
    priors: Mapping[str, Any]
    name: str = "custom"

    def parameters(self, regimes: Iterable[str]) -> dict[str, Parameter]:
        """Return the hyperparameters, for data in these regimes.

        :meta private:
        """
        own = (
            replace(_KNOWN.get(name) or Parameter(name, is_nuisance=True), prior=prior)
            for name, prior in self.priors.items()
        )
        return by_name(*own, ERROR_SCALE)

    def coordinates(self, position: Floats, span: tuple[float, float]) -> Floats:
        """Return george's inputs, from rows of log10 t, log10 ν, band number and regime number.

        :meta private:
        """
        return position[:, :2]

    def george(self, values: Mapping[str, float]) -> Any:
        """Return the george kernel.

        :meta private:
        """
        return self.build(**{name: values[name] for name in self.priors})


@dataclass(frozen=True)
class BandKernel:
    """Eq. 4 within each band, which the compiled likelihood serves.

    `by_regime` gives radio, optical and X-rays their own A and ℓ, and adds a slow term that all
    bands share. Without it, this is the kernel of Aksulu et al. (2020). `common_span` is the range
    of log10 t over which the optical bands also have a quicker term in common.
    """

    name: str
    by_regime: bool
    common_span: tuple[float, float] | None = None

    def names(self, regime: str) -> tuple[str, ...]:
        """Return the names of a regime's A, ℓ, σ_h and, if it has them, S and C."""
        if not self.by_regime:
            return "gp_amplitude", "gp_length", "error_scale"
        own = f"gp_amplitude_{regime}", f"gp_length_{regime}", "error_scale", SHARED_AMPLITUDE.name
        return (*own, COMMON_AMPLITUDE.name) if self.common_span and regime == "optical" else own

    def parameters(self, regimes: Iterable[str]) -> dict[str, Parameter]:
        """Return the hyperparameters, for data in these regimes."""
        if not self.by_regime:
            return by_name(AMPLITUDE, LENGTH, ERROR_SCALE)
        own = []
        for regime in regimes:
            amplitude, length, *_ = self.names(regime)
            mark = rf"_\mathrm{{{_SHORT[regime]}}}"
            prior = LogUniform(_LEAST_AMPLITUDE[regime], AMPLITUDE.prior.high)
            prior = _XRAYS_AMONG_MANY if self.common_span and regime == "xray" else prior
            own.append(replace(AMPLITUDE, name=amplitude, prior=prior, symbol=f"A{mark}"))
            own.append(replace(LENGTH, name=length, symbol=rf"\ell{mark}"))
        if not self.common_span:
            return by_name(*own, SHARED_AMPLITUDE, ERROR_SCALE)
        prior = replace(SHARED_AMPLITUDE.prior, high=COMMON_AMPLITUDE.prior.high)
        return by_name(*own, COMMON_AMPLITUDE, replace(SHARED_AMPLITUDE, prior=prior), ERROR_SCALE)

    def features(self, position: Floats, span: tuple[float, float]) -> Floats:
        """Return the bumps in log time that bands share: the optical's, and then all bands'."""
        if not self.by_regime:
            return np.empty((len(position), 0))
        shared = _bumps(position[:, 0], span, _N_SHARED)
        if not self.common_span:
            return shared
        common = _bumps(position[:, 0], self.common_span, _N_COMMON)
        return np.hstack([common * (position[:, 3:] == _OPTICAL), shared])

    def sizes(self, values: Mapping[str, float]) -> Floats:
        """Return the standard deviation of each feature's weight."""
        names = [COMMON_AMPLITUDE.name] * (_N_COMMON * bool(self.common_span))
        names += [SHARED_AMPLITUDE.name] * (_N_SHARED * self.by_regime)
        return np.sqrt([values[name] for name in names])

    def coordinates(self, position: Floats, span: tuple[float, float]) -> Floats:
        """Return george's inputs, from rows of log10 t, log10 ν, band number and regime number."""
        flags = position[:, 3:] == np.arange(len(REGIMES))
        return np.column_stack([position[:, [0, 2]], flags, self.features(position, span)])

    def george(self, values: Mapping[str, float]) -> Any:
        """Return the george kernel."""
        from george.kernels import DotProductKernel, ExpSquaredKernel

        first = 2 + len(REGIMES)
        ndim = first + len(self.sizes(values))
        terms = {}
        for axis, regime in enumerate(REGIMES, start=2):
            amplitude, length, *_ = self.names(regime)
            if amplitude in values:
                # george's metric is a length squared. Band numbers are 1,000 lengths apart.
                term = ExpSquaredKernel([values[length] ** 2, 1e-6], ndim=ndim, axes=[0, 1])
                term = term * DotProductKernel(ndim=ndim, axes=axis) if self.by_regime else term
                terms[amplitude] = term
        if self.by_regime:
            bumps = list(range(ndim - _N_SHARED, ndim))
            terms[SHARED_AMPLITUDE.name] = DotProductKernel(ndim=ndim, axes=bumps)
        if self.common_span:
            bumps = list(range(first, ndim - _N_SHARED))
            terms[COMMON_AMPLITUDE.name] = DotProductKernel(ndim=ndim, axes=bumps)
        return reduce(add, (max(values[name], 1e-300) * term for name, term in terms.items()))


def raised_floors(described: dict[str, Parameter], by: Mapping[str, float]) -> dict[str, Parameter]:
    """Return hyperparameters with a model's `variances` added to the least A of each regime."""
    raised = {}
    for regime, variance in by.items():
        if (own := described.get(f"gp_amplitude_{regime}")) is not None:
            prior = replace(own.prior, low=own.prior.low + variance)
            raised[own.name] = replace(own, prior=prior)
    return described | raised


def _bumps(log10_t: Floats, span: tuple[float, float], count: int) -> Floats:
    """Return overlapping bumps in log time, scaled so that their squares sum to one.

    They are spread evenly over `span`, widened to 2.5 dex if it is less. Their dot product is close
    to a squared-exponential kernel whose length is 1.3 of their spacings.
    """
    spacing = max(span[1] - span[0], 2.5) / (count - 1)
    centres = (span[0] + span[1]) / 2 + spacing * (np.arange(count) - (count - 1) / 2)
    squares = ((log10_t[:, None] - centres) / (1.3 * spacing)) ** 2
    squares -= squares.min(axis=1, keepdims=True)  # however far away, the nearest is 1
    bumps = np.where(squares < 50, np.exp(-squares), 0.0)  # no slow subnormals
    return bumps / np.linalg.norm(bumps, axis=1, keepdims=True)


def _time_and_frequency(gp_amplitude: float, gp_length: float, gp_length_nu: float) -> Any:
    from george import kernels

    return gp_amplitude * kernels.ExpSquaredKernel([gp_length**2, gp_length_nu**2], ndim=2)


_BUILT_IN: tuple[Kernel | BandKernel, ...] = (
    BandKernel("regimes", by_regime=True),
    BandKernel("common", by_regime=True, common_span=(2.0, 7.0)),
    BandKernel("paper", by_regime=False),
    Kernel(
        _time_and_frequency,
        {name: parameter.prior for name, parameter in _KNOWN.items()},
        "frequency",
    ),
)
KERNELS = {kernel.name: kernel for kernel in _BUILT_IN}
DEFAULT_KERNEL = "regimes"


def find_kernel(kernel: str | Kernel | BandKernel | None) -> Kernel | BandKernel:
    """Return a kernel from itself, its name, or None for the default."""
    if isinstance(kernel, Kernel | BandKernel):
        return kernel
    name = DEFAULT_KERNEL if kernel is None else str(kernel).lower()
    if name not in KERNELS:
        raise InputError(f"kernel must be a Kernel or one of {', '.join(KERNELS)}: {kernel!r}.")
    return KERNELS[name]


def suited(kernel: str | Kernel | BandKernel | None, position: Floats) -> Kernel | BandKernel:
    """Return a kernel as it applies to rows of `Points.position`. None chooses by their bands."""
    bands = np.unique(position[position[:, 3] == _OPTICAL, 2])
    found = find_kernel("common" if kernel is None and len(bands) >= FEWEST_FOR_COMMON else kernel)
    if not (isinstance(found, BandKernel) and found.common_span):
        return found
    if len(bands) < 2:
        raise InputError('kernel="common" joins optical bands, so it needs at least two.')
    # What one band does alone, before or after the others, is left to its own term.
    times = [position[position[:, 2] == band, 0] for band in bands]
    return replace(found, common_span=(sorted(map(min, times))[1], sorted(map(max, times))[-2]))
