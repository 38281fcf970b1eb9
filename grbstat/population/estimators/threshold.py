"""Whether the data bear out the flux limit, and which limit they do support."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from scipy.interpolate import CubicSpline

from grbstat.arrays import Floats
from grbstat.population.estimators.evolution import Evolution
from grbstat.population.estimators.likelihood import Likelihood, Point, Profile
from grbstat.population.estimators.rates import Shells
from grbstat.population.sample.flux_limited import ROUNDING, Realisation, Sample
from grbstat.population.sample.newton import maximise
from grbstat.population.sample.realisations import Realiser

#: The efficiency from which a sample counts as complete.
COMPLETE = 0.97

_FEWEST = 30  # bursts for a fit
_FEWEST_LEFT, _LEAST_SHARE = 20, 0.05  # above a raised limit
_EMPTY_GAP = 7.0  # bursts expected between the limit and the faintest one, which chance leaves out
#: The gain in 2 ln L that rejects a stated limit; and one that is only the faintest burst's flux.
_REJECTS_STATED, _REJECTS_FAINTEST = 8.0, 2.0


@dataclass(frozen=True)
class Threshold:
    """The threshold fit of a sample. Heights are in dex above its limits.

    Attributes
    ----------
    realiser, bursts
        The sample with its limits at the `edge`, which is the height of the faintest burst.
    gain
        What a smooth threshold adds to 2 ln L, over a sharp one at the edge.
    supported
        The height of the lowest limit that the data support: 0, if they bear out the sample's.
    is_complete
        False if the efficiency still rises where too few bursts are left to go further.
    """

    realiser: Realiser
    bursts: Realisation
    evolution: Evolution
    profile: Profile
    edge: float
    gain: float
    supported: float
    is_complete: bool

    @classmethod
    def fit(cls, sample: Sample, evolution: Evolution, *, is_stated: bool) -> Threshold | None:
        """Fit a sample whose limits are above zero, if it has enough bursts."""
        heights = np.sort(sample.margin[sample.is_above & sample.has_firm_z])
        if len(heights) < _FEWEST or heights[-_FEWEST_LEFT] - heights[0] < 0.01:
            return None
        # A narrow range of k must not force the fit to explain evolution by a threshold.
        ends = (*evolution.k_range, *Evolution().k_range)
        evolution = replace(evolution, k_range=(min(ends), max(ends)))
        edge = max(float(sample.margin[sample.is_above].min()), 0.0)
        realiser = Realiser(sample.raised(edge))
        [bursts] = realiser.central(0, most=1)
        smooth, sharp = (Profile.of(bursts, evolution, is_smooth=s) for s in (True, False))
        gain = max(2 * (smooth.best.value - sharp.best.value) / bursts.inflation, 0.0)

        at_edge = Likelihood(bursts, evolution, sharp.best.k).density(0.0, sharp.best.parameters)
        to_flux = 1 - realiser.hardening  # the fit's heights are in luminosity
        is_credible = is_stated and edge / to_flux * at_edge < _EMPTY_GAP
        supported, is_complete = 0.0 if is_credible else edge, True
        if gain > (_REJECTS_STATED if is_credible else _REJECTS_FAINTEST):
            highest = heights[-max(_FEWEST_LEFT, int(_LEAST_SHARE * len(heights)))]
            wanted = edge + to_flux * smooth.margin_at(COMPLETE)
            if wanted > edge + ROUNDING:
                wanted = _rounded_up(wanted, float(np.median(sample.log10_flux_limit)))
            supported, is_complete = min(wanted, highest), bool(wanted <= highest)
        return cls(realiser, bursts, evolution, smooth, edge, gain, supported, is_complete)

    def likelihood(self, point: Point) -> Likelihood:
        """Return the likelihood at a point of the profile."""
        return Likelihood(self.bursts, self.evolution, point.k)

    def counts(
        self, floor: float, shells: Shells, replicates: Iterable[Floats]
    ) -> tuple[Floats, Floats | None]:
        """Return the bursts above `floor` in each shell: the best fit's row, and each replicate's.

        Each burst stands for the number above the floor over the number seen, at its redshift. A
        replicate, given by its weights, finds its own k on the profile, to first order in them.
        The other parameters are fitted again at the nearest point.
        """

        def stands_for(likelihood: Likelihood, parameters: Floats) -> Floats:
            return likelihood.ln_above(floor, parameters) - likelihood.ln_seen(parameters)

        def count(weights: Floats, logs: Floats) -> Floats:
            return shells.count(self.bursts.z, weights * np.exp(np.minimum(logs, 300)))

        best, points = self.profile.best, self.profile.points
        fits = [(self.likelihood(point), point.parameters) for point in points]
        terms = np.array([likelihood.terms(parameters) for likelihood, parameters in fits])
        logs = np.array([stands_for(*fit) for fit in fits])
        between = CubicSpline([point.k for point in points], np.eye(len(points)))
        fine = between(np.linspace(points[0].k, points[-1].k, 201))
        values, rows = np.array([point.value for point in points]), []
        for weights in replicates:
            mixture = fine[(fine @ (values + terms @ (weights - self.bursts.weights))).argmax()]
            likelihood, start = fits[nearest := mixture.argmax()]
            refitted = maximise(likelihood.reweighted(weights), start, tolerance=0.1)[1]
            change = stands_for(likelihood, refitted) - logs[nearest]
            rows.append(count(weights, mixture @ logs + change))
        central = count(self.bursts.weights, stands_for(self.likelihood(best), best.parameters))
        return central[None], np.array(rows) if rows else None


def _rounded_up(height: float, log10_limit: float) -> float:
    """Return the height of the next limit that has two significant figures."""
    power = math.floor(log10_limit + height) - 1
    return math.log10(math.ceil(10 ** (log10_limit + height - power))) + power - log10_limit
