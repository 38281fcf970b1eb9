"""The settings of a sampler."""

from __future__ import annotations

from dataclasses import dataclass, replace
from numbers import Integral, Real

from grbstat.errors import InputError

MOST_LIVE_POINTS = 100_000
MOST_SAMPLES = 100_000
#: The default live points. The peaks of χ² are far narrower, and 200 points lose the highest in
#: about 2% of simulated bursts.
LIVE_POINTS = {"gp": 150, "chi2": 1000}


@dataclass(frozen=True)
class Sampler:
    """How a posterior is sampled.

    Parameters
    ----------
    name : {"multinest", "dynesty"}, optional
        By default MultiNest where it is installed, and otherwise dynesty.
    live_points : int, optional
        By default 150, or 1,000 for χ². More are slower, and less likely to lose a narrow mode.
    tolerance : float
        Nested sampling stops when the live points could add less than this to ln Z.
    efficiency : float, optional
        MultiNest's sampling efficiency. Lower values draw from larger ellipsoids. By default it is
        0.8; but before a GP fit's refinement, MultiNest is held to a steady 15% of its draws.
    importance : bool
        Run MultiNest in its importance mode, and take that mode's evidence.
    walks : int
        Steps in each of dynesty's random walks.
    refine : bool
        Correct the nested run's posterior and evidence afterwards.
    samples : int
        The effective number of samples at which the refinement stops.
    most_steps : int
        Its budget, in steps of each of its 256 to 512 chains.

    Examples
    --------
    >>> from grbstat import afterglow
    >>> careful = afterglow.Sampler(live_points=600, samples=4000)  # for fit(..., sampler=careful)
    >>> careful.n_live, afterglow.Sampler().n_live
    (600, 150)
    """

    name: str | None = None
    live_points: int | None = None
    tolerance: float = 0.5
    efficiency: float | None = None
    importance: bool = False
    walks: int = 25
    refine: bool = True
    samples: int = 1000
    most_steps: int = 12_000

    def __post_init__(self) -> None:
        if self.name not in (None, "multinest", "dynesty"):
            raise InputError(
                f'The sampler must be "multinest", "dynesty" or "paper", not {self.name!r}.'
            )
        if self.live_points is not None:
            self._require("live_points", Integral, 25, MOST_LIVE_POINTS)
        self._require("samples", Integral, 200, MOST_SAMPLES)
        self._require("most_steps", Integral, 32, 1_000_000)
        self._require("walks", Integral, 2, 10_000)
        self._require("tolerance", Real, 1e-4, 10)
        if self.efficiency is not None:
            self._require("efficiency", Real, 1e-3, 1)
        for name in ("importance", "refine"):
            if not isinstance(getattr(self, name), bool):
                raise InputError(f"{name} must be true or false, not {getattr(self, name)!r}.")

    @property
    def n_live(self) -> int:
        """The live points to use."""
        return self.live_points or LIVE_POINTS["gp"]

    @property
    def is_rough(self) -> bool:
        """Whether MultiNest runs at constant efficiency, which spoils only its own evidence.

        :meta private:
        """
        return self.refine and self.efficiency is None and not self.importance

    def suited_to(self, likelihood: str) -> Sampler:
        """Return these settings with the likelihood's own defaults for what was not chosen.

        :meta private:
        """
        efficiency = self.efficiency or (0.8 if likelihood == "chi2" else None)
        live_points = self.live_points or LIVE_POINTS[likelihood]
        return replace(self, live_points=live_points, efficiency=efficiency)

    def _require(self, name: str, kind: type, low: float, high: float) -> None:
        value = getattr(self, name)
        if isinstance(value, bool) or not isinstance(value, kind) or not low <= value <= high:  # type: ignore[operator]
            number = "a whole number" if kind is Integral else "a number"
            raise InputError(f"{name} must be {number} from {low:,} to {high:,}, not {value!r}.")


#: Section 2.4 of Aksulu et al. (2020).
PAPER = Sampler(
    "multinest", live_points=1000, tolerance=0.5, efficiency=0.8, importance=True, refine=False
)


def as_sampler(sampler: Sampler | str | None) -> Sampler:
    """Return the settings that a name stands for."""
    if isinstance(sampler, Sampler):
        return sampler
    return PAPER if sampler == "paper" else Sampler(sampler)
