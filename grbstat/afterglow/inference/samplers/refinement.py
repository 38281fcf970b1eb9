"""Correct a nested run with Markov chains that start from its samples.

MultiNest's ellipsoids clip a curved posterior, which narrows the tails and raises ln Z by 2 to 5
on real bursts. Chains forget that error. Mixtures fitted to them propose their moves, and the
same proposals give the evidence by bridge sampling (Meng & Wong 1996).
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_expit, logsumexp, ndtr

from grbstat.afterglow.inference.samplers import moves
from grbstat.afterglow.inference.samplers.mixture import fit_mixture
from grbstat.afterglow.inference.samplers.scouting import find_modes
from grbstat.afterglow.inference.samplers.settings import Sampler
from grbstat.afterglow.inference.samplers.target import IMPOSSIBLE, Draws, Watched, resample
from grbstat.afterglow.inference.samplers.warp import Warp
from grbstat.arrays import Floats

#: The far end of a curved ridge takes this long to fill, and no test notices it.
_FEWEST_STEPS = 200
_FIRST_ROUND = 16  # steps
#: Powers of the likelihood by which some samples are widened first, since chains leave a tail far
#: sooner than they find it.
_POWERS = (0.4, 0.4, 0.55, 0.75)
_SNAPSHOTS = 8  # of the chains, in each round
_KEPT = 4  # samples in the result, for each effective one that was asked for
_TRAINING_POINTS = 2000


@dataclass
class _Round:
    """Snapshots of the chains, and ln(posterior / proposal) at their states and at fresh draws.

    The last axis of `states` holds the cube's coordinates, then ln L.
    """

    steps: int
    states: Floats
    at_states: Floats
    at_draws: Floats


def refine(
    likelihood: Watched,
    nested: Draws,
    sampler: Sampler,
    rng: np.random.Generator,
    hints: Floats | None = None,
) -> Draws:
    """Run chains until they stop drifting and hold enough effective samples, or give up.

    The chains are in two halves, and each half's mixtures are fitted to the other's states: a
    chain that shaped its own proposal would leave the tails too readily.
    """
    d = nested.cube.shape[1]
    half = round(np.clip(8 * d, 128, 256) * max(sampler.samples / 1000, 0.25) ** 0.7)
    start, modes = _starting_points(likelihood, nested, 2 * half, sampler.n_live, hints, rng)
    chains = start[: 2 * half].reshape(2, half, -1)
    training = [start[:_TRAINING_POINTS, :-1]] * 2
    rounds: list[_Round] = []
    steps, effective = 0, 0.0
    while True:
        growth = np.clip(sampler.samples / max(effective, 1) - 0.9, 0.15, 0.45)
        length = _FIRST_ROUND * math.ceil(min(1 + growth * steps, 400) / _FIRST_ROUND)
        fitted = _fit_proposals(training, 2 * half + effective, modes, rng)
        rounds.append(_run_round(likelihood, chains, *fitted, length, 1.0, rng))
        steps += length
        while len(rounds) > 1 and sum(each.steps for each in rounds[1:]) >= 0.6 * steps:
            del rounds[0]  # the tails fill slowly, so the first third is left out
        history = _evenly(rounds)
        training = _training_points(history, rng)
        if len(rounds) < 2:
            continue
        states = _scores(history)
        effective = _effective_samples(states)
        if steps < min(_FEWEST_STEPS, sampler.most_steps) or (
            effective < sampler.samples and steps < sampler.most_steps
        ):
            continue
        middle = len(rounds) // 2
        (first, error), (last, _) = _bridge(rounds[:middle]), _bridge(rounds[middle:])
        # A rising evidence means that the chains have found a mode that they lacked.
        growing = abs(last - first) > max(0.15, 4 * error)
        if steps >= sampler.most_steps or not (growing or _is_drifting(states, sampler.samples)):
            break
        if growing:
            del rounds[:middle]
    log_evidence, error = _bridge(rounds)
    count = min(len(history), math.ceil(_KEPT * sampler.samples / (2 * half)))
    kept = history[np.linspace(len(history) - 1, 0, count).round().astype(int)]
    rows, effective = kept.reshape(-1, d + 1), min(effective, kept[..., 0].size)
    weights, error = np.full(len(rows), 1 / len(rows)), math.hypot(error, (last - first) / 2)
    return Draws(rows[:, :-1], rows[:, -1], weights, log_evidence, error, effective)


def _training_points(history: Floats, rng: np.random.Generator) -> list[Floats]:
    """Return, for each half of the chains, some of the other half's past points."""
    points = history[..., :-1].swapaxes(0, 1).reshape(2, -1, history.shape[-1] - 1)
    return [rng.permutation(points[other])[:_TRAINING_POINTS] for other in (1, 0)]


def _fit_proposals(
    training: list[Floats], worth: float, modes: int, rng: np.random.Generator
) -> tuple[list[Warp], list[moves.Proposal]]:
    warps = [Warp.of(points) for points in training]
    scores = [warp.from_cube(points) for warp, points in zip(warps, training, strict=True)]
    blocks = moves.find_blocks(np.vstack([each[:1000] for each in scores]))
    return warps, [moves.fit_proposal(each, blocks, worth, modes, rng) for each in scores]


def _widened(likelihood: Watched, rows: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Return samples from `count` chains that start at `rows` and feel a weaker likelihood."""
    chains, training = rows[: count // 2 * 2].reshape(2, count // 2, -1).copy(), [rows[:, :-1]] * 2
    for power in _POWERS:
        fitted = _fit_proposals(training, count, 0, rng)
        history = _run_round(likelihood, chains, *fitted, _FIRST_ROUND, power, rng).states
        training = _training_points(history, rng)
    return history.reshape(-1, rows.shape[1])


def _starting_points(
    likelihood: Watched,
    nested: Draws,
    count: int,
    effort: int,
    hints: Floats | None,
    rng: np.random.Generator,
) -> tuple[Floats, int]:
    """Return shuffled samples, and the number of newly found modes.

    A tenth of the samples are in each of those. Of the rest, half are widened, and up to a third
    are `hints`.
    """
    n_chains, count = count, max(count, _TRAINING_POINTS)
    rows = np.column_stack([nested.cube, nested.log_likelihood])
    rows = rows[resample(nested.weights, count, rng)]
    wide = _widened(likelihood, rows, n_chains // 2, rng)
    rows[::2] = wide[rng.integers(len(wide), size=len(rows[::2]))]
    if hints is not None:
        # A similar model's posterior may reach along a ridge that would take these chains long.
        own, drawn = rows[1::3], hints[rng.integers(len(hints), size=len(rows[1::3]))]
        drawn = np.where(np.isnan(drawn), own[:, :-1], drawn.clip(1e-12, 1 - 1e-12))
        drawn = np.column_stack([drawn, likelihood.many(drawn)])
        is_likely = drawn[:, -1] > np.quantile(rows[:, -1], 0.1)
        own[is_likely] = drawn[is_likely]
    modes = find_modes(likelihood, rows, fit_mixture(rows[:, :-1], 4, rng), effort, hints, rng)
    share = count // 10
    for i, mode in enumerate(modes):
        # A mode is curved and may touch an edge: fold the draws back in, and keep the best.
        folded = 1 - np.abs(1 - np.abs(mode.draw(4 * share, rng)))
        draws = np.column_stack([folded, likelihood.many(folded)])
        best = draws[np.argsort(draws[:, -1])[-share:]]
        possible = best[best[:, -1] > IMPOSSIBLE]
        rows[i * share : i * share + len(possible)] = possible
    return rng.permutation(rows), len(modes)


def _run_round(
    likelihood: Watched,
    chains: Floats,
    warps: list[Warp],
    proposals: list[moves.Proposal],
    steps: int,
    power: float,
    rng: np.random.Generator,
) -> _Round:
    """Move `chains` in place under Metropolis's rule."""
    scores = np.array([warp.from_cube(chains[i, :, :-1]) for i, warp in enumerate(warps)])
    heights = power * chains[..., -1] + [warp.to_cube(scores[i])[1] for i, warp in enumerate(warps)]
    moved, trial = np.empty_like(scores), np.empty_like(chains)
    log_odds, log_density, log_volume = np.empty((3, *heights.shape))
    states, at_states, at_draws = [], [], []
    for step in range(steps):
        where, what = moves.CYCLE[step % len(moves.CYCLE)]
        for i, (warp, q) in enumerate(zip(warps, proposals, strict=True)):
            moved[i], log_odds[i], log_density[i] = moves.propose(q, scores[i], where, what, rng)
            trial[i, :, :-1], log_volume[i] = warp.to_cube(moved[i])
        trial[..., -1] = likelihood.many(trial.reshape(heights.size, -1)[:, :-1]).reshape(2, -1)
        found = power * trial[..., -1] + log_volume
        if what == moves.FRESH and where in (moves.JOINT, moves.EVERY):
            at_states.append((heights - log_density).ravel())
            at_draws.append((found - log_density + log_odds).ravel())
        taken = found - heights + log_odds > -rng.exponential(size=heights.shape)
        scores[taken], heights[taken], chains[taken] = moved[taken], found[taken], trial[taken]
        if (step + 1) % (steps // _SNAPSHOTS) == 0:
            states.append(chains.copy())
    return _Round(steps, np.array(states), np.array(at_states), np.array(at_draws))


def _evenly(rounds: list[_Round]) -> Floats:
    """Return up to 32 of the rounds' snapshots, about evenly spaced in steps."""
    states = np.concatenate([each.states for each in rounds])
    times = np.cumsum(np.repeat([each.steps for each in rounds], _SNAPSHOTS))
    return states[np.unique(np.searchsorted(times, np.linspace(times[0], times[-1], 32)))]


def _scores(snapshots: Floats) -> Floats:
    """Return the parameters' normal scores (Vehtari et al. 2021), by snapshot and chain.

    In the parameters themselves, one chain in a far mode of no weight would outweigh all the rest.
    """
    states = snapshots.reshape(len(snapshots), -1, snapshots.shape[-1])[..., :-1]
    levels = np.linspace(-2.2, 2.2, 12)
    knots = np.quantile(states[::3], ndtr(levels), axis=(0, 1))
    return np.stack([np.interp(states[..., i], x, levels) for i, x in enumerate(knots.T)], axis=-1)


def _is_drifting(states: Floats, wanted: int) -> bool:
    """Test whether any parameter's mean or tails differ between early and late snapshots.

    A drift does not count if it would be lost in the noise of the `wanted` number of samples.
    """
    features = np.concatenate([states, np.abs(states) > 1.96], axis=2)
    half = len(states) // 2
    change = features[half:].mean(axis=0) - features[:half].mean(axis=0)
    error = change.std(axis=0) / math.sqrt(len(change))
    error = np.maximum(error, features.std(axis=(0, 1)) / math.sqrt(wanted))
    return bool((np.abs(change.mean(axis=0)) > 3.5 * error).any())


def _effective_samples(states: Floats) -> float:
    """Return the effective size for the worst parameter, from the scatter of the chains' means.

    One sample a chain is taken off, so chains that never left their starts count for nothing.
    """
    per_chain = states.var(axis=(0, 1)) / states.mean(axis=0).var(axis=0)
    return float(states.shape[1] * (min(per_chain.min(), len(states)) - 1))


def _bridge(rounds: list[_Round]) -> tuple[float, float]:
    """Return ln Z and its standard error, from both kinds of fresh draw.

    Every term lies between 0 and 1, so a tail that a mixture misses cannot dominate the
    estimate as it would in importance sampling.
    """
    at_draws = np.concatenate([each.at_draws for each in rounds]).ravel()
    at_states = np.concatenate([each.at_states for each in rounds])  # a column for each chain
    log_evidence = float(np.median(at_states))
    for _ in range(100):
        change = logsumexp(log_expit(at_draws - log_evidence))
        change -= logsumexp(log_expit(log_evidence - at_states))
        log_evidence += change
        if abs(change) < 1e-3:
            break
    terms = expit(at_draws - log_evidence), expit(log_evidence - at_states).mean(axis=0)
    variance = sum(each.var() / max(each.mean() ** 2, 1e-300) / len(each) for each in terms)
    return log_evidence, math.sqrt(variance)
