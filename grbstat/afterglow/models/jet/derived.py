"""What follows from a jet's parameters, for every sample of a fit."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from grbstat.afterglow.models.jet.electrons import epoch_constants, eps_e
from grbstat.afterglow.models.jet.engine import SLOPE
from grbstat.afterglow.models.jet.landmarks import break_times
from grbstat.afterglow.models.jet.medium import Medium
from grbstat.afterglow.models.jet.parameters import A_STAR, EPS_E, RATIO, to_bursts
from grbstat.afterglow.models.jet.radiation import A_STAR_PER_DENSITY, viewing_angle
from grbstat.afterglow.models.jet.structure import energy_fraction
from grbstat.afterglow.models.parameter import Parameter, by_name
from grbstat.arrays import Floats


def quantities(medium: Medium, coasting: bool) -> dict[str, Parameter]:
    """Return the descriptions of what `derive` gives."""
    return by_name(
        RATIO,
        Parameter("E_K", "erg", symbol="E_K", is_log=True),
        *[A_STAR] * bool(medium.k),
        EPS_E,
        *[Parameter("t_dec", "s", symbol=r"t_\mathrm{dec}", is_log=True)] * coasting,
        Parameter("t_jet", "s", symbol=r"t_\mathrm{jet}", is_log=True),
        Parameter("theta_0_deg", "deg", symbol=r"\theta_0"),
        Parameter("theta_obs_deg", "deg", symbol=r"\theta_\mathrm{obs}"),
    )


def derive(
    samples: Mapping[str, Floats], medium: Medium, structure: str, z: Any
) -> dict[str, Floats]:
    """Return the derived quantities. The viewing angle in degrees is to the nearer jet."""
    rows = to_bursts(samples, z)
    t_dec, t_jet = break_times(rows, medium)
    theta_0, theta_obs = samples["theta_0"], samples["theta_obs"]
    return {
        "theta_obs_ratio": theta_obs / theta_0,
        "E_K": samples["E_iso"] * energy_fraction(structure, theta_0, rows[:, SLOPE]),
        "A_star": samples["n_0"] * A_STAR_PER_DENSITY,
        "eps_e": eps_e(rows, np.array(epoch_constants(medium))),
        "t_dec": (1 + z) * t_dec,
        "t_jet": (1 + z) * t_jet,
        "theta_0_deg": np.degrees(theta_0),
        "theta_obs_deg": np.degrees(viewing_angle.py_func(theta_obs)),
    }
