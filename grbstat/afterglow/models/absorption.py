"""Hydrogen in a model: the IGM and the host's gas, seen through each filter's curve."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from grbstat.afterglow.compiled.program import Integers, Step
from grbstat.afterglow.data.passbands import quadrature
from grbstat.afterglow.models.component import Component, Stage
from grbstat.afterglow.models.dust import X_RAY_EDGE
from grbstat.afterglow.models.frame import Frame
from grbstat.afterglow.models.hydrogen import HOST_COLUMN, transmission
from grbstat.afterglow.models.nodes import Nodes
from grbstat.afterglow.models.parameter import Parameter
from grbstat.afterglow.models.screens import tabulated
from grbstat.arrays import Floats
from grbstat.errors import InputError
from grbstat.quantities import number
from grbstat.units import LIGHT_SPEED

if TYPE_CHECKING:
    import pandas as pd

#: What gets through at the least, so that a logarithm stays finite.
_DARKEST = 1e-6
#: A smaller loss than this, in dex, is no reason to model it.
_NOTICEABLE = 0.004


@dataclass(frozen=True)
class Hydrogen(Component):
    """Absorption from Lyman α to 0.1 keV, by the mean IGM (Inoue et al. 2014) and the host's gas.

    A fit adds it where it matters. Add it yourself to give a measured column. A row in a known
    filter is dimmed as F_ν ∝ 1/ν is through that filter's curve, and any other at its frequency.

    Parameters
    ----------
    log10_N_HI
        log10 of the host's column of neutral hydrogen [cm⁻²].

    Examples
    --------
    >>> from grbstat.afterglow import models
    >>> curve = models.BrokenPowerLaw(0, z=6.0, t="1 d")
    >>> flat = {"flux_0": 1.0, "alpha_1": 1.0, "beta": 0.0}  # 1 mJy at every frequency
    >>> (curve + models.Hydrogen(22.3)).flux("1 d", ["500 nm", "2200 nm"], **flat).round(2)
    array([0., 1.])
    """

    log10_N_HI: float = HOST_COLUMN

    stage = Stage.SCREEN

    def __post_init__(self) -> None:
        column = number(self.log10_N_HI, "", "log10_N_HI")
        if not 18 <= column <= 24:
            raise InputError(f"log10_N_HI must be between 18 and 24, not {column:g}.")
        object.__setattr__(self, "log10_N_HI", column)

    @property
    def parameters(self) -> dict[str, Parameter]:
        return {}

    def steps(self, nodes: Nodes, values: Floats, out: Floats) -> list[Step]:
        if nodes.frame.z is None:
            raise InputError("Hydrogen absorbs at the rest wavelength, so the Model needs its z.")
        filters = nodes.columns.get("filter", np.full(len(out), ""))
        profiles, kinds = self.profiles(nodes.nu, filters, nodes.frame)
        return [tabulated(profiles, kinds, nodes, np.ones(1), out)]

    def profiles(self, nu: Floats, filters: np.ndarray, frame: Frame) -> tuple[Floats, Integers]:
        """Return log10 of the transmission of each kind of point, and each point's kind.

        :meta private:
        """
        is_bare, kinds = filters == "", np.empty(len(nu), dtype=np.int64)
        # Microwaves stand for every frequency that hydrogen leaves alone.
        own = np.where((nu > 1e12) & (nu < X_RAY_EDGE), nu, 1e11)[is_bare]
        distinct, kinds[is_bare] = np.unique(own, return_inverse=True)
        names, places = np.unique(filters[~is_bare], return_inverse=True)
        kinds[~is_bare] = len(distinct) + places
        wavelength = 1e10 * LIGHT_SPEED / distinct[:, None]
        shares = [
            transmission(wavelength, frame.redshifts, self.log10_N_HI),
            *(_through(name, frame, self.log10_N_HI) for name in names),
        ]
        return np.log10(np.maximum(np.vstack(shares), _DARKEST)), kinds


def needed_hydrogen(model: Component, table: pd.DataFrame) -> list[Component]:
    """Return `Hydrogen`, if the model lacks it and any row could lose 1% of its light to it."""
    if model.frame.z is None or any(isinstance(part, Hydrogen) for part in model.parts):
        return []
    hydrogen, farthest = Hydrogen(), Frame(float(model.frame.redshifts[-1]))
    profiles, _ = hydrogen.profiles(table["nu"].to_numpy(), table["filter"].to_numpy(), farthest)
    return [hydrogen] if profiles.min() < -_NOTICEABLE else []


@lru_cache(maxsize=256)
def _through(name: str, frame: Frame, log10_N_HI: float) -> Floats:
    wavelength, weight = quadrature(name)
    passed = transmission(wavelength, frame.redshifts[:, None], log10_N_HI)
    return passed @ (weight * wavelength) / (weight @ wavelength)
