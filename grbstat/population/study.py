"""The steps of an analysis, in order, for a sample and for its measured bursts alone."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from grbstat.arrays import Floats
from grbstat.errors import InputError
from grbstat.parallel import Workers, parallel_map
from grbstat.population.estimators.bootstrap import (
    MOST_REALISATIONS,
    Estimates,
    Estimator,
    default_floor,
    make_grids,
)
from grbstat.population.estimators.evolution import Evolution, Root, choose
from grbstat.population.estimators.rates import Shells
from grbstat.population.estimators.scan import drift_warning, scan_limits
from grbstat.population.histories import histories
from grbstat.population.results import diagnostics
from grbstat.population.results.population import Population
from grbstat.population.results.tabulation import Tabulation, ks_table
from grbstat.population.sample.flux_limited import FEWEST_BURSTS, Realisation
from grbstat.population.sample.selection import Part, Selection

_POINTS = 181  # of τ(k)
_CHUNK = 50  # replicates in one task
_WORTH_PROCESSES = 3_000_000  # bursts × replicates: about five seconds on one core

_WEAK_PREDICTIONS = (
    "Predictions mostly repeat the redshift distribution that their model was trained on, and the "
    "errors here leave out the model's own. So agreement with the measured-only result shows "
    "little, and smaller errors are no real gain. Where the two differ, suspect the predictions "
    "first: redshifts that follow the flux too weakly raise k."
)


class _Solved(NamedTuple):
    part: Part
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
        """Analyse the sample and, if it uses predictions, its measured bursts beside it."""
        parts = [part for part in (selection.main, selection.measured) if part]
        z_max = max(part.sample.z.max() for part in parts)
        shells = Shells.up_to(z_max, self.cosmology, self.survey)
        curves = histories(self.compare, shells.z)
        solved = [self._solve(part) for part in parts]
        # One floor for both, so that their rates count the same bursts.
        floor = self._floor(solved)
        result, *others = (self._derive(each, floor, shells, curves) for each in solved)
        if selection.predicted is None:
            return result

        notes, alerts = [*result.notes, _WEAK_PREDICTIONS], list(result.warnings)
        if len(selection.predicted.z) == 1:
            alerts.append("The predictions have no draws, so no error includes their uncertainty.")
        if not others:
            alerts.append("Too few bursts have a measured redshift for a measured-only result.")
            return replace(result, notes=tuple(notes), warnings=tuple(alerts))
        measured = replace(others[0], settings=self.settings | {"redshifts": "measured"})
        alerts += [f"Measured only: {text}" for text in measured.warnings]
        if (share := parts[1].share) < 1:
            notes.append(f"The measured-only rate is divided by its share of bursts, {share:.3g}.")
        predicted, ks = selection.predicted.realisations(most=20), None
        if len(predicted[0].z):
            ks = ks_table(solved[1].realisations[0], predicted, self.evolution, result.k)
        return replace(result, measured=measured, ks=ks, notes=tuple(notes), warnings=tuple(alerts))

    def _solve(self, part: Part) -> _Solved:
        realisations = part.sample.realisations()
        k, tau, roots = self.evolution.solve(realisations[:MOST_REALISATIONS], _POINTS)
        return _Solved(part, realisations, k, tau, roots, self.fixed or choose(roots))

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
        self, solved: _Solved, floor: float, shells: Shells, curves: dict[str, Floats]
    ) -> Population:
        part, realisations, k_grid, tau, roots, root = solved
        shells = replace(shells, exposure=shells.exposure * part.share)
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
        replicates = self._bootstrap(estimator, realisations, workers)
        tabulation = Tabulation(estimator, estimator.central(realisations), replicates)
        tables = tabulation.luminosity_tables() | tabulation.rate_tables(realisations, curves)
        scan = scan_limits(
            part.sample,
            self.evolution,
            shells,
            fixed=self.fixed,
            bootstraps=bootstraps,
            seed=self.settings["seed"],
            workers=workers,
            progress="Flux limits" if self.progress else None,
        )

        alerts = [*diagnostics.limit_warnings(part.sample), drift_warning(scan)]
        notes: list[str] = []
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
        g = 10 ** self.evolution.log10_g(part.table["z"].to_numpy(), root.k)
        return Population(
            n=count,
            k=float(root.k),
            k_interval=(float(root.lower), float(root.upper)),
            k_error=k_error,
            k_roots=tuple(float(each.k) for each in roots),
            luminosity_min=10**floor if has_k else math.nan,
            bursts=part.table.assign(corrected_luminosity=part.table["luminosity"] / g),
            tau=pd.DataFrame({"k": k_grid, "tau": tau}),
            scan=scan,
            settings=self.settings,
            notes=tuple(notes),
            warnings=tuple(filter(None, alerts)),
            **tables,
        )

    def _bootstrap(
        self, estimator: Estimator, realisations: list[Realisation], workers: Workers
    ) -> Estimates | None:
        chosen = [realisations[i % len(realisations)] for i in range(self.settings["bootstraps"])]
        if not chosen:
            return None
        chunks = parallel_map(
            estimator.replicates,
            [chosen[start : start + _CHUNK] for start in range(0, len(chosen), _CHUNK)],
            seed=self.settings["seed"],
            workers=workers,
            progress="Bootstrap" if self.progress else None,
        )
        return {name: np.concatenate([chunk[name] for chunk in chunks]) for name in chunks[0]}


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
