"""Mock flux-limited samples, drawn from a population whose evolution and rate are known."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from astropy import units

from grbstat.arrays import Floats
from grbstat.errors import InputError
from grbstat.population.estimators.evolution import Evolution
from grbstat.population.estimators.power_law import log10_shape
from grbstat.population.histories import History, madau_dickinson
from grbstat.population.sample.cosmology import Sphere, as_cosmology, dilated_volumes
from grbstat.population.sample.quantities import (
    FLUX,
    LUMINOSITY,
    MAX_BURSTS,
    MAX_REDSHIFT,
    as_count,
)
from grbstat.quantities import number, numbers

_MOST_BATCHES = 1000


@dataclass(frozen=True, eq=False)
class Mock:
    """A simulated sample, and the truth behind it. `simulate` returns one.

    Attributes
    ----------
    table
        ``z``, ``flux``, ``luminosity``, ``flux_limit`` and, if there is a K-correction, ``beta``.
    duration
        How long a survey of the whole sky takes to expect this many bursts.
    k, log10_break, slopes, luminosity_min, history, local_rate
        The truth, as `simulate` takes it. `history` is the rate's shape.

    Examples
    --------
    >>> from grbstat import population
    >>> mock = population.simulate(50, local_rate=1.5, luminosity_min=1e49)
    >>> mock.rate([0.0]).round(6), mock.luminosity_function([1e49]).round(6)
    (array([1.5]), array([1.]))
    """

    table: pd.DataFrame
    duration: Any
    k: float
    log10_break: float
    slopes: tuple[float, float]
    luminosity_min: float
    history: History
    local_rate: float

    def luminosity_function(self, luminosity: Any) -> Floats:
        """Return the fraction of bursts whose L / g(z) is at or above a luminosity.

        Parameters
        ----------
        luminosity
            In erg/s, or a quantity.
        """
        values = np.maximum(numbers(luminosity, LUMINOSITY, "luminosity"), self.luminosity_min)
        here, start = (
            log10_shape(np.log10(at), self.log10_break, *self.slopes)
            for at in (values, self.luminosity_min)
        )
        return 10 ** (here - start)

    def rate(self, z: Any, luminosity_min: Any = 0.0) -> Floats:
        """Return the comoving rate density in Gpc⁻³ yr⁻¹.

        Parameters
        ----------
        z
            The redshifts.
        luminosity_min
            Only bursts whose L / g(z) is above this count [erg/s].
        """
        z = numbers(z, "", "z")
        shape = np.broadcast_to(self.history(z), z.shape) / self.history(np.zeros(1))
        return self.local_rate * shape * self.luminosity_function(luminosity_min)


def simulate(
    n: int = 300,
    *,
    flux_limit: Any = 2e-8,
    k: float = 2.0,
    z_flat: float | None = None,
    log10_break: float = 51.3,
    slopes: tuple[float, float] = (0.1, 1.0),
    luminosity_min: Any = 1e49,
    rate: History = madau_dickinson,
    local_rate: float = 1.0,
    z_max: float = 10.0,
    beta: float | None = None,
    efficiency: Callable[[Floats], Floats] | None = None,
    cosmology: Any = None,
    seed: int = 1,
) -> Mock:
    """Draw bursts above a flux limit. The defaults resemble Swift's peak luminosities.

    Parameters
    ----------
    k, z_flat
        Luminosities grow as (1+z)^k, levelling off beyond `z_flat` if that is given.
    log10_break, slopes, luminosity_min
        The cumulative luminosity function at z = 0: a smoothly broken power law, in erg/s.
    rate, local_rate, z_max
        The rate's shape as a function of z, its value at z = 0 in Gpc⁻³ yr⁻¹, and where it ends.
    flux_limit, beta, cosmology
        As in `efron_petrosian`.
    efficiency
        The chance that a burst above the limit is detected, as a function of its flux.
    n, seed
        The number of bursts, and the seed of their draw.

    Returns
    -------
    Mock
        The bursts in ``table``, and the true luminosity function and rate.

    Examples
    --------
    >>> from grbstat import population
    >>> table = population.simulate(200, flux_limit=1e-7, seed=1).table
    >>> len(table), bool(table["flux"].min() >= 1e-7)
    (200, True)
    """
    n = as_count(n, "n", 1, MAX_BURSTS)
    limit = number(flux_limit, FLUX, "flux_limit", (0, 1))
    faintest = number(luminosity_min, LUMINOSITY, "luminosity_min", (1e10, 1e70))
    if not (slopes[0] >= 0 and slopes[1] >= 0.3 and local_rate > 0):
        raise InputError("Expected a faint slope ≥ 0, a bright one ≥ 0.3 and a local_rate > 0.")
    cosmology, index = as_cosmology(cosmology), 1.0 if beta is None else beta
    truth = Mock(pd.DataFrame(), None, k, log10_break, slopes, faintest, rate, local_rate)

    sphere = Sphere(cosmology)

    def log10_area(z: Floats) -> Floats:
        return sphere.log10_area(z) + (index - 1) * np.log10(1 + z)

    def log10_flux_over_L0(z: Floats) -> Floats:
        return Evolution(z_flat).log10_g(z, k) - log10_area(z)

    def seen(z: Floats) -> Floats:
        return truth.luminosity_function(limit / 10 ** log10_flux_over_L0(z))

    edges = np.geomspace(1e-4, number(z_max, "", "z_max", (1e-3, MAX_REDSHIFT)), 2000)
    middles = np.sqrt(edges[1:] * edges[:-1])
    with np.errstate(divide="ignore", invalid="ignore"):
        per_year = truth.rate(middles) * dilated_volumes(edges, cosmology) * seen(middles)
    cumulative = np.append(0.0, per_year.cumsum())
    if not (0 < cumulative[-1] < np.inf and per_year.min() >= 0):
        raise InputError("rate must be finite, positive at z = 0, and nowhere negative.")

    random = np.random.default_rng(seed)
    ladder = np.log10(faintest) + np.linspace(0, 40, 8001)
    depth = -np.log(truth.luminosity_function(10**ladder) + 1e-300)

    def draw() -> Floats:
        z = np.interp(random.random(n) * cumulative[-1], cumulative, edges)
        log10_L0 = np.interp(random.standard_exponential(n) - np.log(seen(z)), depth, ladder)
        return np.c_[z, np.maximum(10 ** (log10_L0 + log10_flux_over_L0(z)), limit)]

    (z, flux), tried = (draw().T, n) if efficiency is None else _detected(draw, efficiency, random)
    table = pd.DataFrame(
        {
            "z": z,
            "flux": flux,
            "luminosity": flux * 10 ** log10_area(z),
            "flux_limit": limit,
            **({} if beta is None else {"beta": beta}),
        }
    )
    return replace(truth, table=table, duration=tried / cumulative[-1] * units.yr)


def _detected(
    draw: Callable[[], Floats], efficiency: Callable[[Floats], Floats], random: np.random.Generator
) -> tuple[Floats, int]:
    """Return z and flux for as many detected bursts as one `draw` holds, and the number tried."""
    found: list[Floats] = []
    count = 0
    for batch in range(_MOST_BATCHES):
        bursts = draw()
        rows = np.flatnonzero(random.random(len(bursts)) < efficiency(bursts[:, 1]))
        found.append(bursts[rows := rows[: len(bursts) - count]])
        if (count := count + len(rows)) == len(bursts):
            return np.concatenate(found).T, batch * len(bursts) + int(rows[-1]) + 1
    raise InputError(
        f"efficiency detects under 1 in {_MOST_BATCHES} of the bursts above the limit."
    )


def weak_predictions(
    measured: pd.DataFrame,
    unmeasured: pd.DataFrame,
    *,
    correlation: float = 0.5,
    draws: int = 100,
    seed: int = 1,
) -> pd.DataFrame:
    """Join two mock tables, with the second's redshifts replaced by draws from a toy predictor.

    Each burst gets one feature, ln(1+z) with the noise that gives this `correlation`. A regression
    on that and the flux is trained on the `measured` bursts, and its residuals give the draws.
    """
    random = np.random.default_rng(seed)
    table = pd.concat([measured, unmeasured], ignore_index=True).drop(columns="luminosity")
    known = np.arange(len(table)) < len(measured)
    x = np.log1p(table["z"].to_numpy())
    noise = x[known].std() * np.sqrt(correlation**-2 - 1)
    design = np.c_[np.ones(len(x)), random.normal(x, noise), np.log10(table["flux"])]
    mean = design @ np.linalg.lstsq(design[known], x[known])[0]
    drawn = mean[:, None] + random.choice((x - mean)[known], (len(x), draws))
    z_draws = np.clip(np.expm1(abs(drawn)), 0.01, MAX_REDSHIFT)
    columns = [f"z_draw_{i + 1}" for i in range(draws)]
    return table.assign(z=table["z"].where(known)).join(pd.DataFrame(z_draws, columns=columns))
