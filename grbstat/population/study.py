"""The steps of an analysis, in order: the threshold, then Efron-Petrosian for each sample."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from grbstat.arrays import Floats
from grbstat.errors import InputError
from grbstat.parallel import Workers, parallel_map
from grbstat.population.estimators.bootstrap import Estimates, Estimator, default_floor, make_grids
from grbstat.population.estimators.evolution import Evolution, Root, choose
from grbstat.population.estimators.rates import Shells
from grbstat.population.estimators.scan import drift_warning, scan_limits
from grbstat.population.estimators.threshold import Threshold
from grbstat.population.histories import histories
from grbstat.population.results import diagnostics
from grbstat.population.results.population import Population
from grbstat.population.results.tabulation import Tabulation, ks_table, rate_tables
from grbstat.population.results.threshold import threshold_fit
from grbstat.population.sample.flux_limited import FEWEST_BURSTS, Realisation, Sample
from grbstat.population.sample.realisations import Realiser
from grbstat.population.sample.selection import Selection

_POINTS = 181  # of τ(k)
_CHUNK = 50  # replicates in one task
_WORTH_PROCESSES = 3_000_000  # bursts × replicates: about five seconds on one core


class _Solved(NamedTuple):
    realiser: Realiser
    realisations: list[Realisation]
    k: Floats
    tau: Floats
    roots: list[Root]
    root: Root


@dataclass(frozen=True)
class Study:
    """The checked options of `efron_petrosian`. `survey` is sky fraction × years × completeness."""

    evolution: Evolution
    fixed: Root | None
    cosmology: Any
    survey: float
    compare: Mapping[str, Any] | None
    settings: dict[str, Any]
    workers: Workers
    progress: bool

    def run(self, selection: Selection) -> Population:
        """Test the flux limit, and analyse the sample at the one that the settings call for."""
        main, measured = selection.main, selection.measured
        z_max = np.nanmax([*measured.z, main.draws[main.is_drawn].max(initial=0)])
        # Calibrated redshifts reach a little past the highest that is given.
        z_max = 1.12 * z_max + 0.12 if main.is_calibrated and main.is_drawn.any() else z_max
        shells = Shells.up_to(z_max, self.cosmology, self.survey)
        curves = histories(self.compare, shells.z)

        is_stated = bool(np.isfinite(main.log10_flux_limit).all())
        is_kept = self.settings["threshold"] == "stated"
        tested = measured if _has_enough(measured) else main
        threshold = Threshold.fit(tested.bounded(), self.evolution, is_stated=is_stated)
        raised = threshold.supported if threshold and not is_kept else 0.0
        used = [each if is_kept else each.bounded().raised(raised) for each in (main, measured)]
        result = self._analyse(*used, shells=shells, curves=curves)
        if not is_stated and not is_kept:
            result = _with(result, [f"The flux limit is estimated: {result.flux_limit:.3g}."], [])
        if threshold is None:
            return _with(result, [diagnostics.NO_THRESHOLD_FIT], [])

        resampling = {name: self.settings[name] for name in ("bootstraps", "seed")}
        floor = math.log10(result.luminosity_min)
        fit, stated = threshold_fit(threshold, floor, shells, curves, **resampling), None
        if raised and is_stated:
            solved = self._solve(main)
            scan = result.scan.assign(factor=result.scan["factor"] * 10**raised)
            stated = self._derive(solved, self._floor([solved]), shells, curves, scan)
        alerts = [*diagnostics.threshold_warnings(fit, is_stated=is_stated, is_kept=is_kept)]
        alerts += [] if threshold.is_complete else [diagnostics.NOWHERE_COMPLETE]
        return replace(
            result, threshold_fit=fit, stated=stated, warnings=(*alerts, *result.warnings)
        )

    def _analyse(
        self, main: Sample, measured: Sample, *, shells: Shells, curves: dict[str, Floats]
    ) -> Population:
        """Analyse a sample and, if it has predictions, its measured bursts beside it."""
        solved = [self._solve(main)]
        is_used = solved[0].realiser.sample.is_drawn.any()
        if is_used and _has_enough(measured):
            solved.append(self._solve(measured))
        # One floor for both, so that their rates count the same bursts.
        floor = self._floor(solved)
        result, *others = (self._derive(each, floor, shells, curves) for each in solved)
        if not main.is_drawn.any():
            return replace(result, settings=self.settings | {"redshifts": "measured"})
        if not _has_enough(measured):
            return _with(result, [], [diagnostics.NO_MEASURED_RESULT])

        beside = replace(others[0] if is_used else result, settings=dict(self.settings))
        beside.settings["redshifts"] = "measured"
        notes, alerts = diagnostics.prediction_remarks(main, is_used=bool(is_used))
        alerts += [f"Measured only: {text}" for text in beside.warnings if is_used]
        as_drawn, ks = replace(main[main.is_drawn], is_calibrated=False, weights=None), None
        if as_drawn.is_above.any():
            predicted = Realiser(replace(as_drawn, counts_as=np.ones(len(as_drawn.z)))).central(
                0, 20
            )
            ks = ks_table(solved[-1].realisations[0], predicted, self.evolution, result.k)
        return _with(replace(result, measured=beside, ks=ks), notes, alerts)

    def _solve(self, sample: Sample) -> _Solved:
        realiser = Realiser(sample)
        realisations = realiser.central(self.settings["seed"])
        k, tau, roots = self.evolution.solve(realisations, _POINTS)
        return _Solved(realiser, realisations, k, tau, roots, self.fixed or choose(roots))

    def _floor(self, solved: list[_Solved]) -> float:
        rooted = [each for each in solved if math.isfinite(each.root.k)]
        if (stated := self.settings["luminosity_min"]) is None:
            floors = (default_floor(s.realisations, self.evolution, s.root.k) for s in rooted)
            return max(floors, default=math.nan)
        for each in rooted:
            values = self.evolution.remove(each.realisations[0], each.root.k)[0]
            if np.sum(values >= math.log10(stated)) < FEWEST_BURSTS:
                raise InputError(
                    f"luminosity_min leaves under {FEWEST_BURSTS} bursts: L / g(z) runs from "
                    f"{10 ** values.min():.3g} to {10 ** values.max():.3g} erg/s."
                )
        return math.log10(stated)

    def _derive(
        self,
        solved: _Solved,
        floor: float,
        shells: Shells,
        curves: dict[str, Floats],
        scan: pd.DataFrame | None = None,
    ) -> Population:
        realiser, realisations, k_grid, tau, roots, root = solved
        shells = shells.scaled(realiser.share)
        count, bootstraps = len(realisations[0].z), self.settings["bootstraps"]
        workers = self.workers
        if workers is None and count * bootstraps < _WORTH_PROCESSES:
            workers = 1

        # Without a k, the tables are made at k = 0 for the raw curves, and the rest is emptied.
        has_k = math.isfinite(root.k)
        used = root if has_k else Root(0.0, 0.0, 0.0)
        start = floor if has_k else default_floor(realisations, self.evolution, 0.0)
        grids = make_grids(realisations, self.evolution, used.k, start)
        estimator = Estimator(self.evolution, used, start, shells, grids)
        replicates = self._bootstrap(estimator, realiser, workers)
        central = estimator.central(realisations)
        tabulation = Tabulation(estimator, central, replicates)
        counts = central["counts"], None if replicates is None else replicates["counts"]
        tables = tabulation.luminosity_tables() | rate_tables(shells, *counts, realisations, curves)
        tables["redshift_distribution"] = tabulation.redshift_distribution()
        if scan is None:
            scan = scan_limits(
                realiser.sample,
                self.evolution,
                shells,
                fixed=self.fixed,
                bootstraps=bootstraps,
                seed=self.settings["seed"],
                workers=workers,
                progress="Flux limits" if self.progress else None,
            )

        alerts = [*diagnostics.limit_warnings(realiser.sample), drift_warning(scan)]
        notes = [*diagnostics.hardness_notes(realiser.hardening)]
        k_error = math.nan
        if not self.fixed:
            alerts += diagnostics.root_warnings(roots, root, k_grid, tau)
        if has_k:
            notes += diagnostics.curve_notes(estimator, realisations[0], tables["fits"])
            if replicates:
                bounds = tabulation.columns("k", "k")
                k_error = float(bounds["upper"] - bounds["lower"]) / 2
                if not self.fixed:
                    alerts += diagnostics.bootstrap_warnings(
                        replicates["k"], self.evolution.k_range
                    )
        else:
            _empty_corrected(tables)
        lower, upper = float(root.lower), float(root.upper)
        if realiser.sample.is_calibrated and realiser.sample.is_drawn.any() and k_error > 0:
            # τ does not know that the calibration is uncertain, which the bootstrap refits.
            lower, upper = min(lower, root.k - k_error), max(upper, root.k + k_error)
        table = realiser.table(realisations)
        g = 10 ** self.evolution.log10_g(table["z"].to_numpy(), root.k)
        return Population(
            n=count,
            k=float(root.k),
            k_interval=(float(lower), float(upper)),
            k_error=k_error,
            k_roots=tuple(float(each.k) for each in roots),
            luminosity_min=10**floor if has_k else math.nan,
            bursts=table.assign(corrected_luminosity=table["luminosity"] / g),
            tau=pd.DataFrame({"k": k_grid, "tau": tau}),
            scan=scan,
            settings=self.settings,
            notes=tuple(notes),
            warnings=tuple(filter(None, alerts)),
            **tables,
        )

    def _bootstrap(
        self, estimator: Estimator, realiser: Realiser, workers: Workers
    ) -> Estimates | None:
        if not (numbers := range(self.settings["bootstraps"])):
            return None
        chunks = parallel_map(
            partial(estimator.replicates, realiser),
            [numbers[start : start + _CHUNK] for start in numbers[::_CHUNK]],
            seed=self.settings["seed"],
            workers=workers,
            progress="Bootstrap" if self.progress else None,
        )
        return {name: np.concatenate([chunk[name] for chunk in chunks]) for name in chunks[0]}


def _has_enough(measured: Sample) -> bool:
    return bool(np.sum(measured.is_above & measured.has_firm_z) >= FEWEST_BURSTS)


def _with(result: Population, notes: list[str], alerts: list[str]) -> Population:
    return replace(result, notes=(*result.notes, *notes), warnings=(*result.warnings, *alerts))


def _empty_corrected(tables: dict[str, pd.DataFrame]) -> None:
    for name in (
        "luminosity_function",
        "redshift_distribution",
        "rate",
        "binned_rate",
        "histories",
    ):
        tables[name] = tables[name].iloc[:0]
    tables["excess"].loc[:] = np.nan
    tables["fits"].loc["corrected"] = np.nan
