"""Any Python function as a component."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from grbstat.afterglow.compiled.program import Step
from grbstat.afterglow.models.component import DARK, Component
from grbstat.afterglow.models.frame import Frame
from grbstat.afterglow.models.nodes import Nodes
from grbstat.afterglow.models.parameter import Parameter
from grbstat.arrays import Floats
from grbstat.errors import InputError, RunError
from grbstat.quantities import numbers


class AbsentFunction(InputError):
    """A saved fit was asked for the flux of a function that it does not hold."""


@dataclass(frozen=True)
class Model(Component):
    """A light curve of your own, to fit in place of a `Jet` or to add to one.

    Parameters
    ----------
    function
        ``function(t, nu, **parameters)`` returns the flux density in mJy, or as an astropy
        quantity, for equally long arrays of time in s and frequency in Hz. Both are in the
        observer's frame, and t is sorted. It may return zero for impossible parameters.
    priors
        A prior or a fixed value for each parameter. An argument of the function that has neither
        a prior nor a default is shared with the component that has that name.
    z
        The redshift, if known. Host dust and the cut at Lyman α need it. With a prior, the
        function is given ``z`` too.

    Examples
    --------
    >>> from grbstat import afterglow
    >>> def power_law(t, nu, norm, alpha):
    ...     return norm * (t / 1e5) ** -alpha * (nu / 5e14) ** -0.7
    >>> priors = {"norm": afterglow.LogUniform(1e-4, 1), "alpha": afterglow.Uniform(0, 3)}
    >>> model = afterglow.Model(power_law, priors)
    >>> print(model.flux(1e6, 5e14, norm=0.5, alpha=1.0).round(6))  # mJy
    0.05
    """

    function: Callable[..., ArrayLike]
    priors: Mapping[str, Any]
    z: Any = None

    def __post_init__(self) -> None:
        if not callable(self.function) or not isinstance(self.priors, Mapping):
            raise InputError(
                "Model takes a function of (t, nu, **parameters) and a dict of priors."
            )
        object.__setattr__(self, "z", Frame(self.z).z)

    @property
    def label(self) -> str:
        return str(getattr(self.function, "__name__", "unnamed"))

    @property
    def frame(self) -> Frame:
        return Frame(self.z)

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        priors = dict(self.priors)
        for each in list(inspect.signature(self.function).parameters.values())[2:]:
            if each.default is each.empty and each.kind in _NAMED:
                priors.setdefault(each.name, None)
        own = {name: Parameter(name, prior=prior) for name, prior in priors.items()}
        return own | self.frame.parameters

    def settings(self) -> dict[str, Any]:
        """Return what can be recorded: not the function, but its name and its parameters'."""
        names = [name for name in self.parameters if name not in self.frame.parameters]
        return {"function": self.label, "z": self.frame.settings()["z"], "parameters": names}

    def steps(self, nodes: Nodes, values: Floats, out: Floats) -> list[Step]:
        order = np.argsort(nodes.t, kind="stable")
        t, nu, names = nodes.t[order], nodes.nu[order], list(self.parameters)

        def evaluate() -> None:
            parameters = dict(zip(names, values.tolist(), strict=True))
            try:
                flux = numbers(self.function(t.copy(), nu.copy(), **parameters), "mJy", "The flux")
                flux = np.broadcast_to(flux, t.shape)
            except AbsentFunction:
                raise
            except Exception as error:
                cause = f"{type(error).__name__}: {error}"
                raise RunError(f"The model raised {cause}, at {parameters}.") from error
            if not ((flux >= 0) & (flux < math.inf)).all():
                raise RunError(f"The model gave a NaN, infinite or negative flux at {parameters}.")
            out[order] = np.log10(np.maximum(flux, 10**DARK))

        return [Step(evaluate)]


_NAMED = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
