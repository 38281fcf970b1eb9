"""The result of an analysis, which saves and loads as plain data."""

from __future__ import annotations

from pathlib import Path

from grbstat import storage
from grbstat.population.results import saving
from grbstat.population.results.findings import Findings
from grbstat.storage import StrPath


class Population(Findings):
    """Luminosity evolution, luminosity function and rate, from `efron_petrosian` or `load`.

    In every table, ``lower`` and ``upper`` bound 68%.

    Attributes
    ----------
    n
        The bursts on or above the flux limit.
    k, k_interval, k_error, k_roots
        Where τ = 0 (NaN if nowhere) and ±1, the bootstrap's error, and every root. With calibrated
        predictions, the interval reaches at least that error each way.
    luminosity_min
        The L / g(z), in erg/s, above which the rate counts bursts, and where ``phi`` is 1.
    luminosity_function
        ``phi``, the fraction of bursts at or above each de-evolved ``luminosity``, and its ``fit``.
    raw_luminosity_function, observed_luminosity_function
        The same without removing the evolution, and without allowing for the limit either.
    fits
        The smoothly broken power law of each of those three.
    redshift_distribution
        The ``number`` of bursts within ``z``, had there been no limit, and those ``observed``.
    rate, binned_rate
        The comoving rate density in `rate_unit`: smoothed, and in bins.
    excess, histories
        The rate at z < 1 over each history that is scaled to it at 1 < z < 3, and those curves.
        The excess has 95% bounds too: ``lower95`` and ``upper95``.
    bursts, tau, scan
        The sample, τ(k), and k and the excess against the flux limit.
    measured, ks
        If predictions took part: the result without them, and Kolmogorov-Smirnov tests between
        measured and predicted bursts.
    threshold_fit
        The likelihood fit with a smooth threshold; None for under 30 bursts.
    stated
        If the data rejected the stated flux limit: the result at that limit.
    settings, notes, warnings
        What it takes to repeat the analysis, what was assumed, and reasons for care.

    Examples
    --------
    >>> from grbstat import population
    >>> bursts = population.simulate(100, seed=1).table
    >>> result = population.efron_petrosian(bursts, bootstraps=20, progress=False)
    >>> result.headlines().index.tolist()[:3]
    ['bursts', 'k', 'log10_break']
    >>> result.rate_unit
    'Gpc⁻³ per survey'
    """

    def save(self, folder: StrPath, *, overwrite: bool = False) -> Path:
        """Write the tables, the figures, report.html and summary.json.

        Parameters
        ----------
        folder
            It is made if need be.
        overwrite
            Replace a result that it holds.

        Returns
        -------
        pathlib.Path
            The folder.
        """
        with storage.claim(folder, saving.KIND, saving.FILES, overwrite=overwrite) as held:
            saving.write(self, held)
        return held


def load(folder: StrPath) -> Population:
    """Read a saved result.

    Parameters
    ----------
    folder
        Where `Population.save` or ``grbstat population`` wrote it.

    Returns
    -------
    Population

    Examples
    --------
    >>> from grbstat import population
    >>> bursts = population.simulate(100, seed=1).table
    >>> folder = population.efron_petrosian(bursts, bootstraps=0, progress=False).save("rates")
    >>> population.load(folder).n
    100
    """
    return saving.read(storage.as_path(folder), Population)
