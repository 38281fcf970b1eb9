"""What the host galaxy does to an afterglow: it reddens the light, and adds its own."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from grbstat.afterglow.models.dust import LAWS
from grbstat.errors import InputError


@dataclass(frozen=True)
class Host:
    """The host galaxy's dust and light. Each value is a number, a prior, or ``"fit"``.

    Parameters
    ----------
    law
        The extinction curve of Pei (1992): ``"mw"``, ``"lmc"`` or ``"smc"``.
    A_V
        Extinction in the rest-frame V band, in magnitudes; the parameter ``host_A_V``.
        ``"fit"`` means uniform from 0 to 5.
    flux
        Constant flux density of the host in mJy, by band; the parameters ``host_flux_<band>``.
        ``"fit"`` means uniform from 0 to a little above the band's faintest point.

    Examples
    --------
    >>> from grbstat import afterglow
    >>> host = afterglow.Host("smc", A_V="fit", flux={"8.5 GHz": "fit"})
    >>> problem = afterglow.Problem(afterglow.simulate(), afterglow.Jet(z=1.0), host=host)
    >>> [name for name in problem.names if name.startswith("host")]
    ['host_A_V', 'host_flux_8.5 GHz']
    """

    law: str = "smc"
    A_V: Any = 0.0
    flux: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "law", str(self.law).lower())
        if self.law not in LAWS:
            raise InputError(f"The host's law must be one of {', '.join(LAWS)}, not {self.law!r}.")
        if not isinstance(self.flux, Mapping):
            raise InputError(f'The host flux is given by band, like {{"R": "fit"}}: {self.flux!r}.')
