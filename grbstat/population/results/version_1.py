"""Finding lost rows in a folder of format version 1, which has no checksums, by what must agree."""

from __future__ import annotations

import math

import numpy as np

from grbstat.population.histories import STANDARD
from grbstat.population.results.findings import Findings

_TAU_POINTS, _HISTORIES, _TESTS = 181, 4, 3
_SHELL = 2 ** (1 / 64)  # in 1+z
_SLACK = 1 + 1e-5


def cut_short(result: Findings) -> str | None:
    """Return the name of a table that ends before the others say that it should."""
    bursts = result.bursts[result.bursts["is_above_limit"].astype(bool)]
    firm = bursts[~bursts["is_predicted"].astype(bool)]
    scaled = set(result.excess.index[result.excess["scale"].notna()])
    reach = result.histories.groupby("history")["z"].max()
    is_whole = {
        "bursts": len(bursts) == result.n,
        "tau": len(result.tau) == _TAU_POINTS,
        "fits": len(result.fits) == 3,
        "excess": len(result.excess) >= _HISTORIES and set(reach.index) <= scaled,
        "histories": scaled <= set(reach.index),
        "ks": result.ks is None or len(result.ks) == _TESTS,
        "scan": _reaches_the_brightest_quarter(result),
    }

    def reaches(name: str, column: str, end: float) -> None:
        last = getattr(result, name)[column].max()
        is_whole[name] = (
            is_whole.get(name, True) and math.isfinite(last) and not last * _SLACK < end
        )

    for name in ("raw_luminosity_function", "observed_luminosity_function"):
        reaches(name, "luminosity", firm["luminosity"].max())
    if math.isfinite(result.k):
        reaches("luminosity_function", "luminosity", firm["corrected_luminosity"].max())
        farthest = result.redshift_distribution["z"].max()
        reaches("redshift_distribution", "z", (1 + result.rate["z"].max()) / _SHELL - 1)
        reaches("redshift_distribution", "z", firm["z"].max())
        reaches("rate", "z", (1 + farthest) / _SHELL - 1)
        counted = firm["z"][firm["corrected_luminosity"] > result.luminosity_min * _SLACK]
        if len(counted):
            reaches("binned_rate", "z_max", counted.max())
    if STANDARD in reach.index:
        built_in = reach.reindex(result.excess.index[:_HISTORIES])
        is_whole["histories"] &= bool((built_in == reach[STANDARD]).all())
    return next((name for name, is_so in is_whole.items() if not is_so), None)


def _reaches_the_brightest_quarter(result: Findings) -> bool:
    flux, limit = result.bursts["flux"], result.bursts["flux_limit"]
    margins = np.sort(np.log10(flux / (limit if limit.all() else limit.clip(flux.min()))))
    if len(margins) < result.n:
        return True  # the fault is in the bursts
    top = max(margins[-max(result.n // 4, min(20, len(margins) // 2), 5)], 0)
    step = (top - min(margins[0], 0)) / 40
    return bool(np.log10(result.scan["factor"].max()) >= top - step - 1e-6 or top <= step)
