"""The three parts of the spectrum in which afterglows are observed."""

from __future__ import annotations

from typing import NamedTuple

from grbstat.afterglow.models.dust import X_RAY_EDGE

KEV = 2.417989e17  # Hz


class Regime(NamedTuple):
    """The frequencies [Hz] between which a component may shine, and that at which it is stated."""

    edges: tuple[float, float]
    reference: float


REGIMES = {
    "radio": Regime((0.0, 3e12), 3e9),
    "optical": Regime((3e12, X_RAY_EDGE), 4.654e14),
    "xray": Regime((X_RAY_EDGE, 1e3 * KEV), KEV),
}


def regime_of(nu: float) -> str:
    """Return "radio" up to 3 THz, "optical" up to 0.1 keV, and "xray" beyond."""
    return next((name for name, each in REGIMES.items() if nu < each.edges[1]), "xray")
