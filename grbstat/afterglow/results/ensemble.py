"""A parameter's distribution over bursts, with each burst's errors and prior taken out.

The bursts' true values are taken to be Gaussian (in log10, for a scale such as an energy). Each
fit's posterior over its prior is that burst's likelihood, and the product of their overlaps with
the Gaussian is the likelihood of its mean and scatter (Hogg, Myers & Bovy 2010). Both have flat
priors. Everything is on a grid, so a scatter of zero is as well defined as any other.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d
from scipy.signal import fftconvolve

from grbstat.afterglow.models.parameter import Parameter
from grbstat.afterglow.results.energetics import rescaled
from grbstat.afterglow.results.posterior import Posterior
from grbstat.afterglow.results.typesetting import digits, scaled
from grbstat.arrays import Floats
from grbstat.errors import InputError

FEWEST_BURSTS = 3
_CELLS, _SCATTERS, _PRIOR_DRAWS = 1200, 160, 20_000
#: A burst's likelihood is never below this share of its peak, where no sample happened to fall.
_FLOOR = 1e-6


@dataclass(frozen=True, eq=False, repr=False)
class Ensemble:
    """The distribution of one parameter over bursts. The example of `compare` makes one.

    Attributes
    ----------
    parameter
        If it ``is_log``, every value here is of its log10.
    bursts
        Each burst's own ``median``, ``lower`` and ``upper`` (95%).
    left_out
        The fits whose model does not describe the data.
    means, scatters, posterior
        The grid, and the probability of each cell, with a row for each scatter.
    """

    parameter: Parameter
    bursts: pd.DataFrame
    left_out: tuple[str, ...]
    means: Floats
    scatters: Floats
    posterior: Floats

    def summary(self, level: float = 0.95) -> pd.DataFrame:
        """Return the ``median``, ``lower`` and ``upper`` of the ``mean`` and the ``scatter``.

        The scatter's interval is the shortest, so it starts at 0 if one value may serve all.

        Parameters
        ----------
        level
            The probability between ``lower`` and ``upper``.
        """
        if not 0 < level < 1:
            raise InputError(f"level is a probability such as 0.95, not {level!r}.")
        by_mean, by_scatter = self.posterior.sum(axis=0), self.posterior.sum(axis=1)
        chances = [0.5, (1 - level) / 2, (1 + level) / 2]
        mean = np.interp(chances, np.cumsum(by_mean) - by_mean / 2, self.means)
        order = np.argsort(-by_scatter / np.gradient(self.scatters))
        inside = self.scatters[order[: np.searchsorted(np.cumsum(by_scatter[order]), level) + 1]]
        middle = np.interp(0.5, np.cumsum(by_scatter) - by_scatter / 2, self.scatters)
        rows = {"mean": mean, "scatter": [middle, inside.min(), inside.max()]}
        return pd.DataFrame(rows, index=["median", "lower", "upper"]).T

    @property
    def is_universal(self) -> bool:
        """Whether the bursts are consistent, at 95%, with one value for them all."""
        return bool(self.summary().loc["scatter", "lower"] == 0)

    def density(self, x: Floats, draws: int = 400) -> Floats:
        """Return the distribution's density for some draws of its mean and scatter, a row each.

        Parameters
        ----------
        x
            Evenly spaced values of the parameter, or of its log10 if it ``is_log``.
        draws
            How many.
        """
        places = np.searchsorted(np.cumsum(self.posterior), (np.arange(draws) + 0.5) / draws)
        row, column = np.unravel_index(places, self.posterior.shape)
        sd = np.hypot(self.scatters[row], x[1] - x[0])[:, None]
        return np.exp(-0.5 * ((x - self.means[column, None]) / sd) ** 2) / (sd * np.sqrt(2 * np.pi))

    def __str__(self) -> str:
        mean, scatter = (digits(*row, error=np.ptp(row) / 4) for row in self.summary().to_numpy())
        name = "log10 " * self.parameter.is_log + self.parameter.name
        spread = f"{scatter[0]} ({scatter[1]} to {scatter[2]})"
        if self.is_universal:
            spread = f"under {scatter[2]}, so one value may serve them all"
        aside = f" Left out as inadequate: {len(self.left_out)}." * bool(self.left_out)
        return (
            f"Over {len(self.bursts)} bursts, {name} has a mean of {mean[0]} ({mean[1]} to "
            f"{mean[2]}; 95%) and an intrinsic scatter of {spread}.{aside}"
        )

    __repr__ = __str__


def of_fits(fits: Sequence[Posterior], name: str, xi_N: float | None) -> Ensemble:
    """Return the distribution of a parameter over the adequate `fits` that measured it."""
    having = [fit for fit in fits if name in fit.samples and fit.samples[name].nunique() > 1]
    kept = [fit for fit in having if fit.is_adequate is not False]
    names = [fit.name for fit in kept]
    if twice := [each for each in names if names.count(each) > 1]:
        raise InputError(f"There are several fits of {twice[0]}. A distribution takes one a burst.")
    if len(kept) < FEWEST_BURSTS:
        raise InputError(
            f"A distribution needs {FEWEST_BURSTS} adequate fits in which {name} is free or "
            f"derived, but there are {len(kept)}."
        )
    parameter = replace(
        kept[0].parameters[name], is_log=all(f.parameters[name].is_log for f in kept)
    )
    posteriors, priors = {}, []
    for fit in kept:
        prior = fit.problem.describe(fit.problem.parameters.draw(_PRIOR_DRAWS))
        own, prior = (
            each if xi_N is None else rescaled(each, xi_N) for each in (fit.samples, prior)
        )
        posteriors[fit.name] = scaled(own[name], parameter.is_log)
        priors.append(scaled(prior[name], parameter.is_log))
    left_out = tuple(fit.name for fit in having if fit.is_adequate is False)
    return replace(of_samples(parameter, posteriors, priors), left_out=left_out)


def of_samples(
    parameter: Parameter, posteriors: dict[str, Floats], priors: Sequence[Floats]
) -> Ensemble:
    """Return the distribution, from draws of each burst's posterior and of its prior."""
    everything = [*posteriors.values(), *priors]
    edges = np.linspace(min(map(np.min, everything)), max(map(np.max, everything)), _CELLS + 1)
    means, span = (edges[1:] + edges[:-1]) / 2, edges[-1] - edges[0]
    pairs = zip(posteriors.values(), priors, strict=True)
    # The last row is the grid itself, to which the Gaussian is cut.
    curves = np.array([*(_likelihood(*pair, edges) for pair in pairs), np.ones(_CELLS)])
    scatters = 0.5 * span * np.linspace(0, 1, _SCATTERS) ** 2
    log_density, offsets = (
        np.empty((_SCATTERS, _CELLS)),
        np.arange(1 - _CELLS, _CELLS) * span / _CELLS,
    )
    for i, scatter in enumerate(scatters):
        bell = np.exp(-0.5 * (offsets / max(scatter, 1e-9 * span)) ** 2)
        *overlaps, whole = fftconvolve(curves, bell[None], mode="same", axes=1)
        log_density[i] = np.log(overlaps / whole).sum(axis=0)
    posterior = np.exp(log_density - log_density.max()) * np.gradient(scatters)[:, None]
    rows = {name: np.quantile(values, [0.5, 0.025, 0.975]) for name, values in posteriors.items()}
    bursts = pd.DataFrame(rows, index=["median", "lower", "upper"]).T
    return Ensemble(parameter, bursts, (), means, scatters, posterior / posterior.sum())


def _likelihood(samples: Floats, prior: Floats, edges: Floats) -> Floats:
    """Return one burst's posterior over its prior in each cell, with a peak of 1."""
    cell = edges[1] - edges[0]
    low, high = np.quantile(samples, [0.16, 0.84])
    # Smoothing would widen the posterior, and so hide scatter, unless the samples shrink first.
    width = 0.3 * min(samples.std(), (high - low) / 2)
    shrunk = samples.mean() + (samples - samples.mean()) * np.sqrt(1 - (width / samples.std()) ** 2)
    smooth = [
        gaussian_filter1d(
            np.histogram(values, edges)[0] / len(values), max(sd / cell, 0.3), truncate=6
        )
        for values, sd in ((shrunk, width), (prior, max(width, prior.std() / 10)))
    ]
    # Where the prior is all but empty, the ratio is noise.
    ratio = smooth[0] / np.maximum(smooth[1], 0.01 * smooth[1].max())
    return np.maximum(ratio / ratio.max(), _FLOOR)
