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
from grbstat.afterglow.models.jet.features import fit_features, mean_features
from grbstat.afterglow.models.jet.grid import (
    NARROWEST,
    SHALLOWEST,
    STEEPEST,
    TIMES,
    WIDEST_GAUSSIAN,
    place,
)
from grbstat.afterglow.models.jet.medium import MEDIA
from grbstat.afterglow.models.jet.state import N_STATE
from grbstat.afterglow.models.jet.structure import STRUCTURES
from grbstat.afterglow.models.jet.surface import surface
from grbstat.arrays import Floats
from grbstat.parallel import Workers, parallel_map
from grbstat.storage import atomic

#: Numbers of opening angles and viewing angles, by structure, and of times, by medium. The shock's
#: state, the image and a power-law jet's spectrum take every other time.
_ANGLES = {"tophat": (22, 37), "gaussian": (14, 28), "powerlaw": (9, 20)}
_N_TIMES = {"ism": 113, "wind": 121}
_N_SLOPES = 4
#: How many times at each end make up the power laws outside the table.
_STRAIGHT = 9


def build_tables(
    folder: Path = FOLDER, *, workers: Workers = None, progress: bool = False
) -> list[Path]:
    """Build the tables of every medium and structure in `folder`, and return their paths."""
    paths = []
    for structure, medium, is_spectrum in product(STRUCTURES, MEDIA, (True, False)):
        paths += build_table(medium, structure, is_spectrum, folder, workers, progress)
    return paths


def build_table(
    medium: str, structure: str, is_spectrum: bool, folder: Path, workers: Workers, progress: bool
) -> list[Path]:
    """Build the table of the spectrum, or those of the state and the image."""
    (n_openings, n_views), n_times, straight = _ANGLES[structure], _N_TIMES[medium], _STRAIGHT
    has_slope = structure == "powerlaw"
    if has_slope or not is_spectrum:
        n_times, straight = n_times // 2 + 1, max(straight // 2 + 1, 2)
    slopes = np.geomspace(SHALLOWEST, STEEPEST, _N_SLOPES).tolist() if has_slope else [0.0]
    found = parallel_map(
        partial(_one_jet, medium, structure, is_spectrum, n_views, n_times),
        list(product(slopes, np.linspace(0.0, 1.0, n_openings))),
        workers=workers,
        progress=f"{medium}, {structure}, {'spectrum' if is_spectrum else 'state'}"
        if progress
        else None,
    )
    values = np.reshape(found, [_N_SLOPES] * has_slope + [n_openings, n_views, n_times, -1])
    # In a self-similar flow the spectrum moves, but keeps its shape.
    _straighten_ends(values, straight, spectrum.DEPTH + 1 if is_spectrum else values.shape[-1])
    parts = {"_state": values[..., :N_STATE], "_image": values[..., N_STATE:]}
    paths = []
    for part, features in ({"": values} if is_spectrum else parts).items():
        paths.append(path_of(medium, structure, folder, part))
        with atomic(paths[-1]) as scratch:
            write(scratch, _coefficients(features))
    return paths


def _one_jet(
    medium_name: str,
    structure: str,
    is_spectrum: bool,
    n_views: int,
    n_times: int,
    node: tuple[float, float],
    seed: int,
) -> Floats:
    """Return the features (n_views, n_times, n_features) at one slope and opening angle."""
    medium, kind, (slope, opening) = MEDIA[medium_name], STRUCTURES.index(structure), node
    widest = np.pi / 2 if structure == "tophat" else WIDEST_GAUSSIAN
    theta_0 = _invert(lambda x: place(kind, x, 0.0, slope)[1], opening, NARROWEST, widest)
    size = place(kind, theta_0, 0.0, slope)[3]
    times = 2.0 ** (np.linspace(*TIMES[medium.k], n_times) + 2.0 * size / (3.0 - medium.k))
    blast = solve(medium, structure, theta_0, slope=slope)
    views = [
        _invert(lambda x: place(kind, theta_0, x, slope)[2], view, 0.0, np.pi / 2)
        for view in np.linspace(0.0, 1.0, n_views)
    ]
    # A power-law jet has no edge to resolve, and four times the nodes.
    seen_from = partial(surface, blast, earliest=times[0], resolution=0.7 if slope else 1.0)
    if is_spectrum:
        return np.array([fit_features(seen_from(view), times) for view in views])
    # The centroid's offset is stored over sin θ_obs, so the first view is just off the axis.
    views[0] = 0.1 * views[1] * min(1.0, theta_0 / views[1])
    return np.array([mean_features(seen_from(view), times, np.sin(view)) for view in views])


def _invert(function: Callable[[float], float], value: float, low: float, high: float) -> float:
    if function(high) <= value + 1e-12:
        return high
    return low if value == 0.0 else brentq(lambda x: function(x) - value, low, high)


def _coefficients(values: Floats) -> Floats:
    """Return the coefficients of the cubic B-spline through `values` on all but its last axis."""
    # What vanishes at the ends: the jump in the third derivative, the slope (both ends of the
    # viewing angle are mirrors), and the curvature (time goes on as power laws).
    ends = [[1, -4, 6, -4, 1]] * (values.ndim - 3) + [[1, 0, -1], [1, -2, 1]]
    for axis, end in enumerate(ends):
        n = values.shape[axis]
        matrix = (np.eye(n + 2, k=-1) + 4.0 * np.eye(n + 2) + np.eye(n + 2, k=1)) / 6.0
        matrix[0] = np.r_[end, np.zeros(n + 2 - len(end))]
        matrix[-1] = matrix[0, ::-1]
        solved = np.tensordot(np.linalg.inv(matrix)[:, 1:-1], values, (1, axis))
        values = np.moveaxis(solved, 0, axis)
    return values


def _straighten_ends(values: Floats, length: int, n_moving: int) -> None:
    """Make the first and last times exact power laws, which the look-up then continues."""
    x = np.arange(length) - 0.5 * (length - 1)
    for end in (values[..., :length, :], values[..., -length:, :]):
        slope = np.einsum("...tf,t->...f", end, x) / (x @ x)
        slope[..., n_moving:] = 0.0
        end[:] = end.mean(axis=-2, keepdims=True) + slope[..., None, :] * x[:, None]
