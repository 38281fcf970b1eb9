"""What follows from a jet's parameters, for every sample of a fit."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from grbstat.afterglow.models.jet.electrons import epoch_constants, eps_e
from grbstat.afterglow.models.jet.landmarks import jet_break
from grbstat.afterglow.models.jet.medium import Medium
from grbstat.afterglow.models.jet.parameters import A_STAR, EPS_E, RATIO, TOP_HAT
from grbstat.afterglow.models.jet.radiation import A_STAR_PER_DENSITY, viewing_angle
from grbstat.afterglow.models.jet.structure import energy_fraction
from grbstat.afterglow.models.parameter import Parameter, by_name
from grbstat.arrays import Floats


def quantities(medium: Medium) -> dict[str, Parameter]:
    """Return the descriptions of what `derive` gives."""
    return by_name(
        RATIO,
        Parameter("E_K", "erg", symbol="E_K", is_log=True),
        *[A_STAR] * bool(medium.k),
        EPS_E,
        Parameter("t_jet", "s", symbol=r"t_\mathrm{jet}", is_log=True),
        Parameter("theta_0_deg", "deg", symbol=r"\theta_0"),
        Parameter("theta_obs_deg", "deg", symbol=r"\theta_\mathrm{obs}"),
    )


def derive(
    samples: Mapping[str, Floats], medium: Medium, structure: str, z: Any
) -> dict[str, Floats]:
    """Return the derived quantities. The viewing angle in degrees is to the nearer jet."""
    rows = np.column_stack([samples[name] for name in TOP_HAT])
    theta_0, theta_obs = samples["theta_0"], samples["theta_obs"]
    found = {
        "theta_obs_ratio": theta_obs / theta_0,
        "E_K": samples["E_iso"]
        * energy_fraction(structure, theta_0, samples.get("slope", theta_0)),
        "A_star": samples["n_0"] * A_STAR_PER_DENSITY,
        "eps_e": eps_e(rows, np.array(epoch_constants(medium))),
        "t_jet": (1 + z) * jet_break(rows, medium),
        "theta_0_deg": np.degrees(theta_0),
        "theta_obs_deg": np.degrees(viewing_angle.py_func(theta_obs)),
    }
    return {name: found[name] for name in quantities(medium)}
