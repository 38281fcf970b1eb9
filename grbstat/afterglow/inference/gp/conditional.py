"""The Gaussian process given the data, for many posterior samples at once.

Each set of hyperparameters costs a factorisation, and each further model only a product. So in a
large job, samples with like hyperparameters are grouped, and take those of one member.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grbstat.afterglow.inference.gp.kernels import REGIMES, BandKernel, Kernel
from grbstat.afterglow.inference.gp.points import Points
from grbstat.arrays import Floats

#: The cost grows faster than the points, so past this many in a band the closest are averaged.
MOST_IN_A_BAND = 160
_MOST_FOR_GEORGE = 800  # in all bands
_HALVINGS = 5  # of the samples, into 32 groups
_STEPS = 40  # in one length; times that crowd closer than this are interpolated


class Conditional:
    """The residuals' Gaussian process, given those of several models.

    Parameters
    ----------
    models
        log10 of the model at the points, with a row for each sample.
    values
        Each hyperparameter's value in each sample.
    is_grouped
        False gives each sample its own hyperparameters.
    """

    def __init__(
        self,
        points: Points,
        kernel: Kernel | BandKernel,
        models: Floats,
        values: Mapping[str, Floats],
        is_grouped: bool,
    ) -> None:
        bright, is_banded = ~points.faint, isinstance(kernel, BandKernel)
        most = MOST_IN_A_BAND if is_banded else max(_MOST_FOR_GEORGE // len(points.bands), 40)
        position, noise, residuals = _thinned(
            points.position[bright], points.noise[bright], (points.level - models).T[bright], most
        )
        self.count, self._groups = len(models), []
        table = np.column_stack(list(values.values()))
        table = np.where(table > 0, np.log(np.abs(table) + 1e-300), table)
        for members in _like_rows(table) if is_grouped else np.arange(len(table))[:, None]:
            own = {name: float(column[members.min()]) for name, column in values.items()}
            given = position, own["error_scale"] ** 2 * noise, residuals[:, members]
            solved: Any = _Banded if is_banded else _Dense
            self._groups.append((members, solved(kernel, own, points.span, *given)))

    def at(self, position: Floats) -> tuple[Floats, Floats]:
        """Return the residual's mean and standard deviation, with a row for each sample.

        A band that was never observed has a number that no point has.
        """
        mean, sd = np.empty((2, self.count, len(position)))
        for members, group in self._groups:
            mean[members], variance = group.at(position)
            sd[members] = np.sqrt(np.maximum(variance, 0.0))
        return mean, sd


class _Banded:
    """Independent bands, and the few features that they share, by Woodbury's identity."""

    def __init__(
        self,
        kernel: BandKernel,
        values: Mapping[str, float],
        span: tuple[float, float],
        position: Floats,
        noise: Floats,
        residuals: Floats,
    ) -> None:
        self._bands = {}
        names = [kernel.names(regime) for regime in REGIMES]
        self._features = lambda rows: kernel.sizes(values) * kernel.features(rows, span)
        # A regime without data is given the largest amplitude of the others, or its own floor.
        largest, floors = max(values.get(own[0], 0.0) for own in names), kernel.parameters(REGIMES)
        self._amplitudes = np.array(
            [values.get(own[0], max(largest, floors[own[0]].prior.low)) for own in names]
        )
        features = self._features(position)
        count = features.shape[1]
        whitened = np.hstack([features, residuals])
        for band in np.unique(position[:, 2]):
            rows = np.flatnonzero(position[:, 2] == band)
            regime = int(position[rows[0], 3])
            amplitude, length = self._amplitudes[regime], values[names[regime][1]]
            time = position[rows, 0]
            root = _inverse_root(amplitude * _correlation(time, time, length), noise[rows])
            whitened[rows] = root @ whitened[rows]
            self._bands[band] = time, length, amplitude * root.T, whitened[rows]
        products = whitened[:, :count].T @ whitened
        self._covariance = np.linalg.inv(np.eye(count) + products[:, :count])
        self._weights = self._covariance @ products[:, count:]

    def at(self, position: Floats) -> tuple[Floats, Floats]:
        features, variance = self._features(position), self._amplitudes[position[:, 3].astype(int)]
        mean, count = np.zeros((len(position), self._weights.shape[1])), features.shape[1]
        for band in self._bands.keys() & np.unique(position[:, 2]).tolist():
            rows = np.flatnonzero(position[:, 2] == band)
            explained = _explained(position[rows, 0], *self._bands[band])
            features[rows] -= explained[:, :count]
            mean[rows] = explained[:, count:-1]
            variance[rows] -= explained[:, -1]
        variance += np.einsum("ij,ij->i", features @ self._covariance, features)
        return (mean + features @ self._weights).T, variance


class _Dense:
    """Any kernel of george's."""

    def __init__(
        self,
        kernel: Kernel,
        values: Mapping[str, float],
        span: tuple[float, float],
        position: Floats,
        noise: Floats,
        residuals: Floats,
    ) -> None:
        self._inputs = lambda rows: np.ascontiguousarray(kernel.coordinates(rows, span))
        self._covariance, self._known = kernel.george(values).get_value, self._inputs(position)
        self._root = _inverse_root(self._covariance(self._known), noise)
        self._whitened = self._root @ residuals

    def at(self, position: Floats) -> tuple[Floats, Floats]:
        inputs = self._inputs(position)
        links = self._covariance(inputs, self._known) @ self._root.T
        return (links @ self._whitened).T, self._covariance(inputs, diag=True) - (links**2).sum(1)


def _explained(
    wanted: Floats, time: Floats, length: float, root: Floats, whitened: Floats
) -> Floats:
    """Return what a band's data say of each column of `whitened`, and the variance they remove."""
    place = (wanted - wanted.min()) * (_STEPS / length)
    is_dense = place.max() + 2 < len(wanted) / 2
    nodes = wanted.min() + np.arange(place.max() + 2) * (length / _STEPS) if is_dense else wanted
    links = _correlation(nodes, time, length) @ root
    found = np.column_stack([links @ whitened, np.einsum("ij,ij->i", links, links)])
    if not is_dense:
        return found
    below = place.astype(int)
    return found[below] + (place - below)[:, None] * np.diff(found, axis=0)[below]


def _correlation(some: Floats, others: Floats, length: float) -> Floats:
    scale = np.sqrt(0.5) / length
    result = np.subtract.outer(scale * some, scale * others)
    result *= result
    # Far from the data the values would be subnormal, and arithmetic on those is slow.
    return np.exp(np.negative(np.minimum(result, 80.0, out=result), out=result), out=result)


def _inverse_root(covariance: Floats, noise: Floats) -> Floats:
    """Return L⁻¹, where L Lᵀ is the covariance with the noise."""
    from scipy.linalg import solve_triangular

    noise = np.maximum(noise, 1e-12 * covariance.diagonal())  # or rounding could make it singular
    root = np.linalg.cholesky(covariance + np.diag(noise))
    inverse = solve_triangular(root, np.eye(len(root)), lower=True) if len(root) else root
    return np.where(np.abs(inverse) < 1e-100, 0.0, inverse)


def _like_rows(table: Floats) -> list[NDArray[np.intp]]:
    """Group rows by halving them again and again, each time along their most varied column."""
    groups = [np.arange(len(table))]
    for _ in range(_HALVINGS):
        ordered = (g[np.argsort(table[g, table[g].var(axis=0).argmax()])] for g in groups)
        groups = [half for group in ordered for half in np.array_split(group, 2) if len(half)]
    return groups


def _thinned(
    position: Floats, noise: Floats, residuals: Floats, most: int
) -> tuple[Floats, Floats, Floats]:
    """Average each long band in the narrowest even bins of log time that leave `most` points."""
    is_first = np.ones(len(position), dtype=bool)
    for band in np.flatnonzero(np.bincount(position[:, 2].astype(int)) > most):
        rows, width = np.flatnonzero(position[:, 2] == band), 1e-4
        while is_first[rows].sum() > most:
            is_first[rows[1:]] = np.diff(position[rows, 0] // width) > 0
            width *= 1.2
    if is_first.all():
        return position, noise, residuals
    starts = np.flatnonzero(is_first)
    weight = np.add.reduceat(1 / noise, starts)
    place, level = (
        np.add.reduceat(each / noise[:, None], starts) / weight[:, None]
        for each in (position, residuals)
    )
    place[:, 2:] = position[starts, 2:]
    return place, 1 / weight, level
