"""The one description of a parameter, and of another way to state one."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from grbstat.afterglow.compiled.fastmath import compiled
from grbstat.arrays import Floats


@dataclass(frozen=True)
class Parameter:
    """A quantity that is fitted, fixed or derived.

    Attributes
    ----------
    name, unit
        The unit is spelled as astropy reads it.
    bounds
        Outside them the model does not hold.
    prior
        The default: a prior, or a number that fixes it. With None, it must come from elsewhere.
    symbol
        TeX mathematics for figures and tables. Without it they show the name.
    is_nuisance
        It is fitted only so that the others come out right.
    is_log
        It is shown as a logarithm, whatever its prior.
    natural_edges
        The ends of its default prior, ``"lower"`` or ``"upper"``, where a posterior may pile up
        without cause for concern.
    if_absent
        The value that ``flux`` takes when it is not given. With None, it is required.

    Examples
    --------
    >>> from grbstat import afterglow
    >>> afterglow.Jet(z=1.0).parameters["E_iso"].unit
    'erg'
    >>> t_peak = afterglow.models.Parameter("t_peak", "s", prior=afterglow.LogUniform(10, 1e4))
    >>> t_peak.prior.high
    10000.0
    """

    name: str
    unit: str = ""
    bounds: tuple[float, float] = (-math.inf, math.inf)
    prior: Any = None
    symbol: str | None = None
    is_nuisance: bool = False
    is_log: bool = False
    natural_edges: tuple[str, ...] = ()
    if_absent: float | None = None


def by_name(*parameters: Parameter) -> dict[str, Parameter]:
    """Return the parameters under their names, in order."""
    return {parameter.name: parameter for parameter in parameters}


@dataclass(frozen=True)
class Reparametrisation:
    """A `parameter` that can take a prior in place of the one that it `replaces`.

    It does so when the user gives it one, or when the other has no default. The compiled
    ``function(inputs, constants, out)`` writes the replaced value to ``out[0]``, from this
    parameter's value followed by those that it `needs`. With a `refusal`, priors whose upper ends
    lead out of bounds are an error; otherwise that part of them is left out.
    """

    parameter: Parameter
    replaces: str
    function: Callable[[Floats, Floats, Floats], None]
    needs: tuple[str, ...] = ()
    constants: tuple[float, ...] = ()
    refusal: str | None = None


@dataclass(frozen=True)
class Constraint:
    """A condition that cuts the prior, which is then renormalised.

    The compiled ``function(inputs, constants)`` returns 0, or −inf where the values that it `needs`
    break the condition that `text` states.
    """

    text: str
    function: Callable[[Floats, Floats], float]
    needs: tuple[str, ...]
    constants: tuple[float, ...] = ()


def in_order(*names: str) -> Constraint:
    """Return the condition that each of these parameters is at least the one before."""
    return Constraint(" ≤ ".join(names), _rising, names)


@compiled
def _rising(inputs: Floats, constants: Floats) -> float:
    for i in range(1, len(inputs)):
        if inputs[i] < inputs[i - 1]:
            return -math.inf
    return 0.0
