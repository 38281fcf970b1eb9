"""A problem's parameters: their default priors, which are free, and what follows from them."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from grbstat.afterglow.compiled.fastmath import compiled
from grbstat.afterglow.inference.mean import HOST_DUST, HOST_FLUX
from grbstat.afterglow.models.function import Model
from grbstat.afterglow.models.jet.radiation import A_STAR_PER_DENSITY
from grbstat.afterglow.models.priors import LogUniform, Prior, Sine, Uniform, parse_prior
from grbstat.arrays import Floats
from grbstat.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from grbstat.afterglow.data import Photometry
    from grbstat.afterglow.models.host import Host


#: Table 5 of Aksulu et al. (2020), with their ξ_N.
TOP_HAT_PRIORS: dict[str, Prior | float] = {
    "theta_0": LogUniform(0.01, 1.6),
    "E_iso": LogUniform(1e48, 1e55),
    "n_0": LogUniform(1e-4, 1e3),
    "theta_obs_ratio": Uniform(0.0, 2.0),
    "p": Uniform(1.0, 3.0),
    "eps_B": LogUniform(1e-7, 0.5),
    "eps_e_bar": LogUniform(1e-5, 10.0),
    "xi_N": 0.1,
}
#: What differs for a Gaussian jet, which is mostly fitted to mergers seen from the side.
GAUSSIAN_PRIORS: dict[str, Prior | float] = {
    "n_0": LogUniform(1e-6, 1e3),
    "theta_obs": Sine(0.0, math.pi / 2),
}

_ANGLES = ("theta_obs", "theta_obs_ratio")


def model_priors(model: Any, chosen: Mapping[str, Any]) -> dict[str, Any]:
    """Return a model's default priors, with the viewing angle in the form that `chosen` uses."""
    if isinstance(model, Model):
        return dict(model.priors)
    if all(name in chosen for name in _ANGLES):
        raise InputError("Give theta_obs or theta_obs_ratio, not both.")
    defaults = TOP_HAT_PRIORS | (GAUSSIAN_PRIORS if model.structure == "gaussian" else {})
    angle = next(name for source in (chosen, defaults) for name in _ANGLES if name in source)
    names = (angle if name == "theta_obs" else name for name in model.parameters)
    return {name: defaults.get(name) for name in names}


def host_priors(host: Host, data: Photometry) -> dict[str, Any]:
    """Return the host's parameters, with a prior in place of each "fit"."""
    priors = {}
    if host.A_V != 0:
        priors[HOST_DUST] = Uniform(0.0, 5.0) if host.A_V == "fit" else host.A_V
    for key, value in host.flux.items():
        band = data.find_band(key)
        if value == "fit":
            rows = data.table[data.table["band"] == band]
            value = Uniform(0.0, 2 * (rows["flux"].clip(lower=0) + 3 * rows["flux_err"]).min())
        priors[HOST_FLUX + band] = value
    return priors


@dataclass(frozen=True)
class Parameters:
    """Every parameter's prior or fixed value, the model's own first and in the model's order."""

    priors: dict[str, Prior]
    fixed: dict[str, float]
    names: tuple[str, ...]  # free and fixed
    limits: Floats  # two rows, low and high: outside them a value is impossible
    jet_limit: float  # the largest theta_obs, if the vector holds theta_obs_ratio; else 0

    @classmethod
    def of(cls, model: Any, defaults: Mapping[str, Any], chosen: Mapping[str, Any]) -> Parameters:
        """Apply a user's choices to the defaults, and check them against the model's limits."""
        if unknown := [name for name in chosen if name not in defaults]:
            raise InputError(
                f"This fit has no parameter {unknown[0]!r}. It has: {', '.join(defaults)}."
            )
        priors: dict[str, Prior] = {}
        fixed: dict[str, float] = {}
        limits, extremes = [], {}
        for name, given in {**defaults, **chosen}.items():
            try:
                value = parse_prior(given)
            except InputError as error:
                raise InputError(f"{name}: {error}") from None
            low, high = model.limits.get(name, _limits_of(name))
            if isinstance(value, Prior):
                priors[name], least, most = value, value.low, value.high
            else:
                fixed[name] = least = most = value
            if least < low or most > high:
                raise InputError(f"{name} must stay between {low:g} and {high:g}, but is {value}.")
            limits.append((low, high))
            extremes[name] = most
        jet_limit = 0.0
        if "theta_obs_ratio" in defaults and not isinstance(model, Model):
            jet_limit = model.limits["theta_obs"][1]
            if extremes["theta_0"] * extremes["theta_obs_ratio"] > jet_limit:
                raise InputError(
                    f"These priors allow a viewing angle past {jet_limit:g}. Narrow them, or give "
                    "theta_obs a prior in place of theta_obs_ratio."
                )
        return cls(priors, fixed, tuple(defaults), np.array(limits).T, jet_limit)

    def table(self) -> Floats:
        """Return what `expand` reads: the limits, the fixed values, and each free one's place."""
        free = list(self.priors)
        places = [free.index(name) if name in free else -1 for name in self.names]
        return np.array([*self.limits, [self.fixed.get(name, 0) for name in self.names], places])

    def describe(self, model: Any, x: Floats) -> pd.DataFrame:
        """Return rows of free values as a table, with the fixed and the derived quantities."""
        import pandas as pd

        table = pd.DataFrame(np.atleast_2d(x), columns=list(self.priors)).assign(**self.fixed)
        table = table[list(self.names)]
        if isinstance(model, Model):
            return table
        if self.jet_limit:
            table["theta_obs"] = table["theta_obs_ratio"] * table["theta_0"]
        else:
            table["theta_obs_ratio"] = table["theta_obs"] / table["theta_0"]
        table["E_K"] = table["E_iso"] * _energy_fraction(model.structure, table["theta_0"])
        if model.medium == "wind":
            table["A_star"] = table["n_0"] * A_STAR_PER_DENSITY
        first = [*model.parameters[:4], "theta_obs_ratio", *model.parameters[4:], "E_K"]
        return table[first + [name for name in table if name not in first]]


def _limits_of(name: str) -> tuple[float, float]:
    """Return the range of a parameter that is not the model's own."""
    if name.startswith("gp_length") or name == "error_scale":
        return 1e-6, 1e6
    if name.startswith(("gp_amplitude", "gp_shared", "host_", "theta_obs")):
        return 0.0, math.inf
    return -math.inf, math.inf


def _energy_fraction(structure: str, theta_0: Any) -> Floats:
    """Return the energy of both jets over E_iso: Eq. 8, or its integral over a Gaussian."""
    theta_0 = np.asarray(theta_0)
    if structure == "tophat":
        return 1 - np.cos(np.minimum(theta_0, math.pi / 2))
    x, w = np.polynomial.legendre.leggauss(24)
    half = np.minimum(8 * theta_0, math.pi / 2)[:, None] / 2
    theta = half * (x + 1)
    return (half * w * np.exp(-0.5 * (theta / theta_0[:, None]) ** 2) * np.sin(theta)).sum(axis=1)


@compiled
def expand(x: Floats, table: Floats, jet_limit: float, values: Floats) -> bool:
    """Fill `values` from the free ones, and say whether they are all possible."""
    n_free = 0
    possible = True
    for i in range(len(values)):
        value = table[2, i]
        if table[3, i] >= 0:
            value = x[n_free] if n_free < len(x) else 0.0
            n_free += 1
        possible &= table[0, i] <= value <= table[1, i]
        values[i] = value
    if n_free != len(x):
        raise ValueError("log_likelihood takes one number for each of the problem's names")
    if jet_limit:
        values[3] *= values[0]  # theta_obs from its ratio to theta_0
        possible &= values[3] <= jet_limit
    return possible
