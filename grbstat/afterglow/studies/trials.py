"""The coverage test: fit bursts of known parameters, and see where the truths fall."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from numbers import Number
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from grbstat import storage
from grbstat.afterglow.data import Photometry, read
from grbstat.afterglow.inference.gp.kernels import REGIMES, find_kernel, suited
from grbstat.afterglow.inference.gp.points import Points
from grbstat.afterglow.inference.parameters import in_use
from grbstat.afterglow.inference.problem import Problem
from grbstat.afterglow.inference.samplers.settings import Sampler, as_sampler
from grbstat.afterglow.models.component import Component
from grbstat.afterglow.models.parameter import Parameter
from grbstat.afterglow.results.fitting import fit
from grbstat.afterglow.studies import items, reporting, version_1
from grbstat.afterglow.studies.bursts import Burst, given_bursts, simulated_bursts
from grbstat.afterglow.studies.calibration import PROBABILITIES, Coverage
from grbstat.afterglow.studies.simulation import (
    Simulator,
    default_jet,
    synthetic_priors,
    with_method,
)
from grbstat.arrays import Floats
from grbstat.errors import InputError, RunError
from grbstat.parallel import Workers, checked_workers
from grbstat.progress import progress_bar
from grbstat.seeds import require_seed
from grbstat.storage import StrPath

_MARGINALS = "marginals.json"


def coverage(
    bursts: int | StrPath | Sequence[Any] | Mapping[str, Any] = 100,
    model: Component | None = None,
    *,
    like: Any = None,
    truth: str | Component | None = None,
    systematics: Iterable[str] = (),
    likelihoods: Iterable[str] = ("chi2", "gp"),
    kernels: Iterable[Any] = (),
    priors: Mapping[str, Any] | None = None,
    sampler: Sampler | str | None = None,
    seed: int = 0,
    workers: Workers = None,
    out: StrPath | None = None,
    overwrite: bool = False,
    progress: bool = True,
) -> Coverage:
    """Count how often credible intervals hold the truth (Section 3 of Aksulu et al. 2020).

    Parameters
    ----------
    bursts
        How many to draw from the priors. Or your own: a list or dict of ``(photometry, truth)``,
        where truth is a dict of parameters and a third entry may be that burst's model; or a
        table's file, with a column ``file`` and one for each true parameter.
    model
        The model to fit; by default a top hat in a uniform medium, at the z of `like` or z = 1.
    like, systematics
        The observing schedule and what is added to it, as for `simulate`.
    truth
        What makes the bursts, if not `model`: ``"direct"``, ``"table"``, or another model with the
        same parameters.
    likelihoods, kernels
        Each burst is fitted with each likelihood, and ``"gp"`` with each kernel (by default, the
        default kernel).
    priors
        Priors or fixed values in place of Table 1 of Aksulu et al. (2020), for both the draws and
        the fits.
    sampler
        As for `fit`.
    seed
        Each burst's and each fit's seed follows from this and its name.
    workers
        A number of local processes (by default one a core), a Dask scheduler's address, or a Dask
        client. The results do not depend on it.
    out
        A folder for the fits, tables, figures and report.html. The same call continues a study
        that was stopped there, and one with more bursts or kernels adds to it.
    overwrite
        Repeat the fits in `out` whose data or settings have changed, instead of raising.
    progress
        Show progress on standard error.

    Returns
    -------
    Coverage
        Where each truth fell, with the ``summary()``, the ``tests()`` and figures.

    Examples
    --------
    A real test takes about 100 bursts, and ``like=`` your own photometry.

    >>> from grbstat import afterglow
    >>> curve = afterglow.models.BrokenPowerLaw(0, t="1 d", nu="1 keV", flux_range=(1e-4, 1e-2))
    >>> found = afterglow.coverage(
    ...     2, curve, likelihoods=["gp"], priors={"beta": 1.0}, workers=1, progress=False
    ... )
    >>> found.summary()["bursts"].droplevel("fit").to_dict()
    {'flux_0': 2, 'alpha_1': 2}
    """
    require_seed(seed)
    workers, sampler = checked_workers(workers), as_sampler(sampler)
    like = like if like is None or isinstance(like, Photometry) else read(like)
    systematics, priors = _as_list(systematics), dict(priors or {})
    likelihoods, kernels = _as_list(likelihoods), _as_list(kernels)
    methods = _methods(likelihoods, kernels)
    settings: dict[str, Any] = {"seed": seed, "sampler": asdict(sampler)}
    if isinstance(bursts, Number):
        model = model or default_jet(like)
        source = _source(model, truth)
        chosen = synthetic_priors(model, priors) | priors
        own = {name: chosen.get(name, each.prior) for name, each in in_use(model, chosen).items()}
        known = simulated_bursts(Simulator(source, own, like, systematics), bursts, seed)
        schedule = "the default" if like is None else f"{like.name or 'given'}, {len(like)} points"
        settings |= {"truth": source.settings(), "schedule": schedule, "systematics": systematics}
    elif like is not None or truth is not None or systematics:
        raise InputError("like, truth and systematics are for simulated bursts, not given ones.")
    else:
        known = given_bursts(bursts, model)
    if not kernels and "gp" in likelihoods:
        positions = (Points.of(burst.data.table).position for burst in known.values())
        if all(suited(None, position).name == "common" for position in positions):
            methods = _methods(likelihoods, ["common"])

    prepared, labels, described = {}, {}, dict[str, Parameter]()
    with progress_bar("bursts" if progress else None, len(known)) as bar:
        for name, burst in known.items():
            burst = burst._replace(model=burst.model or model)
            for label, options in _with_priors(methods, burst, priors).items():
                prepared[f"{name}-{label}"], problem = _prepare(name, burst, options, sampler)
                labels[f"{name}-{label}"] = name, label
                described |= problem.parameters.described
                _record(settings.setdefault(label, {}), problem.settings())
            bar.update()

    with ExitStack() as stack:
        where = out or stack.enter_context(tempfile.TemporaryDirectory(prefix="grbstat"))
        files = ("fits", *reporting.FILES)
        folder = stack.enter_context(
            items.claim_study(where, reporting.KIND, files, overwrite=overwrite)
        )
        finished, failures = items.run_items(
            _fit_burst,
            prepared,
            _read_marginals,
            folder / "fits",
            seed=seed,
            workers=workers,
            overwrite=overwrite,
            progress=progress,
        )
        if not finished:
            raise RunError(" ".join(items.failure_lines(failures)[:3]))
        rows = {labels[key]: own for key, own in finished.items()}
        result = Coverage(*_collected(rows), failures, described)
        if out:
            reporting.write_coverage(result, settings, folder)
    items.warn_of(failures)
    return result


def _record(shared: dict[str, Any], own: Mapping[str, Any]) -> None:
    for key, value in own.items():
        if shared.setdefault(key, value) != value:
            shared[key] = "differs from burst to burst"


def _as_list(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _source(model: Component, truth: str | Component | None) -> Component:
    if isinstance(truth, str) and any(hasattr(part, "method") for part in model.parts):
        return with_method(model, truth)
    if not isinstance(truth, Component | None):
        raise InputError(f"truth must be a model or, for a Jet, 'table' or 'direct': {truth!r}.")
    return truth or model


def _methods(likelihoods: list[str], kernels: list[Any]) -> dict[str, dict[str, Any]]:
    """Return the arguments of each way to fit, under a label such as chi2 or gp-paper."""
    if not likelihoods or not set(likelihoods) <= {"chi2", "gp"}:
        raise InputError(f"likelihoods must be 'chi2', 'gp' or both, not {likelihoods!r}.")
    if kernels and "gp" not in likelihoods:
        raise InputError("Kernels belong to the gp likelihood, which this study leaves out.")
    methods: dict[str, dict[str, Any]] = {}
    if "chi2" in likelihoods:
        methods["chi2"] = {"likelihood": "chi2"}
    for kernel in map(find_kernel, kernels or [None]) if "gp" in likelihoods else ():
        options = {"likelihood": "gp", "kernel": kernel}
        if methods.setdefault(f"gp-{kernel.name}", options) != options:
            raise InputError(f"Two kernels are named {kernel.name}. Give each its own name.")
    return methods


def _with_priors(
    methods: Mapping[str, dict[str, Any]], burst: Burst, priors: Mapping[str, Any]
) -> dict[str, dict[str, Any]]:
    """Give each method the priors, less those that only the other methods' kernels have."""
    own = {
        label: set(options["kernel"].parameters(REGIMES))
        for label, options in methods.items()
        if "kernel" in options
    }
    chosen = (synthetic_priors(burst.model, priors) if burst.model else {}) | dict(priors)
    result = {}
    for label, options in methods.items():
        foreign = set().union(*own.values()) - own.get(label, set())
        result[label] = options | {"priors": {k: v for k, v in chosen.items() if k not in foreign}}
    return result


def _prepare(
    name: str, burst: Burst, options: dict[str, Any], sampler: Sampler
) -> tuple[items.Item, Problem]:
    if burst.model is None:
        raise InputError(f"Burst {name} needs a model to fit, with its redshift or distance.")
    problem = Problem(burst.data, burst.model, **options)
    free = [key for key in in_use(burst.model, options["priors"]) if key in problem.priors]
    if not free:
        raise InputError("A coverage test needs a free parameter, and these priors fix them all.")
    if missing := [key for key in free if key not in burst.truth]:
        raise InputError(
            f"Burst {name} has no true {missing[0]}. It has: {', '.join(burst.truth)}."
        )
    for key in free:
        if not problem.priors[key].low <= burst.truth[key] <= problem.priors[key].high:
            raise InputError(
                f"Burst {name} has {key} = {burst.truth[key]:g}, which no interval can hold: "
                f"its prior is {problem.priors[key]}. Widen the prior."
            )
    for key, value in problem.fixed.items():
        if not np.isclose(burst.truth.get(key, value), value, rtol=1e-4, atol=0):
            raise InputError(
                f"Burst {name} has {key} = {burst.truth[key]:g}, but the fit fixes it at "
                f"{value:g}. Set its true value among the priors."
            )
    truth = {key: burst.truth[key] for key in free}
    arguments = {"data": burst.data, "model": burst.model, "sampler": sampler, **options}
    fingerprint = items.fingerprint(problem, sampler, truth)
    is_inherited = partial(version_1.is_same_trial, arguments, truth)
    return items.Item((arguments, truth), fingerprint, is_inherited), problem


def _fit_burst(job: tuple[dict[str, Any], dict[str, float]], seed: int) -> items.Files:
    """Fit a burst, and return each parameter's quantiles and the truth's place among them."""
    arguments, truth = job
    result = fit(**arguments, seed=seed, progress=False)
    rows = []
    for name, value in truth.items():
        samples, prior = result.samples[name].to_numpy(), result.priors[name]
        lower, median, upper = np.quantile(samples, [0.025, 0.5, 0.975]).tolist()
        rows.append(
            {
                "parameter": name,
                "truth": value,
                "rank": float((samples < value).mean()),
                "median": median,
                "lower": lower,
                "upper": upper,
                "is_log": prior.is_log,
                "width": float(np.log10(upper / lower)) if prior.is_log else upper - lower,
                "prior_share": float(prior.cdf(upper) - prior.cdf(lower)),
                "log_evidence": result.log_evidence,
                "effective_samples": int(result.diagnostics["effective_samples"]),
                "quantiles": np.quantile(samples, PROBABILITIES).tolist(),
            }
        )
    return {_MARGINALS: json.dumps(rows).encode()}


def _read_marginals(folder: Path) -> list[dict[str, Any]]:
    return list(storage.read_json(folder / _MARGINALS))


def _collected(
    finished: Mapping[tuple[str, str], list[dict[str, Any]]],
) -> tuple[pd.DataFrame, Floats]:
    table = pd.DataFrame(
        {"burst": burst, "fit": label, **row}
        for (burst, label), rows in finished.items()
        for row in rows
    )
    quantiles = np.array(table.pop("quantiles").tolist())
    return table, quantiles
