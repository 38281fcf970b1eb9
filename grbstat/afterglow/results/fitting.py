"""Fit a model to photometry."""

from __future__ import annotations

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from grbstat.afterglow.inference.problem import Problem
from grbstat.afterglow.inference.samplers.sampling import Run, available, sample
from grbstat.afterglow.inference.samplers.settings import Sampler, as_sampler
from grbstat.afterglow.models.component import Component
from grbstat.afterglow.results import saving
from grbstat.afterglow.results.diagnostics import find_warnings
from grbstat.afterglow.results.fit import Fit, write_fit
from grbstat.storage import StrPath, claim, versions

CHECKPOINT = "checkpoint.zip"


def fit(
    data: Any,
    model: Component,
    likelihood: str = "gp",
    *,
    sampler: Sampler | str | None = None,
    seed: int | None = None,
    out: StrPath | None = None,
    overwrite: bool = False,
    progress: bool = True,
    name: str | None = None,
    start: pd.DataFrame | None = None,
    **options: Any,
) -> Fit:
    """Sample the posterior of a model's parameters, and estimate its evidence.

    Parameters
    ----------
    data
        Photometry, or anything that `read` takes.
    model
        A `Jet`, a `Model` of your own, or a sum of components.
    likelihood
        ``"gp"`` or ``"chi2"``.
    sampler
        ``"multinest"``, ``"dynesty"``, ``"paper"`` (MultiNest as Aksulu et al. 2020 ran it), or a
        `Sampler`. The default is MultiNest where it is installed, and otherwise dynesty.
    seed
        The same seed gives the same samples. By default one is drawn, and kept in the result.
    out
        A folder for the result and its report. A run that was stopped there continues.
    overwrite
        Replace a finished result in `out`, or an unfinished one that cannot be continued.
    progress
        Show progress on standard error.
    name
        The burst's name in figures and tables. The default is the data's.
    start
        The ``samples`` of a fit of a similar model. Modes are looked for near them too.
    **options
        ``priors``, ``host``, ``astrometry``, ``kernel``, ``limits``, ``lyman_cut``,
        ``screen_outliers`` and ``binning``, as for `Problem`.

    Returns
    -------
    Fit
        The ``samples``, the evidence and the ``verdict``, with predictions, tables and figures.

    Examples
    --------
    >>> from grbstat import afterglow
    >>> data = afterglow.simulate(seed=1)  # with p = 2.4
    >>> fit = afterglow.fit(data, afterglow.Jet(z=1.0), seed=1, progress=False)
    >>> fit.verdict.adequate
    True
    >>> median, lower, upper = fit.summary().loc["p"]
    >>> lower < 2.4 < upper
    True
    """
    problem = Problem(data, model, likelihood, **options)
    sampler = available(as_sampler(sampler).suited_to(likelihood))
    hints = None
    if start is not None:
        known = start.reindex(columns=list(problem.names))
        hints = np.column_stack([problem.priors[key].cdf(known[key].to_numpy()) for key in known])
    run_from = partial(sample, problem, sampler, seed=seed, progress=progress, hints=hints)
    if out is None:
        return _result(problem, run_from(), name)
    with claim(out, saving.KIND, saving.FILES, overwrite=overwrite) as folder:
        checkpoint = Path(folder, CHECKPOINT)
        run = run_from(checkpoint=checkpoint, overwrite=overwrite)
        result = _result(problem, run, name)
        write_fit(result, folder)
        checkpoint.unlink(missing_ok=True)
    return result


def _result(problem: Problem, run: Run, name: str | None) -> Fit:
    samples = problem.describe(run.samples)
    gain = run.log_evidence - run.diagnostics["nested_log_evidence"]
    described, effective = problem.parameters.described, run.diagnostics["effective_samples"]
    wanted = run.sampler.samples if run.sampler.refine else 0
    package = "pymultinest" if run.sampler.name == "multinest" else "dynesty"
    return Fit(
        name=str(name or problem.data.name or problem.data.table["source"].iloc[0] or "Afterglow"),
        data=problem.data,
        samples=samples,
        log_likelihood=run.log_likelihood,
        log_evidence=float(run.log_evidence) - problem.parameters.log_prior_share,
        log_evidence_error=float(run.log_evidence_error),
        seed=run.seed,
        settings=problem.settings() | {"sampler": asdict(run.sampler)},
        diagnostics=run.diagnostics,
        warnings=find_warnings(samples, problem.priors, described, effective, gain, wanted),
        versions=versions("george", package),
        at_hand={"problem": problem},
    )
