"""The flux that a posterior predicts, with or without the Gaussian process."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from grbstat import units
from grbstat.afterglow.data.filters import AB_ZERO_POINT
from grbstat.afterglow.data.notes import Notes
from grbstat.afterglow.data.selection import outside_lyman_forest
from grbstat.afterglow.inference.gp.conditional import Conditional
from grbstat.afterglow.inference.gp.kernels import REGIMES
from grbstat.afterglow.inference.problem import Problem
from grbstat.afterglow.models.component import Stage
from grbstat.afterglow.models.regimes import regime_of
from grbstat.arrays import Floats, Mask
from grbstat.errors import InputError

#: Posterior samples behind a prediction. They place the ends of a 95% interval to 0.13 σ.
DRAWS = 400
#: With more rows than this, to predict or in the data, samples share their hyperparameters.
MOST_UNGROUPED = 300
_AT_ONCE = 2_000  # rows, which bounds the memory


class Predictor:
    """Predictions at rows like the photometry's, from rows `x` of the free parameters."""

    def __init__(self, problem: Problem, x: Floats) -> None:
        self.problem, self.x = problem, x
        self._conditionals: dict[bool, Conditional] = {}

    @property
    def components(self) -> list[str]:
        """The labels of the parts of the model that give light."""
        return [p.label for p in self.problem.whole.parts if p.stage in (Stage.SOURCE, Stage.HOST)]

    @cached_property
    def at_data(self) -> Floats:
        """log10 of the model at the rows of the data, for each sample."""
        return self.problem.log10_flux(self.problem.data.table, self.x)

    def _conditional(self, is_grouped: bool) -> Conditional:
        problem = self.problem
        assert problem.kernel is not None
        values = dict(
            zip(problem.parameters.names, problem.parameters.values(self.x).T, strict=True)
        )
        own = {name: values[name] for name in problem.kernel.parameters(problem.points.regimes)}
        return Conditional(
            problem.points, problem.kernel, self.at_data[:, problem.points.rows], own, is_grouped
        )

    def in_lyman_forest(self, rows: pd.DataFrame) -> Mask:
        """Mark the rows that hydrogen absorbs, unless the fit itself took no notice of that."""
        frame, table = self.problem.whole.frame, self.problem.data.table
        z = float(frame.redshifts[-1])
        if frame.z is None or not outside_lyman_forest(table, z, Notes()).all():
            return np.zeros(len(rows), dtype=bool)
        return ~outside_lyman_forest(rows, z, Notes())

    def shifts(self, rows: pd.DataFrame, is_grouped: bool = True) -> tuple[Floats, Floats]:
        """Return the Gaussian process's mean and standard deviation [dex], for each sample."""
        points = self.problem.points
        band = pd.Index(points.bands).get_indexer(pd.Index(rows["band"]))
        regimes = [
            points.regimes[b] if b >= 0 else regime_of(nu)
            for b, nu in zip(band, rows["nu"], strict=True)
        ]
        places = np.log10(rows["t"]), np.log10(rows["nu"]), band, list(map(REGIMES.index, regimes))
        if is_grouped not in self._conditionals:
            self._conditionals[is_grouped] = self._conditional(is_grouped)
        return self._conditionals[is_grouped].at(np.column_stack(places))

    def quantiles(
        self, rows: pd.DataFrame, probabilities: Sequence[float], gp: bool, part: str | None = None
    ) -> Floats:
        """Return quantiles of log10 flux [mJy], with a row for each probability."""
        from scipy.special import ndtri

        count, found = len(self.x), np.empty((len(probabilities), len(rows)))
        order = np.argsort(rows["nu"].to_numpy(), kind="stable")  # so that a batch has few bands
        place = np.clip(np.array(probabilities) * count - 0.5, 0, count - 1)
        below, above, share = np.floor(place).astype(int), np.ceil(place).astype(int), place % 1
        is_grouped = max(len(rows), len(self.problem.data)) > MOST_UNGROUPED
        # Evenly spread deviates make the quantiles exact where the Gaussian process dominates.
        deviates = ndtri(np.random.default_rng(0).permutation(count) / count + 0.5 / count)
        for start in range(0, len(rows), _AT_ONCE):
            some = rows.iloc[chosen := order[start : start + _AT_ONCE]]
            draws = self.problem.log10_flux(some, self.x, part)
            if gp and self.problem.kernel is not None:
                mean, sd = self.shifts(some, is_grouped)
                sd *= deviates[:, None]
                draws += mean
                draws += sd
            ordered = np.ascontiguousarray(draws.T)
            ordered.sort()
            found[:, chosen] = (ordered[:, below] * (1 - share) + ordered[:, above] * share).T
        return found


def conversion(unit: str, rows: pd.DataFrame) -> Callable[[Floats], Floats]:
    """Return the function from log10 of the flux density in mJy, at these rows, to `unit`."""
    text = str(unit)
    found = units.parse_unit(text)
    if found and found.kind == units.DENSITY:
        return lambda log10_flux: 10**log10_flux / found.size
    if found and found.kind == units.MAGNITUDE and "ab" in text.lower():
        return lambda log10_flux: 2.5 * (np.log10(1e3 * AB_ZERO_POINT) - log10_flux)
    if found and found.kind == units.BAND_FLUX:
        width = (rows["nu_high"] - rows["nu_low"]).to_numpy()
        if (width == 0).any():
            raise InputError(f'A flux in {unit} needs an energy band, such as nu="0.3-10 keV".')
        return lambda log10_flux: 10**log10_flux * width / units.MJY_PER_CGS / found.size
    raise InputError(f'unit must be like "mJy", "uJy", "AB" or "erg/cm2/s", not {unit!r}.')
