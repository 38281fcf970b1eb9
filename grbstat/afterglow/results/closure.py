"""Which closure relations between α and β hold on each segment of a broken power law."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from grbstat.afterglow.models.broken_power_law import BrokenPowerLaw
from grbstat.arrays import Floats
from grbstat.errors import InputError

if TYPE_CHECKING:
    from grbstat.afterglow.results.posterior import Posterior

#: The relations are asymptotes, which real curves only approach. So this is added in quadrature
#: to the error of each index.
SLACK = 0.05
#: A spectral index with a larger error than this was not measured.
VAGUE = 0.5
#: The electron indices, and the indices e of an energy that grows as tᵉ, that are tried.
_P, _E = np.linspace(1.5, 3.5, 401), np.linspace(0.0, 2.0, 201)[:, None]
#: χ² is below these 95% of the time, for one and for two degrees of freedom.
_ONE, _TWO = 3.841, 5.991
_PLAIN, _INJECTION = "before the jet break", "with injection"


class Relation(NamedTuple):
    """The α and β of F ∝ t^−α ν^−β that a forward shock gives, over the p and e that are tried."""

    phase: str
    medium: str
    spectrum: str
    alpha: Any
    beta: Any


def relations() -> Iterator[Relation]:
    """Yield them all (Sari, Piran & Narayan 1998; Chevalier & Li 2000; Zhang et al. 2006)."""
    p, below, above = _P, "below ν_c", "above ν_c"
    beta = {below: (p - 1) / 2, above: p / 2}
    # The plain α, and the power of the energy to which the flux is proportional.
    for medium, side, alpha, gain in (
        ("ism", below, 3 * (p - 1) / 4, (p + 3) / 4),
        ("wind", below, (3 * p - 1) / 4, (p + 1) / 4),
        ("either", above, (3 * p - 2) / 4, (p + 2) / 4),
    ):
        yield Relation(_PLAIN, medium, side, alpha, beta[side])
        yield Relation(_INJECTION, medium, side, alpha - _E * gain, beta[side])
        for edge_in, steepening in (("ism", 3 / 4), ("wind", 1 / 2)):
            if medium in (edge_in, "either"):
                yield Relation("after the jet break", edge_in, side, alpha + steepening, beta[side])
    for side in beta:
        yield Relation("after the jet break, spreading", "either", side, p, beta[side])
    yield Relation(_PLAIN, "ism", "below ν_m", -1 / 2, -1 / 3)
    yield Relation(_PLAIN, "wind", "below ν_m", 0.0, -1 / 3)
    yield Relation(_PLAIN, "either", "between ν_c and ν_m", 1 / 4, 1 / 2)


def power_law_of(fit: Posterior) -> BrokenPowerLaw | None:
    """Return the broken power law in a fit's model, if it has one."""
    return next((p for p in fit.problem.whole.parts if isinstance(p, BrokenPowerLaw)), None)


def require_power_law(fit: Posterior) -> BrokenPowerLaw:
    """Return the broken power law in a fit's model, or say that it needs one."""
    if curve := power_law_of(fit):
        return curve
    raise InputError("This needs a fit whose model has a models.BrokenPowerLaw.")


def closure(fit: Posterior) -> pd.DataFrame:
    """Return a row for each relation on each segment, as `Fit.closure` describes."""
    curve, samples, t = require_power_law(fit), fit.samples, fit.data.table["t"]
    breaks = [samples[f"t_break_{i + 1}"].median() for i in range(curve.breaks)]
    ends, sides = [t.min(), *breaks, t.max()], {"all": (0.0, samples["beta"])}
    if curve.spectral_break:
        steeper = (samples["beta_2"] - samples["beta"]) * samples["nu_break_alpha"]
        sides = {"low": sides["all"], "high": (steeper, samples["beta_2"])}
    rows = []
    for i, (side, (steeper, beta)) in product(range(curve.breaks + 1), sides.items()):
        alpha = samples[f"alpha_{i + 1}"] + steeper
        segment = {"segment": i + 1, "t_start": ends[i], "t_stop": ends[i + 1], "frequencies": side}
        segment |= {"alpha": alpha.mean(), "alpha_err": alpha.std()}
        segment |= {"beta": beta.mean(), "beta_err": beta.std()}
        rows += [segment | row for row in tested(alpha.to_numpy(), beta.to_numpy())]
    return pd.DataFrame(rows)


def tested(alpha: Floats, beta: Floats) -> Iterator[dict[str, Any]]:
    """Set each relation beside samples of the two indices, taken as jointly normal."""
    weight = np.linalg.inv(np.cov(alpha, beta) + SLACK**2 * np.eye(2))
    holds = {}
    for relation in relations():
        a, b = relation.alpha - alpha.mean(), relation.beta - beta.mean()
        chi2 = np.atleast_2d(weight[0, 0] * a**2 + 2 * weight[0, 1] * a * b + weight[1, 1] * b**2)
        has_p, density = chi2.shape[1] > 1, np.exp((chi2.min() - chi2) / 2)
        holds[relation[:3]] = is_close = chi2.min() < (_ONE if has_p else _TWO)
        row: dict[str, Any] = dict(zip(Relation._fields[:3], relation, strict=False))
        is_needless = relation.phase == _INJECTION and holds[_PLAIN, *relation[1:3]]
        row |= {"holds": bool(is_close and not is_needless), "chi2": chi2.min()}
        p = _quantiles(_P, density.sum(axis=0)) if has_p else [np.nan] * 3
        row |= dict(zip(("p", "p_lower", "p_upper"), p, strict=True))
        e = _quantiles(_E[:, 0], density.sum(axis=1))[0] if len(chi2) > 1 else np.nan
        yield row | {"injection_index": e}


def _quantiles(x: Floats, density: Floats) -> Floats:
    return np.interp([0.5, 0.025, 0.975], (np.cumsum(density) - density / 2) / density.sum(), x)
