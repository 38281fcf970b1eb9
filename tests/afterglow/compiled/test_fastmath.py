"""The vectorisable functions against numpy's."""

import numba
import numpy as np

from grbstat.afterglow.compiled.fastmath import exp2, log2
from grbstat.afterglow.compiled.lanes import load, store


@numba.njit
def evaluate(x):
    singly, by_lanes, logarithms = np.empty((3, len(x)))
    for i in range(len(x)):
        singly[i] = exp2(x[i])
        logarithms[i] = log2(singly[i])
    for i in range(0, len(x), 8):
        store(by_lanes, i, exp2(load(x, i)))
    return singly, by_lanes, logarithms


def test_they_are_exact_to_rounding():
    x = np.concatenate([np.random.default_rng(1).uniform(-999, 999, 800), np.linspace(-2, 2, 800)])
    singly, by_lanes, logarithms = evaluate(x)
    np.testing.assert_allclose(singly, np.exp2(x), rtol=1e-15)
    np.testing.assert_allclose(by_lanes, np.exp2(x), rtol=1e-15)
    np.testing.assert_allclose(logarithms, x, rtol=1e-15, atol=1e-14)


def test_extremes_neither_vanish_nor_overflow():
    singly, by_lanes, _ = evaluate(np.tile([-np.inf, -1e9, 1e9, np.inf], 2))
    np.testing.assert_allclose([singly, by_lanes], [np.exp2([-1e3, -1e3, 1e3, 1e3] * 2)] * 2)
