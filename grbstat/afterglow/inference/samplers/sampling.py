"""From a problem to equally weighted samples: nested sampling, then refinement."""

from __future__ import annotations

import hashlib
import os
import secrets
import time
import warnings
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from grbstat.afterglow.inference.samplers.checkpoint import Checkpoint, stored_seed
from grbstat.afterglow.inference.samplers.dynesty import run_dynesty
from grbstat.afterglow.inference.samplers.journal import Journal, stored_nested
from grbstat.afterglow.inference.samplers.multinest import multinest_missing, run_multinest
from grbstat.afterglow.inference.samplers.refinement import refine
from grbstat.afterglow.inference.samplers.settings import Sampler, as_sampler
from grbstat.afterglow.inference.samplers.target import (
    IMPOSSIBLE,
    ModelFailure,
    Target,
    Watched,
    cube_function,
    resample,
)
from grbstat.arrays import Floats
from grbstat.errors import InputError, MissingDependencyError, RunError
from grbstat.progress import progress_bar
from grbstat.seeds import require_seed


@dataclass(frozen=True)
class Run:
    """A finished run.

    Attributes
    ----------
    samples : ndarray, shape (n, n_parameters)
        Equally weighted, in random order.
    log_likelihood : ndarray, shape (n,)
    log_evidence, log_evidence_error : float
        The best estimate of ln Z, and its standard error.
    sampler : Sampler
        The settings, with the name of the sampler that ran.
    seed : int
    diagnostics : dict
        ``effective_samples``, ``calls``, ``seconds``, ``resumed`` and ``nested_log_evidence``.
    """

    samples: Floats
    log_likelihood: Floats
    log_evidence: float
    log_evidence_error: float
    sampler: Sampler
    seed: int
    diagnostics: dict[str, float]


def sample(
    target: Target,
    sampler: Sampler | str | None = None,
    *,
    seed: int | None = None,
    checkpoint: Path | None = None,
    overwrite: bool = False,
    progress: bool = True,
    hints: Floats | None = None,
) -> Run:
    """Sample a posterior and estimate its evidence.

    Parameters
    ----------
    target : Target
    sampler : Sampler or {"multinest", "dynesty", "paper"}, optional
    seed : int, optional
        By default the checkpoint's, or else a random one.
    checkpoint : Path, optional
        A file in which the run keeps its state, and from which it continues.
    overwrite : bool
        Discard a checkpoint that is damaged or belongs to other inputs, instead of raising.
    progress : bool
    hints : ndarray, optional
        Points of the unit cube near which to look for modes too; NaN is any value.
    """
    started = time.monotonic()
    if any(int(os.environ.get(name, "1")) > 1 for name in ("OMPI_COMM_WORLD_SIZE", "PMI_SIZE")):
        raise InputError(
            "grbstat does not run under mpirun: every rank would repeat the same fit. One fit uses "
            "a machine's cores by itself, and batch, explore and coverage take --workers."
        )
    sampler = available(as_sampler(sampler))
    dimensions = len(target.names)
    if not 0 < dimensions < sampler.n_live / 2:
        raise InputError(
            f"A fit needs at least one free parameter, and over two live points for each; "
            f"this one has {dimensions} and {sampler.n_live}."
        )
    try:
        seed, store = _prepare(target, sampler, seed, checkpoint)
    except RunError:
        if not (overwrite and checkpoint):
            raise
        checkpoint.unlink(missing_ok=True)
        seed, store = _prepare(target, sampler, seed, checkpoint)
    resumed = checkpoint is not None and checkpoint.exists()
    nested_seed, refinement_seed = np.random.SeedSequence(seed).generate_state(2).tolist()
    rng = np.random.default_rng(refinement_seed)
    label = f"{sampler.name}, resumed" if resumed else sampler.name
    journal: Journal | None = None
    with progress_bar(label if progress else None, unit=" calls", unit_scale=True) as bar:

        def tick(calls: int, best: float) -> None:
            if best > IMPOSSIBLE:
                bar.set_postfix_str(f"best ln L {best:.1f}", refresh=False)
            bar.update(calls - bar.n)
            if journal is not None:
                journal.save_if_due()

        likelihood = Watched(cube_function(target), tick)
        run = run_multinest if sampler.name == "multinest" else run_dynesty
        try:
            nested = stored_nested(store) or run(
                likelihood, dimensions, sampler, nested_seed, store
            )
            draws = nested
            if sampler.refine:
                bar.set_description_str("refining", refresh=False)
                if store is not None:
                    likelihood.journal = journal = Journal(nested, store)
                draws = refine(likelihood, nested, sampler, rng, hints)
        except ModelFailure as failure:
            raise failure.explain(target) from failure.__cause__
    count = len(draws.weights) if sampler.refine else max(round(draws.effective_samples), 500)
    rows = resample(draws.weights, count, rng)
    diagnostics = {
        "effective_samples": round(draws.effective_samples),
        "calls": likelihood.calls,
        "seconds": round(time.monotonic() - started, 2),
        "resumed": resumed,
        "nested_log_evidence": nested.log_evidence,
    }
    return Run(
        np.array([np.array(target.prior_transform(u)) for u in draws.cube[rows]]),
        draws.log_likelihood[rows],
        draws.log_evidence,
        draws.log_evidence_error,
        sampler,
        seed,
        diagnostics,
    )


def available(sampler: Sampler) -> Sampler:
    """Return the settings with the name of a sampler that can run."""
    if sampler.name == "dynesty":
        return sampler
    missing = multinest_missing()
    if missing is None:
        return replace(sampler, name="multinest")
    if sampler.name == "multinest":
        raise MissingDependencyError(missing)
    warnings.warn(f"This fit runs on dynesty, which is slower. {missing}", stacklevel=3)
    return replace(sampler, name="dynesty")


def _prepare(
    target: Target, sampler: Sampler, seed: int | None, path: Path | None
) -> tuple[int, Checkpoint | None]:
    """Return the seed and the checkpoint, having checked that the run can continue from it."""
    if seed is None:
        seed = stored_seed(path) if path and path.exists() else secrets.randbelow(2**31)
    require_seed(seed)
    seed = int(seed)
    if path is None:
        return seed, None
    inputs = f"{target.fingerprint()} {sampler} {seed}"
    checkpoint = Checkpoint(path, hashlib.sha256(inputs.encode()).hexdigest(), seed)
    checkpoint.read()
    return seed, checkpoint
