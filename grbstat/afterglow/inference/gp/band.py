"""One band's covariance, A exp(-Δ²/2ℓ²) + noise, as a banded matrix in one of two forms.

*Over points*: the covariance itself, less the entries too small to matter. It is narrow when few
points lie within a few ℓ of one another.

*Over bumps*: the kernel is the overlap of two Gaussian bumps, so the GP is a sum of bumps on
an even grid with independent weights, exact to rounding. Each point touches 40 bumps, however
many points there are, and the weights' precision matrix I + Φᵀ D⁻¹ Φ is banded.

A third form, in `series`, serves long ℓ. The cost is always nearly linear in the number of
points, and `plan` picks the cheapest.
"""

from __future__ import annotations

import math

from grbstat.afterglow.compiled.fastmath import LN2, LOG2_E, exp2_in_range, fused, log2
from grbstat.afterglow.compiled.lanes import WIDTH, Lanes, Pointer, at, load, store
from grbstat.afterglow.inference.gp import series
from grbstat.afterglow.inference.gp.tiles import TILE, Sides, add_gram, add_products, fill

POINTS, BUMPS, SERIES = range(3)

# Covariances below this fraction of the smallest noise variance are dropped.
_NEGLIGIBLE = 1e-11
# The bumps' spacing in ℓ, and how many tiles of them a point touches. Both the error of the
# trapezoid rule and that of the cut are then below 1e-15 A.
_SPACING = 0.37
_SPAN = 5
_MARGIN = _SPAN // 2


@fused
def bell(distance: Lanes, rate: float) -> Lanes:
    """Return 2^(-rate × distance²), floored so that no product of two is a slow subnormal."""
    return exp2_in_range(max(distance * (distance * -rate), -120.0))


@fused
def bell_tile(tile: Pointer, rows: Lanes, columns: Pointer, rate: float, height: float) -> None:
    """Fill a tile with height × `bell` of each row's distance from each column."""
    for c in range(WIDTH):
        store(tile, WIDTH * c, bell(rows - columns[c], rate) * height)


@fused
def plan(
    times: Pointer,
    n: int,
    extent: float,
    length: float,
    contrast: float,
    shape: Pointer,
) -> tuple[int, int, int]:
    """Lay out the form over points in `shape`, and say which form is the cheapest.

    `extent` is the span of the band's times, and `contrast` is A over the least noise variance.

    Returns
    -------
    The rows and tiles of that form, and `POINTS`, `BUMPS` or `SERIES`.
    """
    reach = length * math.sqrt(2.0 * LN2 * log2(max(contrast / _NEGLIGIBLE, 1.0)))
    n_rows = (n + WIDTH - 1) // WIDTH
    first = n_tiles = cost = 0
    for i in range(n_rows):
        while first < i and times[WIDTH * first + WIDTH - 1] < times[WIDTH * i] - reach:
            first += 1
        shape[i, 0], shape[i, 1] = first, TILE * (n_tiles - first)
        width = i - first + 1
        n_tiles += width
        cost += width * (width + 7) // 2  # in tile products, with the exponentials' share
    if n_rows > 1:
        rows = series.rows_needed(0.5 * extent / length, _NEGLIGIBLE / max(contrast, 1.0))
        tiles = rows * (rows + 1) // 2
        if rows <= series.MOST_ROWS and n_rows * (tiles + rows + 3) + rows * tiles < cost:
            return rows, tiles, SERIES
    bump_rows = extent / (WIDTH * _SPACING * length) + _SPAN
    if 25.0 * bump_rows + 32.0 * (n_rows + min(bump_rows, n)) < cost:
        return int(bump_rows), _SPAN * int(bump_rows), BUMPS
    return n_rows, n_tiles, POINTS


@fused
def over_points(
    matrix: Pointer,
    shape: Pointer,
    times: Pointer,
    variances: Pointer,
    n: int,
    amplitude: float,
    length: float,
    noise: float,
) -> tuple[float, float]:
    """Fill `matrix` with the covariance. Return the rate and height of its `bell`."""
    rate = 0.5 * LOG2_E / (length * length)
    for i in range((n + WIDTH - 1) // WIDTH):
        row, rows = at(matrix, shape[i, 1]), load(times, WIDTH * i)
        for j in range(shape[i, 0], i + 1):
            bell_tile(at(row, TILE * j), rows, at(times, WIDTH * j), rate, amplitude)
        for k in range(WIDTH):
            point = WIDTH * i + k
            diagonal = amplitude + noise * variances[point] if point < n else 1.0
            row[TILE * i + (WIDTH + 1) * k] = diagonal
    return rate, amplitude


@fused
def lay_out_bumps(
    matrix: Pointer, shape: Pointer, centres: Pointer, n_rows: int, earliest: float, length: float
) -> None:
    """Place the bumps' `centres`, and start `matrix` as the identity."""
    step = _SPACING * length
    for j in range(WIDTH * n_rows):
        centres[j] = earliest + step * (j - WIDTH * _MARGIN + 0.5)
    for i in range(n_rows):
        first = max(0, i - _SPAN + 1)
        shape[i, 0], shape[i, 1] = first, TILE * (_SPAN * i - first)
        fill(at(matrix, TILE * _SPAN * i), i - first + 1, 1.0)


@fused
def over_bumps(
    matrix: Pointer,
    shape: Pointer,
    centres: Pointer,
    n_rows: int,
    projected: Pointer,
    gram: Pointer,
    bumps: Pointer,
    columns: Pointer,
    sides: Sides,
    times: Pointer,
    variances: Pointer,
    n: int,
    amplitude: float,
    length: float,
    noise: float,
) -> tuple[float, float, float]:
    """Add Φᵀ D⁻¹ Φ to `matrix` and Yᵀ D⁻¹ Y to `gram`, and set `projected` to Yᵀ D⁻¹ Φ.

    Y is the `sides` of `columns`, and `bumps` is room for five tiles and one for each side.

    Returns
    -------
    The rate and height of a bump's `bell`, and ln det D.
    """
    rate = LOG2_E / (length * length)
    height = math.sqrt(amplitude * _SPACING * math.sqrt(2.0 / math.pi))
    per_tile = 1.0 / (WIDTH * _SPACING * length)
    earliest = centres[WIDTH * _MARGIN] - 0.5 * _SPACING * length
    for q in range(sides.first, sides.stop):
        fill(at(projected, TILE * n_rows * q), n_rows, 0.0)
    whitened = at(bumps, TILE * _SPAN)
    log_det = 0.0
    point = 0
    while point < n:
        # Take up to eight points that touch the same bumps.
        first = min(max(int((times[point] - earliest) * per_tile), 0), n_rows - _SPAN)
        product = 1.0
        start = point
        for k in range(WIDTH):
            weight, source = 0.0, start
            if point < n and (k == 0 or (times[point] - earliest) * per_tile < first + 1):
                weight, source = 1.0 / math.sqrt(noise * variances[point]), point
                product *= weight
                point += 1
            for q in range(sides.first, sides.stop):
                column = load(columns, sides.stride * q + WIDTH * source)
                store(whitened, TILE * q + WIDTH * k, column * weight)
            for j in range(_SPAN):
                distance = load(centres, WIDTH * (first + j)) - times[source]
                store(bumps, TILE * j + WIDTH * k, bell(distance, rate) * (height * weight))
        log_det -= 2.0 * LN2 * log2(product)
        add_gram(gram, whitened, Sides(sides.first, sides.stop, TILE), 1, 1.0)
        for i in range(_SPAN):
            row, left = at(matrix, shape[first + i, 1]), at(bumps, TILE * i)
            for q in range(sides.first, sides.stop):
                target = at(projected, TILE * (n_rows * q + first + i))
                add_products(target, at(whitened, TILE * q), left, 1, 1.0)
            for j in range(i + 1):
                add_products(at(row, TILE * (first + j)), left, at(bumps, TILE * j), 1, 1.0)
    return rate, height, log_det
