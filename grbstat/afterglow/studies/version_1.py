"""Whether an item that grbstat 0.1.0 finished is the one that a study asks for today."""

from __future__ import annotations

import hashlib
import json
import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from grbstat import storage
from grbstat.afterglow.inference.mean import Mean
from grbstat.afterglow.inference.problem import Problem
from grbstat.afterglow.inference.samplers.settings import Sampler
from grbstat.afterglow.results.fit import load
from grbstat.afterglow.studies.items import ITEM

_SAMPLER = {
    "name": None,
    "live_points": None,
    "tolerance": 0.5,
    "efficiency": 0.8,
    "importance": False,
    "walks": 25,
    "refine": True,
    "samples": 2000,
}
#: What that version did not do.
_LATER = {"screen_outliers": False, "binning": False, "astrometry": False}
_LIVE_POINTS = {"gp": 200, "chi2": 1000}
_SETTINGS = ("likelihood", "kernel", "priors", "fixed", "host_law", "limits")
_MODEL = ("function", "z", "medium", "structure", "method", "distance")

logger = logging.getLogger(__name__)


def _sampler(sampler: Sampler) -> dict[str, Any]:
    """Return what was chosen, with that version's defaults for the rest."""
    chosen = {key: value for key, value in vars(sampler).items() if value != vars(Sampler())[key]}
    return {key: chosen.get(key, default) for key, default in _SAMPLER.items()}


def is_same_trial(arguments: Mapping[str, Any], truth: Mapping[str, float], folder: Path) -> bool:
    """Recompute a coverage test's fingerprint, which holds ln L at eight points, as 0.1.0 did."""
    options = {**arguments, **_LATER}
    sampler = options.pop("sampler")
    problem = Problem(**options)
    settings, points = problem.settings(), problem.points
    model = {key: value for key, value in settings["model"].items() if key in _MODEL}
    digest = _digest({key: settings[key] for key in _SETTINGS} | {"model": model})
    nu = Mean.of(problem.whole, problem.data.table.iloc[points.rows]).nu
    for array in (points.position, points.level, points.noise, points.is_limit, nu):
        digest.update(array.astype(np.float32).tobytes())
    for u in np.random.default_rng(0).uniform(size=(8, len(problem.names))):
        digest.update(f"{problem.log_likelihood(problem.prior_transform(u)):.6g}".encode())
    whole = _digest(["0.1.0", digest.hexdigest(), _sampler(sampler), truth])
    return whole.hexdigest() == storage.read_json(folder / ITEM)["fingerprint"]


def _digest(content: Any) -> Any:
    return hashlib.sha256(json.dumps(content, sort_keys=True, default=str).encode())


def is_same_fit(arguments: Mapping[str, Any], overwrite: bool, folder: Path) -> bool:
    """Compare a batch's saved fit with the one asked for.

    Magnitudes now have better zero points, so data that agree within their errors count as the
    same, with a warning, unless the user asks to `overwrite`.
    """
    old, options = load(folder), dict(arguments)
    sampler, name, seed = options.pop("sampler"), options.pop("name"), options.pop("seed", old.seed)
    now, then = Problem(**options).data.table, old.data.table
    options["kernel"] = options.get("kernel") or "regimes"
    again = Problem(**options | _LATER | {"data": old.data, "lyman_cut": False})
    wanted, ran = _sampler(sampler), old.settings["sampler"]
    wanted["name"] = wanted["name"] or ran["name"]
    wanted["live_points"] = wanted["live_points"] or _LIVE_POINTS[again.likelihood]
    asked = again.settings(), wanted, name, seed, len(now)
    if asked != (old.problem.settings(), ran, old.name, old.seed, len(then)):
        return False
    moved = (np.abs(now["flux"] - then["flux"]) / then["flux_err"]).max()
    is_near = all(
        np.allclose(now[column], then[column], rtol=share, atol=0)
        for column, share in (("t", 1e-6), ("nu", 0.05), ("flux_err", 0.05), ("is_limit", 0))
    )
    if not is_near or moved > 1 or (overwrite and moved > 0):
        return False
    if moved > 0:
        logger.warning(
            "%s was fitted by grbstat 0.1.0, to fluxes that now read up to %.2g σ differently. "
            "It is kept; --overwrite fits it again.",
            folder.name,
            moved,
        )
    return True
