"""The two circumburst media, with every constant that is calibrated against BOXFIT.

The model works in scaled units: c = 1, E_iso = 1, and the medium's mass density is r**-k.
"""

from __future__ import annotations

from typing import NamedTuple


class Medium(NamedTuple):
    """What the solver and the radiation code know of a medium.

    The fields after `sedov_taylor` are calibrated by ``benchmarks/jet_calibration.py``. Their
    defaults are the uncalibrated physics.

    Attributes
    ----------
    k
        The density falls as r**-k.
    blandford_mckee, sedov_taylor
        A spherical blast wave's energy over its swept-up mass and u², where u = Γβ just behind
        the shock, in the two exact solutions.
    transition
        The energy per unit mass at which the blast wave is halfway between the two.
    cocoon
        How much energy a narrow jet leaves behind its shock during that transition.
    drag
        The loss of lateral momentum, relative to what the expansion alone takes.
    thickness
        A factor on the depth of the layers behind the shock.
    oblique
        How steeply gas dims as it flows sideways.
    flux, nu_m, nu_c, opacity
        Factors on the local emissivity, the two breaks and the optical depth.
    """

    k: float
    blandford_mckee: float
    sedov_taylor: float
    transition: float = 1.0
    cocoon: float = 0.0
    drag: float = 1.0
    thickness: float = 1.0
    oblique: float = 0.0
    flux: float = 1.0
    nu_m: float = 1.0
    nu_c: float = 1.0
    opacity: float = 1.0


UNCALIBRATED = {"ism": Medium(0.0, 12 / 17, 1.3093), "wind": Medium(2.0, 4 / 9, 2 / 3)}
MEDIA = {
    "ism": UNCALIBRATED["ism"]._replace(
        transition=0.149,
        cocoon=0.435,
        drag=4.74,
        thickness=0.452,
        oblique=0.604,
        flux=0.625,
        nu_m=1.25,
        nu_c=1.43,
        opacity=0.556,
    ),
    "wind": UNCALIBRATED["wind"]._replace(
        transition=0.995,
        cocoon=5.37,
        drag=6.83,
        thickness=0.341,
        oblique=1.73,
        flux=0.903,
        nu_m=1.3,
        nu_c=1.06,
        opacity=0.411,
    ),
}
