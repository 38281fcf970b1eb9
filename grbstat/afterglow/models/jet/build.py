"""Build the tables from the direct method."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from scipy.optimize import brentq

from grbstat.afterglow.models.jet import spectrum
from grbstat.afterglow.models.jet.archive import FOLDER, path_of, write
from grbstat.afterglow.models.jet.dynamics import solve
from grbstat.afterglow.models.jet.features import fit_features
from grbstat.afterglow.models.jet.grid import NARROWEST, TIMES, WIDEST_GAUSSIAN, locate
from grbstat.afterglow.models.jet.medium import MEDIA, STRUCTURES
from grbstat.afterglow.models.jet.surface import surface
from grbstat.arrays import Floats
from grbstat.parallel import Workers, parallel_map
from grbstat.storage import atomic

#: Numbers of opening angles and viewing angles, by structure, and of times, by medium.
_ANGLES = {"tophat": (22, 37), "gaussian": (14, 28)}
_N_TIMES = {"ism": 113, "wind": 121}
#: How many times at each end make up the power laws outside the table.
_STRAIGHT = 9


def build_tables(
    folder: Path = FOLDER, *, workers: Workers = None, progress: bool = False
) -> list[Path]:
    """Build the table of every medium and structure in `folder`, and return their paths."""
    return [
        build_table(medium, structure, folder, workers=workers, progress=progress)
        for structure, medium in product(STRUCTURES, MEDIA)
    ]


def build_table(
    medium: str,
    structure: str,
    folder: Path,
    *,
    workers: Workers = None,
    progress: bool = False,
) -> Path:
    """Build one table, and return its path."""
    (n_openings, n_views), n_times = _ANGLES[structure], _N_TIMES[medium]
    values = parallel_map(
        partial(_one_opening, medium, structure, n_views, n_times),
        np.linspace(0.0, 1.0, n_openings),
        workers=workers,
        progress=f"{medium}, {structure}" if progress else None,
    )
    path = path_of(medium, structure, folder)
    with atomic(path) as scratch:
        write(scratch, _coefficients(_straighten_ends(np.array(values))))
    return path


def _one_opening(
    medium_name: str, structure: str, n_views: int, n_times: int, opening: float, seed: int
) -> Floats:
    """Return the features (n_views, n_times, N_STORED) at one node of the opening angle."""
    medium, is_gaussian = MEDIA[medium_name], structure == "gaussian"
    widest = WIDEST_GAUSSIAN if is_gaussian else np.pi / 2
    theta_0 = _invert(lambda x: locate(is_gaussian, x, 0.0)[0], opening, NARROWEST, widest)
    size = locate(is_gaussian, theta_0, 0.0)[2]
    times = 2.0 ** (np.linspace(*TIMES[medium.k], n_times) + 2.0 * size / (3.0 - medium.k))
    blast = solve(medium, structure, theta_0)
    views = [
        _invert(lambda x: locate(is_gaussian, theta_0, x)[1], view, 0.0, np.pi / 2)
        for view in np.linspace(0.0, 1.0, n_views)
    ]
    return np.array([fit_features(surface(blast, view, times[0]), times) for view in views])


def _invert(function: Callable[[float], float], value: float, low: float, high: float) -> float:
    if function(high) <= value + 1e-12:
        return high
    return low if value == 0.0 else brentq(lambda x: function(x) - value, low, high)


def _coefficients(values: Floats) -> Floats:
    """Return the coefficients of the cubic B-spline through `values` on its first three axes."""
    # What vanishes at the ends: the jump in the third derivative, the slope (both ends of the
    # viewing angle are mirrors), and the curvature (time goes on as power laws).
    for axis, end in enumerate(([1, -4, 6, -4, 1], [1, 0, -1], [1, -2, 1])):
        n = values.shape[axis]
        matrix = (np.eye(n + 2, k=-1) + 4.0 * np.eye(n + 2) + np.eye(n + 2, k=1)) / 6.0
        matrix[0] = np.r_[end, np.zeros(n + 2 - len(end))]
        matrix[-1] = matrix[0, ::-1]
        values = np.moveaxis(
            np.tensordot(np.linalg.inv(matrix)[:, 1:-1], values, (1, axis)), 0, axis
        )
    return values


def _straighten_ends(values: Floats) -> Floats:
    """Make the first and last times exact power laws, which the look-up then continues."""
    x = np.arange(_STRAIGHT) - 0.5 * (_STRAIGHT - 1)
    for end in (values[:, :, :_STRAIGHT], values[:, :, -_STRAIGHT:]):
        slope = np.einsum("ijtf,t->ijf", end, x) / (x @ x)
        # In a self-similar flow the spectrum moves, but keeps its shape.
        slope[..., spectrum.DEPTH + 1 :] = 0.0
        end[:] = end.mean(axis=2, keepdims=True) + slope[:, :, None] * x[:, None]
    return values
