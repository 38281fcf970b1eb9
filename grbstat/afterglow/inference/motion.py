"""The term of ln L for the positions and sizes of a jet's image.

The model gives the centroid's distance d(t) from the explosion. The explosion's place and the
jet's position angle are unknown, with flat priors, and are integrated out: the place exactly, and
the angle by the trapezium rule, which converges geometrically on a circle.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from grbstat.afterglow.compiled.fastmath import LOG2_E, compiled, exp2
from grbstat.afterglow.compiled.program import Program, Step
from grbstat.afterglow.inference.parameters import Parameters
from grbstat.afterglow.models.component import Component
from grbstat.afterglow.models.frame import Frame
from grbstat.afterglow.models.nodes import Nodes
from grbstat.arrays import Floats

if TYPE_CHECKING:
    from grbstat.afterglow.data.astrometry import Astrometry

#: The FWHM of a circular Gaussian, over the root of the sum of its two variances.
_FWHM = math.sqrt(4.0 * math.log(2.0))
_EAST, _NORTH, _EAST_WEIGHT, _NORTH_WEIGHT, _SIZE, _SIZE_ERR, _IS_LIMIT, _MOVES = range(8)
_MOST_ANGLES = 20_000


def imaged(model: Component) -> Any:
    """Return the part of a model that has an image, or None."""
    return next((part for part in model.parts if hasattr(part, "image_steps")), None)


@dataclass(frozen=True)
class Motion:
    """A model's image beside its measurements."""

    jet: Any
    frame: Frame
    t: Floats
    nu: Floats
    rows: Floats
    #: The part of ln L that no parameter changes.
    constant: float
    n_angles: int

    @classmethod
    def of(cls, model: Component, astrometry: Astrometry) -> Motion:
        """Prepare the measurements, for a model that is `imaged`."""
        table = astrometry.table
        t, place = table["t"].to_numpy(), table[["east", "north"]].to_numpy().T
        errors, has_place = table[["east_err", "north_err"]].to_numpy().T, ~np.isnan(place[0])
        weights, constant, n_angles = np.zeros_like(place), 0.0, 1
        if has_place.any():
            errors = errors[:, has_place]
            own = np.maximum(errors, 1e-4 * errors[errors > 0].min()) ** -2.0
            weights[:, has_place] = own
            place = np.nan_to_num(place)
            place -= np.average(place, axis=1, weights=weights)[:, None]
            constant = 0.5 * (np.log(own / math.tau).sum() - np.log(own.sum(1) / math.tau).sum())
            # The position angle is known no better than to 1 / sharpness.
            extent = np.hypot(*np.ptp(place[:, has_place], axis=1))
            sharpness = extent * math.sqrt((own.sum(axis=1) - own.max(axis=1)).max())
            n_angles = 16 * math.ceil(min(2.0 + sharpness / 4.0, _MOST_ANGLES / 16))
        size, size_err, is_limit = table[["size", "size_err", "is_limit"]].to_numpy(float).T
        is_measured = ~np.isnan(size) & (is_limit == 0)
        constant -= 0.5 * np.log(math.tau * size_err[is_measured] ** 2).sum()
        size_err = np.where(np.isnan(size), 0.0, size_err)
        rows = np.nan_to_num([*place, *weights, size, size_err, is_limit, t > 0])
        t, nu = np.where(t > 0, t, t.max() or 1.0), table["nu"].to_numpy().copy()
        return cls(imaged(model), model.frame, t, nu, rows, constant, n_angles)

    def image_steps(self, parameters: Parameters, values: Floats) -> tuple[list[Step], Floats]:
        """Return the steps from the problem's `values`, and the image that they fill."""
        nodes = Nodes(self.t, self.nu, self.frame, self.frame.state())
        steps, image = [], np.empty((3, len(self.t)))
        if self.frame.is_fitted:
            copy, z = parameters.gather(values, ["z"])
            steps += [copy, *self.frame.steps(z, nodes.state)]
        copy, own = parameters.gather(values, self.jet.parameters)
        return [*steps, copy, *self.jet.image_steps(nodes, own, image)], image

    def steps(self, parameters: Parameters, values: Floats) -> list[Step]:
        """Return the steps that give this term of ln L."""
        steps, image = self.image_steps(parameters, values)
        angles = np.arange(self.n_angles) * math.tau / self.n_angles
        circle = np.array([np.sin(angles), np.cos(angles), angles])
        return [*steps, Step(_log_likelihood, image, self.rows, circle, np.array([self.constant]))]

    def evaluate(self, parameters: Parameters, x: Floats) -> tuple[Floats, Floats]:
        """Return the model's offsets and sizes (FWHM) at the rows [mas], for free parameters."""
        first, values = parameters.program()
        steps, image = self.image_steps(parameters, values)
        Program(first.given, first.steps + steps)(np.ascontiguousarray(x, float))
        return image[0] * self.rows[_MOVES], _FWHM * np.hypot(image[1], image[2])


@compiled
def _along(offset: Floats, moves: Floats, place: Floats, weight: Floats) -> tuple[float, ...]:
    """Return a, b and c, where χ² = a − 2 b s + c s² for a motion of s × offset along one axis."""
    total, mean, a, b, c = 1e-300, 0.0, 0.0, 0.0, 0.0
    for i in range(len(offset)):
        total += weight[i]
        mean += weight[i] * moves[i] * offset[i]
    for i in range(len(offset)):
        model = moves[i] * offset[i] - mean / total
        a += weight[i] * place[i] * place[i]
        b += weight[i] * place[i] * model
        c += weight[i] * model * model
    return a, b, c


@compiled
def _log_likelihood(image: Floats, rows: Floats, circle: Floats, constant: Floats) -> float:
    east = _along(image[0], rows[_MOVES], rows[_EAST], rows[_EAST_WEIGHT])
    north = _along(image[0], rows[_MOVES], rows[_NORTH], rows[_NORTH_WEIGHT])
    sin, cos, chi2 = circle[0], circle[1], circle[2]
    for j in range(len(chi2)):
        chi2[j] = sin[j] * (east[2] * sin[j] - 2.0 * east[1])
        chi2[j] += cos[j] * (north[2] * cos[j] - 2.0 * north[1])
    least, mean = math.inf, 0.0
    for j in range(len(chi2)):
        least = min(least, chi2[j])
    for j in range(len(chi2)):
        mean += exp2(0.5 * LOG2_E * (least - chi2[j]))
    total = constant[0] + math.log(mean / len(chi2)) - 0.5 * (least + east[0] + north[0])
    for i in range(rows.shape[1]):
        if rows[_SIZE_ERR, i]:
            size = _FWHM * math.hypot(image[1, i], image[2, i])
            excess = (size - rows[_SIZE, i]) / rows[_SIZE_ERR, i]
            if not rows[_IS_LIMIT, i]:
                total -= 0.5 * excess * excess
            elif excess < 30.0:
                total += math.log(0.5 * math.erfc(excess / math.sqrt(2.0)))
            else:
                total -= 0.5 * excess * excess + math.log(excess * math.sqrt(2.0 * np.pi))
    return total
