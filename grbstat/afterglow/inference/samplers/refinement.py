"""Correct a nested run with Markov chains that start from its samples.

MultiNest's ellipsoids clip a curved posterior, which narrows the tails and raises ln Z by 2 to 5
on real bursts. Chains forget that error. A mixture fitted to them proposes their moves, and the
same proposals give the evidence by bridge sampling (Meng & Wong 1996).
"""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass, field

import numpy as np
from scipy.special import expit, log_expit, logsumexp

from grbstat.afterglow.inference.samplers.mixture import Mixture, fit_mixture
from grbstat.afterglow.inference.samplers.scouting import find_modes
from grbstat.afterglow.inference.samplers.target import IMPOSSIBLE, Draws, Watched, resample
from grbstat.arrays import Floats

#: Steps of each chain; three times as many while the evidence still moves. A posterior that has
#: not mixed by then gets a warning, through its few effective samples.
MOST_STEPS = 400
_SNAPSHOTS = 3  # of the chains, in each round
_KEPT = 8  # snapshots in the result
_TRAINING_POINTS = 5000


@dataclass
class _Round:
    """Snapshots of the chains, and ln(posterior / mixture) at their states and at fresh draws."""

    steps: int
    states: list[Floats] = field(default_factory=list)  # the cube's coordinates, then ln L
    at_states: list[Floats] = field(default_factory=list)
    at_draws: list[Floats] = field(default_factory=list)


def refine(likelihood: Watched, nested: Draws, samples: int, rng: np.random.Generator) -> Draws:
    """Run chains until they stop drifting and hold `samples` effective samples, or give up.

    There are half as many chains as `samples`, so each must forget where it began. They are in
    two halves, and each half's mixture is fitted to the other's states: a chain that shaped its
    own proposal would leave the tails too readily.
    """
    dimensions, half = nested.cube.shape[1], samples // 4
    # A component has about d²/2 numbers, and more components than the chains can fix are noise.
    components = int(np.clip(7 * half / dimensions**2, 2, 12))
    start, modes = _starting_points(likelihood, nested, 2 * half, components, rng)
    chains = start[: 2 * half].reshape(2, half, -1)
    training = [start[:_TRAINING_POINTS, :-1]] * 2
    components += modes
    rounds: list[_Round] = []
    steps = 0
    for number in itertools.count():
        mixtures = [fit_mixture(points, components, rng) for points in training]
        cycles = max(_SNAPSHOTS, dimensions // 3, min(steps, MOST_STEPS) // 16)
        rounds.append(_run_round(likelihood, chains, mixtures, cycles, rng))
        steps += rounds[-1].steps
        if number <= (4 if modes else 1):
            del rounds[:-1]  # the chains are still leaving their starts, or filling new modes
        while len(rounds) > 2 and sum(each.steps for each in rounds[1:]) >= 2 * steps / 3:
            del rounds[0]  # the tails fill slowly, so the first third is left out
        history = np.array([state for each in rounds for state in each.states])
        training = [
            rng.permutation(history[:, other, :, :-1].reshape(-1, dimensions))[:_TRAINING_POINTS]
            for other in (1, 0)
        ]
        if len(rounds) < 2:
            continue
        kept = history[np.unique(np.linspace(0, len(history) - 1, _KEPT).round().astype(int))]
        states = _watched(kept)
        effective = _effective_samples(states)
        (first, error), (last, _) = _bridge(rounds[:1]), _bridge(rounds[-1:])
        # A rising evidence means that the chains have found a mode that they lacked.
        growing = abs(last - first) > max(0.1, 4 * error)
        drifting = growing or _is_drifting(states)
        if steps >= MOST_STEPS * (3 if growing else 1) or (effective >= samples and not drifting):
            break
        if growing:
            del rounds[: len(rounds) // 2]
    log_evidence, error = _bridge(rounds)
    error = math.hypot(error, last - first)
    rows = kept.reshape(-1, dimensions + 1)
    weights = np.full(len(rows), 1 / len(rows))
    return Draws(rows[:, :-1], rows[:, -1], weights, log_evidence, error, effective)


def _starting_points(
    likelihood: Watched, nested: Draws, count: int, components: int, rng: np.random.Generator
) -> tuple[Floats, int]:
    """Return shuffled samples, a tenth of them in each newly found mode, and count those modes."""
    count = max(count, _TRAINING_POINTS)
    rows = np.column_stack([nested.cube, nested.log_likelihood])
    rows = rows[resample(nested.weights, count, rng)]
    modes = find_modes(likelihood, rows, fit_mixture(rows[:, :-1], components, rng), rng)
    share = count // 10
    for i, mode in enumerate(modes):
        # A mode is curved and may touch an edge: fold the draws back in, and keep the best.
        folded = 1 - np.abs(1 - np.abs(mode.draw(4 * share, rng)))
        draws = _evaluated(likelihood, folded)
        best = draws[np.argsort(draws[:, -1])[-share:]]
        possible = best[best[:, -1] > IMPOSSIBLE]
        rows[i * share : i * share + len(possible)] = possible
    return rng.permutation(rows), len(modes)


def _run_round(
    likelihood: Watched,
    chains: Floats,
    mixtures: list[Mixture],
    cycles: int,
    rng: np.random.Generator,
) -> _Round:
    """Move `chains` in place by cycles of four steps, each under Metropolis's rule.

    A fresh draw from the mixture and a near one are both reversible under the mixture, so they
    are accepted by the ratio of the posterior to it. A random walk's step and a redrawn
    coordinate then fill the tails that the mixture lacks.
    """
    result = _Round(4 * cycles)
    snapshots = {cycles * (i + 1) // _SNAPSHOTS - 1 for i in range(_SNAPSHOTS)}
    for cycle in range(cycles):
        for rows, mixture in zip(chains, mixtures, strict=True):
            fresh = _evaluated(likelihood, mixture.draw(len(rows), rng))
            ratio, fresh_ratio = _log_ratio(rows, mixture), _log_ratio(fresh, mixture)
            result.at_states.append(ratio)
            result.at_draws.append(fresh_ratio)
            ratio = np.where(_accept(rows, fresh, fresh_ratio - ratio, rng), fresh_ratio, ratio)

            near = _evaluated(likelihood, mixture.step(rows[:, :-1], rng))
            _accept(rows, near, _log_ratio(near, mixture) - ratio, rng)

            points, log_odds = mixture.walk(rows[:, :-1], rng)
            walked = _evaluated(likelihood, points)
            _accept(rows, walked, walked[:, -1] - rows[:, -1] + log_odds, rng)

            redrawn = _evaluated(likelihood, _redraw_one(rows[:, :-1], mixture, rng))
            _accept(rows, redrawn, redrawn[:, -1] - rows[:, -1], rng)
        if cycle in snapshots:
            result.states.append(chains.copy())
    return result


def _redraw_one(points: Floats, mixture: Mixture, rng: np.random.Generator) -> Floats:
    """Draw one coordinate of each point from its prior, mostly a loosely constrained one."""
    widths = (mixture.shares @ (mixture.inverses**2).sum(axis=1)) ** -0.5  # with the others held
    chosen = rng.choice(len(widths), len(points), p=widths / widths.sum())
    return np.where(np.arange(len(widths)) == chosen[:, None], rng.random((len(points), 1)), points)


def _evaluated(likelihood: Watched, points: Floats) -> Floats:
    """Return the points with ln L as a last column, which is -inf outside the unit cube."""
    inside = ((points > 0) & (points < 1)).all(axis=1)
    log_likelihood = np.full(len(points), -np.inf)
    log_likelihood[inside] = [likelihood.evaluate(u) for u in points[inside]]
    return np.column_stack([points, log_likelihood])


def _log_ratio(rows: Floats, mixture: Mixture) -> Floats:
    return rows[:, -1] - mixture.log_density(rows[:, :-1])


def _accept(
    rows: Floats, proposed: Floats, log_odds: Floats, rng: np.random.Generator
) -> np.ndarray:
    """Replace `rows` in place with the given odds, and mark those that were."""
    accepted = log_odds > -rng.exponential(size=len(rows))
    rows[accepted] = proposed[accepted]
    return accepted


def _watched(snapshots: Floats) -> Floats:
    """Return the parameters by snapshot and chain, clipped to what bears on a 95% interval.

    Otherwise one chain in a far mode of no weight would outweigh all the others.
    """
    states = snapshots.reshape(len(snapshots), -1, snapshots.shape[-1])[..., :-1]
    return np.clip(states, *np.quantile(states, [0.01, 0.99], axis=(0, 1)))


def _is_drifting(states: Floats) -> bool:
    """Test whether any parameter's mean or tails differ between early and late snapshots."""
    low, high = np.quantile(states, [0.025, 0.975], axis=(0, 1))
    features = np.concatenate([states, (states < low) | (states > high)], axis=2)
    half = len(states) // 2
    change = features[half:].mean(axis=0) - features[:half].mean(axis=0)
    error = change.std(axis=0) / math.sqrt(len(change))
    return bool((np.abs(change.mean(axis=0)) > 3 * error).any())


def _effective_samples(states: Floats) -> float:
    """Return the effective size for the worst parameter, from the scatter of the chains' means.

    One sample a chain is taken off, so chains that never left their starts count for nothing.
    """
    per_chain = states.var(axis=(0, 1)) / states.mean(axis=0).var(axis=0)
    return float(states.shape[1] * (min(per_chain.min(), len(states)) - 1))


def _bridge(rounds: list[_Round]) -> tuple[float, float]:
    """Return ln Z and its standard error.

    Every term lies between 0 and 1, so a tail that the mixture misses cannot dominate the
    estimate as it would in importance sampling.
    """
    at_draws = np.ravel([each for one in rounds for each in one.at_draws])
    at_states = np.array([each for one in rounds for each in one.at_states])
    at_states = at_states.reshape(-1, 2 * at_states.shape[1])  # a column for each chain
    log_evidence = float(np.median(at_states))
    for _ in range(100):
        change = logsumexp(log_expit(at_draws - log_evidence))
        change -= logsumexp(log_expit(log_evidence - at_states))
        log_evidence += change
        if abs(change) < 1e-4:
            break
    terms = expit(at_draws - log_evidence), expit(log_evidence - at_states).mean(axis=0)
    variance = sum(each.var() / max(each.mean() ** 2, 1e-300) / len(each) for each in terms)
    return log_evidence, math.sqrt(variance)
