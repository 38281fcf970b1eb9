"""What grbstat 0.1.0 recorded of a fit, in today's terms."""

from __future__ import annotations

from typing import Any

from grbstat.afterglow.inference.gp.kernels import KERNELS, REGIMES

_JET = (
    "theta_0",
    "E_iso",
    "n_0",
    "theta_obs",
    "theta_obs_ratio",
    "p",
    "eps_B",
    "eps_e_bar",
    "xi_N",
)
_HOST_FLUX = "host_flux_"


def upgraded(settings: dict[str, Any]) -> dict[str, Any]:
    """Return the settings, with what version 1 left to be told from the parameters' names."""
    names, model = [*settings["priors"], *settings["fixed"]], dict(settings["model"])
    bands = [name.removeprefix(_HOST_FLUX) for name in names if name.startswith(_HOST_FLUX)]
    taken = {"host_A_V", "error_scale", *(_HOST_FLUX + band for band in bands)}
    if kernel := KERNELS.get(settings["kernel"]):
        taken.update(kernel.parameters(REGIMES))
    rest = [name for name in names if name not in taken]
    if "function" not in model:
        model["physics"], rest = "boxfit", [name for name in rest if name not in _JET]
    else:  # with a user's kernel too, its parameters pass for the function's until it is given
        model, rest = model | {"kind": "Model", "parameters": rest}, []
    return settings | {"model": model, "tied": {}, "host_bands": bands, "hyperparameters": rest}
