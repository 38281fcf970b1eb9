"""A band's covariance as a short series, for a length ℓ that is not much below the band's span.

With z = (log10 t − centre) / ℓ, the kernel is Σₘ φₘ(z) φₘ(z′), where φₘ = √(A / m!) zᵐ e^(−z²/2).
The terms left out are a Poisson tail of mean z², so 8 to 40 of them are exact to rounding.
"""

from __future__ import annotations

import math

import numpy as np

from grbstat.afterglow.compiled.fastmath import LN2, LOG2_E, exp2_in_range, fused, log2
from grbstat.afterglow.compiled.lanes import WIDTH, Lanes, Pointer, at, load, scratch_tile, store
from grbstat.afterglow.inference.gp.tiles import TILE, Sides, add_gram, add_products, fill, triangle

MOST_ROWS = 5
_ORDERS = np.arange(WIDTH * MOST_ROWS + 1)
_LOG2_FACTORIALS = np.array([math.lgamma(m + 1) * LOG2_E for m in _ORDERS])
_COEFFICIENTS = 2.0 ** (-0.5 * _LOG2_FACTORIALS)
#: The binary digits of 0 to 7, by which z⁰ to z⁷ are built from z, z² and z⁴.
_DIGITS = np.array([_ORDERS[:WIDTH] >> place & 1 for place in range(3)], dtype=float)


@fused
def rows_needed(reach: float, tolerance: float) -> int:
    """Return how many eights of terms give the kernel over A to `tolerance` for |z| ≤ `reach`.

    The result is above `MOST_ROWS` if the series would be too long.
    """
    mean = max(reach * reach, 1e-30)
    wanted, log_mean = log2(0.5 * max(tolerance, 1e-16)) + LOG2_E * mean, log2(mean)
    for rows in range(1, MOST_ROWS + 1):
        m = WIDTH * rows
        if 2.0 * mean < m and m * log_mean - _LOG2_FACTORIALS[m] < wanted:
            return rows
    return MOST_ROWS + 1


@fused
def _envelope(z: Lanes) -> Lanes:
    return exp2_in_range(max(z * (z * (-0.5 * LOG2_E)), -120.0))


@fused
def _places(times: Lanes, centre: float, length: float) -> Lanes:
    """Return z, with the padding held in range."""
    return min(max((times - centre) * (1.0 / length), -10.0), 10.0)


@fused
def over_series(
    matrix: Pointer,
    shape: Pointer,
    n_rows: int,
    projected: Pointer,
    gram: Pointer,
    terms: Pointer,
    columns: Pointer,
    sides: Sides,
    times: Pointer,
    variances: Pointer,
    n: int,
    amplitude: float,
    centre: float,
    length: float,
    noise: float,
) -> float:
    """Set `matrix` to I + Φᵀ D⁻¹ Φ and `projected` to Yᵀ D⁻¹ Φ, and add Yᵀ D⁻¹ Y to `gram`.

    Y is the `sides` of `columns`, and `terms` is room for five tiles and one for each side.
    Returns ln det D.
    """
    for i in range(n_rows):
        shape[i, 0], shape[i, 1] = 0, triangle(i)
        fill(at(matrix, shape[i, 1]), i + 1, 1.0)
    for q in range(sides.first, sides.stop):
        fill(at(projected, TILE * n_rows * q), n_rows, 0.0)
    whitened, spare = at(terms, TILE * MOST_ROWS), scratch_tile()
    log_det = 0.0
    for start in range(0, n, WIDTH):
        places = _places(load(times, start), centre, length)
        store(spare, 0, places)
        store(spare, WIDTH, _envelope(places) * math.sqrt(amplitude))
        product = 1.0
        for k in range(WIDTH):
            weight = 1.0 / math.sqrt(noise * variances[start + k]) if start + k < n else 0.0
            product *= weight if start + k < n else 1.0
            spare[2 * WIDTH + k] = weight
            z, powers = spare[k], load(spare, 0) * 0.0 + weight * spare[WIDTH + k]
            for place in range(3):
                digit = load(_DIGITS, WIDTH * place)
                powers, z = powers * (digit * z + (1.0 - digit)), z * z
            for i in range(n_rows):
                store(terms, TILE * i + WIDTH * k, powers * load(_COEFFICIENTS, WIDTH * i))
                powers = powers * (z if z > 1e-20 else 0.0)  # no slow subnormals
        log_det -= 2.0 * LN2 * log2(product)
        for q in range(sides.first, sides.stop):
            for k in range(WIDTH):
                column = load(columns, sides.stride * q + WIDTH * (start + k))
                store(whitened, TILE * q + WIDTH * k, column * spare[2 * WIDTH + k])
        add_gram(gram, whitened, Sides(sides.first, sides.stop, TILE), 1, 1.0)
        for i in range(n_rows):
            left = at(terms, TILE * i)
            for q in range(sides.first, sides.stop):
                target = at(projected, TILE * (n_rows * q + i))
                add_products(target, at(whitened, TILE * q), left, 1, 1.0)
            for j in range(i + 1):
                add_products(at(matrix, shape[i, 1] + TILE * j), left, at(terms, TILE * j), 1, 1.0)
    return log_det


@fused
def at_points(
    tiles: Pointer, n_rows: int, times: Lanes, amplitude: float, centre: float, length: float
) -> None:
    """Fill a row of tiles with the terms at eight points, a term to a column."""
    z = _places(times, centre, length)
    term = _envelope(z) * math.sqrt(amplitude)
    for m in range(WIDTH * n_rows):
        store(tiles, WIDTH * m, term * _COEFFICIENTS[m])
        term = term * z
