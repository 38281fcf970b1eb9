"""Run dynesty in this process, with a checkpoint of plain arrays in place of its pickle."""

from __future__ import annotations

import warnings

import numpy as np

from grbstat.afterglow.inference.samplers.checkpoint import Checkpoint, pack, unpack
from grbstat.afterglow.inference.samplers.settings import Sampler
from grbstat.afterglow.inference.samplers.target import Draws, Watched, nested_draws
from grbstat.arrays import Floats

STATE = "dynesty.npz"


def run_dynesty(
    likelihood: Watched, dimensions: int, sampler: Sampler, seed: int, checkpoint: Checkpoint | None
) -> Draws:
    """Sample ``likelihood`` over the unit cube, continuing from ``checkpoint`` if it has begun.

    The dead and the live points are a nested run's whole state. A new dynesty sampler continues
    from the live ones, and the weights are worked out here from both.
    """
    from dynesty import NestedSampler

    n_live = sampler.n_live
    stored = checkpoint.read() if checkpoint else {}
    dead: list[Floats] = []  # rows of the cube's coordinates, then ln L
    if stored:
        state = unpack(stored[STATE])
        dead, live = list(state["dead"]), state["live"]
        rng = np.random.default_rng([seed, len(dead)])
    else:
        rng = np.random.default_rng(seed)
        cube = rng.random((n_live, dimensions))
        live = np.column_stack([cube, [likelihood.evaluate(u) for u in cube]])
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "All the initial likelihood values are the same")
        nested = NestedSampler(
            likelihood.evaluate,
            np.asarray,
            dimensions,
            nlive=n_live,
            sample="rwalk",
            walks=sampler.walks,
            live_points=[live[:, :-1].copy(), live[:, :-1].copy(), live[:, -1].copy()],
            # Without this, a continued run would begin by drawing from the whole cube.
            first_update={"min_ncall": 0, "min_eff": 101.0} if len(dead) > 2 * n_live else None,
            rstate=rng,
        )
    # dynesty's wrappers of the two functions print every exception, Ctrl-C included.
    nested.loglikelihood.loglikelihood, nested.prior_transform = likelihood.evaluate, np.asarray

    def live_rows() -> Floats:
        return np.column_stack([nested.live_u, nested.live_logl])

    log_shell = np.log(-np.expm1(-1 / n_live))
    log_masses = [row[-1] + log_shell - i / n_live for i, row in enumerate(dead)]
    log_evidence = np.logaddexp.reduce(log_masses, initial=-np.inf)
    with warnings.catch_warnings():
        # It warns of its own evidence and stopping rule, neither of which is used.
        warnings.filterwarnings("ignore", module="dynesty")
        for point in nested.sample(dlogz=0.0, add_live=False, save_bounds=False):
            log_masses.append(point.loglstar + log_shell - len(dead) / n_live)
            log_evidence = np.logaddexp(log_evidence, log_masses[-1])
            dead.append(np.append(point.ustar, point.loglstar))
            log_left = nested.live_logl.max() - len(dead) / n_live
            if np.logaddexp(0.0, log_left - log_evidence) < sampler.tolerance:
                break
            if checkpoint is not None and checkpoint.due():
                checkpoint.write({STATE: pack(dead=dead, live=live_rows())})
    rows = np.vstack([*dead, live_rows()])
    log_mass = np.append(log_masses, nested.live_logl - len(dead) / n_live - np.log(n_live))
    log_evidence = np.logaddexp.reduce(log_mass)
    weights = np.exp(log_mass - log_evidence)
    return nested_draws(rows[:, :-1], rows[:, -1], weights, float(log_evidence), n_live)
