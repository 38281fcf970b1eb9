"""The chains' proposals, from mixtures that are fitted to other chains.

One mixture covers every parameter. Others each cover a block of parameters that hardly depend on
the rest, such as one regime's Gaussian process: a few samples fix a small block's shape, and a
move that changes only it is mostly accepted.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import ndtri

from grbstat.afterglow.compiled.fastmath import LN2, LOG2_E, compiled, exp2, fused, log2
from grbstat.afterglow.compiled.program import Integers
from grbstat.afterglow.inference.samplers.mixture import DEGREES_OF_FREEDOM, Mixture, fit_mixture
from grbstat.arrays import Floats

#: What a move does to a block: a fresh draw; a long Crank-Nicolson step; a short one
#: that lands in another component, which links the modes; a random walk's step, which feels no
#: pull to the centres and so enters tails; or a long step in one parameter.
FRESH, LONG, JUMP, WALK, KICK = range(5)
#: Where it does it: to all the parameters jointly, to the largest block, to some of the others, or
#: to every block.
JOINT, LARGEST, OTHERS, EVERY = range(4)
#: The moves that make up a cycle. Fresh draws of everything also serve the evidence.
CYCLE = [
    move
    for local in ((LARGEST, WALK), (JOINT, KICK))
    for move in (
        *((JOINT, FRESH), (OTHERS, FRESH), (JOINT, LONG), (EVERY, FRESH)),
        *((LARGEST, JUMP), (JOINT, LONG), (LARGEST, FRESH), local),
    )
]
#: Parameters whose normal scores, or their squares, correlate more than this share a block.
_DEPENDENT = 0.3


class Proposal(NamedTuple):
    """Mixtures packed for compiled code: the joint one, then the blocks' from the largest down."""

    #: For each mixture: its number of parameters, and its first and last component.
    extents: Integers
    parameters: Integers
    shares: Floats
    heights: Floats
    centres: Floats
    factors: Floats
    inverses: Floats


def find_blocks(samples: Floats) -> list[Integers]:
    """Return groups of parameters with little dependence between them, the largest first."""
    n, d = samples.shape
    scores = ndtri((samples.argsort(axis=0).argsort(axis=0) + 0.5) / n)
    features = np.hstack([scores, np.minimum(scores**2, 4.0)])
    features = (features - features.mean(axis=0)) / features.std(axis=0)
    correlation = np.abs(np.einsum("ni,nj->ij", features, features)) / n
    dependence = correlation.reshape(2, d, 2, d).max(axis=(0, 2))
    count, labels = connected_components(dependence > _DEPENDENT)
    return sorted((np.flatnonzero(labels == i) for i in range(count)), key=len, reverse=True)


def fit_proposal(
    samples: Floats, blocks: list[Integers], worth: float, modes: int, rng: np.random.Generator
) -> Proposal:
    """Fit the mixtures to samples that are `worth` so many independent ones."""
    blocks = [np.arange(samples.shape[1]), *blocks * (len(blocks) > 1)]
    mixtures = []
    for block in blocks:
        # A component has about d²/2 numbers, and more components than the samples fix are noise.
        d = len(block)
        count = int(np.clip(6 * worth / d**2, 2, min(2 + 1.5 * d, 12))) + modes * (d > 2)
        mixtures.append(fit_mixture(samples[: 300 * (1 + d), block], count, rng))
    return pack(mixtures, blocks)


def pack(mixtures: list[Mixture], blocks: list[Integers]) -> Proposal:
    """Return the proposal with these mixtures over these parameters."""
    ends, d = np.cumsum([0, *(len(each.shares) for each in mixtures)]), len(blocks[0])
    packed = Proposal(
        np.column_stack([list(map(len, blocks)), ends[:-1], ends[1:]]),
        np.zeros((len(blocks), d), np.int64),
        np.concatenate([each.shares for each in mixtures]),
        np.concatenate([each.heights() for each in mixtures]),
        np.zeros((ends[-1], d)),
        np.zeros((ends[-1], d, d)),
        np.zeros((ends[-1], d, d)),
    )
    for i, (mixture, block) in enumerate(zip(mixtures, blocks, strict=True)):
        own, size = slice(ends[i], ends[i + 1]), len(block)
        packed.parameters[i, :size], packed.centres[own, :size] = block, mixture.centres
        packed.factors[own, :size, :size] = mixture.factors
        packed.inverses[own, :size, :size] = mixture.inverses
    return packed


@fused
def _whiten(q: Proposal, block: int, k: int, point: Floats, work: Floats) -> float:
    """Put the point's place in component k into ``work[1]``, and return its length squared."""
    square = 0.0
    for i in range(q.extents[block, 0]):
        work[0, i] = point[q.parameters[block, i]] - q.centres[k, i]
        white = 0.0
        for j in range(i + 1):
            white += q.inverses[k, i, j] * work[0, j]
        work[1, i] = white
        square += white * white
    return square


@fused
def _log_density(q: Proposal, block: int, point: Floats, work: Floats) -> float:
    """Return ln of a block's density, and leave each component's share of it in ``work[2]``."""
    d, first, last = q.extents[block, 0], q.extents[block, 1], q.extents[block, 2]
    top, total = -math.inf, 0.0
    for k in range(first, last):
        square = _whiten(q, block, k, point, work)
        power = 0.5 * LN2 * (DEGREES_OF_FREEDOM + d)
        work[2, k] = q.heights[k] - power * log2(1.0 + square / DEGREES_OF_FREEDOM)
        top = max(top, work[2, k])
    for k in range(first, last):
        work[2, k] = exp2(LOG2_E * (work[2, k] - top))
        total += work[2, k]
    for k in range(first, last):
        work[2, k] /= total
    return top + LN2 * log2(total)


@fused
def _pick(shares: Floats, first: int, last: int, draw: float) -> int:
    for k in range(first, last - 1):
        draw -= shares[k]
        if draw < 0.0:
            return k
    return last - 1


@fused
def _move(
    q: Proposal, block: int, what: int, point: Floats, work: Floats, rng: np.random.Generator
) -> tuple[float, float]:
    """Move a block of `point` in place.

    Returns ln of the chance of going back over forth, and of the mixture's density at the start.
    """
    d, first, last = q.extents[block, 0], q.extents[block, 1], q.extents[block, 2]
    if what == KICK:
        point[q.parameters[block, int(rng.random() * d)]] += 3.0 * rng.standard_normal()
        return 0.0, 0.0
    before = _log_density(q, block, point, work)
    own = _pick(work[2], first, last, rng.random())
    share, square = work[2, own], _whiten(q, block, own, point, work)
    landing = _pick(q.shares, first, last, rng.random()) if what in (FRESH, JUMP) else own
    if what == WALK:
        kept, noise = 1.0, 2.4 / math.sqrt(d) * exp2(4.0 * rng.random() - 3.5)
    elif what == FRESH:
        kept, noise = 0.0, math.sqrt(DEGREES_OF_FREEDOM / rng.chisquare(DEGREES_OF_FREEDOM))
    else:
        # A t variate is a Gaussian of random width, and this is that width given the point.
        width = math.sqrt((DEGREES_OF_FREEDOM + square) / rng.chisquare(DEGREES_OF_FREEDOM + d))
        length = (0.3 + 0.6 * rng.random()) if what == LONG else (0.1 + 0.35 * rng.random())
        kept, noise = math.sqrt(1.0 - length * length), length * width
    for i in range(d):
        work[1, i] = kept * work[1, i] + noise * rng.standard_normal()
        value = q.centres[landing, i]
        for j in range(i + 1):
            value += q.factors[landing, i, j] * work[1, j]
        point[q.parameters[block, i]] = value
    after = _log_density(q, block, point, work)
    return LN2 * log2(work[2, own] / share) if what == WALK else before - after, before


@compiled
def propose(
    q: Proposal, points: Floats, where: int, what: int, rng: np.random.Generator
) -> tuple[Floats, Floats, Floats]:
    """Return each point after a move, and the two logarithms that `_move` gives."""
    moved, log_odds, log_densities = points.copy(), np.zeros(len(points)), np.zeros(len(points))
    work, n_blocks = np.empty((3, max(points.shape[1], len(q.shares)))), len(q.extents)
    where = JOINT if n_blocks == 1 else where
    first = LARGEST if where == EVERY else where
    last = n_blocks if where >= OTHERS else first + 1
    for i in range(len(points)):
        point, certain = moved[i], first + int(rng.random() * (last - first))
        chance = rng.random() if where == OTHERS else 1.0
        for block in range(first, last):
            if block == certain or rng.random() < chance:
                odds, density = _move(q, block, what, point, work, rng)
                log_odds[i] += odds
                log_densities[i] += density
    return moved, log_odds, log_densities
