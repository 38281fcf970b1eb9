"""What follows from a jet's samples: its breaks, and its energies at another ξ_N."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from grbstat.afterglow.models.component import Component
from grbstat.afterglow.models.jet import Jet
from grbstat.arrays import Floats
from grbstat.errors import InputError
from grbstat.quantities import number

#: The powers of ξ_N that leave the flux as it is (Eichler & Waxman 2005).
XI_POWERS = {
    **dict.fromkeys(("E_iso", "E_K", "n_0", "A_star"), -1),
    **dict.fromkeys(("eps_B", "eps_e", "eps_e_bar"), 1),
}


def jet_of(model: Component) -> Jet:
    """Return a model's jet."""
    for part in model.parts:
        if isinstance(part, Jet):
            return part
    raise InputError("This takes a fit of a Jet, and the model has none.")


def rescaled(samples: pd.DataFrame, xi_N: float) -> pd.DataFrame:
    """Return the samples that give the same fluxes with this fraction of electrons accelerated."""
    if not 0 < (wanted := number(xi_N, "", "xi_N")) <= 1:
        raise InputError(f"xi_N must be above 0 and at most 1, not {xi_N!r}.")
    ratio = wanted / samples["xi_N"]
    changed = {k: samples[k] * ratio**power for k, power in XI_POWERS.items() if k in samples}
    return samples.assign(**changed, xi_N=wanted)


def overdrawn(samples: pd.DataFrame) -> list[str]:
    """Return a sentence if these samples give the electrons and field more than all the heat."""
    share = (samples["eps_e"] + samples["eps_B"] > 1).mean()
    sentence = (
        f"εe + εB would then exceed 1 in {share:.0%} of the samples, which need a lower ξN. "
        "To rule those out, fit with xi_N fixed at this value."
    )
    return [sentence] if share > 0.05 else []


def efficiency(samples: pd.DataFrame, E_gamma_iso: Any, xi_N: float) -> pd.Series:
    """Return E_γ,iso / (E_γ,iso + E_iso) for each sample, with E_iso before any injection."""
    energy = number(E_gamma_iso, "erg", "E_gamma_iso")
    if not 1e40 <= energy <= 1e60:
        raise InputError(f"E_gamma_iso is in erg, such as 1e53, so {energy:g} cannot be right.")
    kinetic = rescaled(samples, xi_N)["E_iso"]
    if "injection_index" in samples:
        span = samples["t_injection_stop"] / samples["t_injection_start"]
        kinetic = kinetic / span.clip(lower=1) ** samples["injection_index"]
    return energy / (energy + kinetic)


def breaks(jet: Jet, samples: pd.DataFrame, t: Floats) -> pd.DataFrame:
    """Return a row for each sample, and a column for each time and each of the jet's breaks."""
    rows: Any = samples[list(jet.parameters)].to_dict("records")
    found = [jet.breaks(t, **row) for row in rows]
    columns = pd.MultiIndex.from_product([t, found[0]._fields], names=["t", "quantity"])
    return pd.DataFrame(np.swapaxes(found, 1, 2).reshape(len(found), -1), columns=columns)
