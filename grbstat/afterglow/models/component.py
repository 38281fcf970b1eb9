"""A part of a model, and the sum of several."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from enum import IntEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from grbstat.afterglow.compiled.fastmath import LOG2_10, compiled, exp2, log2
from grbstat.afterglow.compiled.program import Program, Step, gather
from grbstat.afterglow.models.frame import Frame
from grbstat.afterglow.models.nodes import Nodes, over_bands
from grbstat.afterglow.models.parameter import Constraint, Parameter, Reparametrisation
from grbstat.arrays import Floats
from grbstat.errors import InputError
from grbstat.quantities import numbers, positive_arrays

if TYPE_CHECKING:
    import pandas as pd

MILLIJANSKY = 1e-26  # erg/cm²/s/Hz
#: log10 of the flux of a component that gives no light.
DARK = -300.0


class Stage(IntEnum):
    """The order in which light meets a model's parts. Sources and the host add; others multiply."""

    SOURCE, SCREEN, HOST, INSTRUMENT = range(4)


class Component(ABC):
    """A part of a model. Components add with ``+``, and share a parameter by its name.

    A new one is a frozen dataclass whose fields are plain settings. It needs `parameters` and
    `steps`.

    Examples
    --------
    >>> from grbstat.afterglow import models
    >>> model = models.BrokenPowerLaw(0, t="1 d", nu="3 GHz") + models.Constant()
    >>> [part.label for part in model.parts]
    ['broken power law', 'constant']
    >>> fading = {"flux_0": 1.0, "alpha_1": 1.0, "beta": 0.0}
    >>> model.flux(["1 d", "10 d"], "3 GHz", **fading, constant_flux=0.2, constant_beta=0).round(3)
    array([1.2, 0.3])
    """

    stage: ClassVar[Stage] = Stage.SOURCE

    @property
    @abstractmethod
    def parameters(self) -> Mapping[str, Parameter]:
        """The parameters by name, in the order of the vector that `steps` read."""

    @abstractmethod
    def steps(self, nodes: Nodes, values: Floats, out: Floats) -> list[Step]:
        """Return the steps that compute log10 of the flux [mJy], or of a factor on it.

        Parameters
        ----------
        nodes
            The points: their times ``t`` [s], frequencies ``nu`` [Hz] and ``frame``.
        values, out
            The array from which the steps read `parameters`, and the one that they fill.
        """

    @property
    def label(self) -> str:
        """Its name in figures and predictions."""
        return type(self).__name__.lower()

    @property
    def frame(self) -> Frame:
        """Its redshift and distance. One that states none takes those of the others in a sum."""
        return Frame()

    @property
    def parts(self) -> tuple[Component, ...]:
        """The components of a sum, or just this one."""
        return (self,)

    @property
    def defaults(self) -> Mapping[str, float]:
        """The values of any parameters that may be left out of `flux`."""
        return {}

    @property
    def reparametrisations(self) -> tuple[Reparametrisation, ...]:
        """Other parameters that may take a prior in place of its own."""
        return ()

    @property
    def constraints(self) -> tuple[Constraint, ...]:
        """Conditions that join several parameters."""
        return ()

    @property
    def variances(self) -> Mapping[str, float]:
        """Its own errors [dex²] in each regime, which raise the Gaussian process's floors."""
        return {}

    @property
    def derived(self) -> Mapping[str, Parameter]:
        """The quantities that `derive` gives."""
        return {}

    def derive(self, samples: Mapping[str, Floats], frame: Frame) -> dict[str, Floats]:
        """Return an array for each of the `derived` quantities, by name.

        Parameters
        ----------
        samples
            An array for every parameter, by name.
        frame
            The model's redshift and distance.
        """
        return {}

    def suited_to(self, table: pd.DataFrame) -> Component:
        """Return the component with whatever it takes from the data, such as a prior.

        Parameters
        ----------
        table
            The ``table`` of the photometry to be fitted.
        """
        return self

    def after(self, earlier: Sequence[Component]) -> Component:
        """Return it as it stands in a sum after these: a second of its kind may take a number.

        :meta private:
        """
        return self

    def settings(self) -> dict[str, Any]:
        """Return the plain keyword arguments that make an equal component."""
        this: Any = self
        return {field.name: getattr(self, field.name) for field in fields(this) if field.init}

    def __add__(self, other: Component) -> Sum:
        return Sum((self, other)) if isinstance(other, Component) else NotImplemented

    def flux(self, t: ArrayLike, nu: ArrayLike, **parameters: Any) -> Floats:
        """Return the flux density in mJy.

        Parameters
        ----------
        t, nu
            The observer's times since the burst [s] and frequencies [Hz]. As a quantity, `nu` may
            also be a wavelength or a photon energy.
        **parameters
            A value for each of `parameters`. Arrays broadcast, against `t` and `nu` too: for a
            light curve of each sample, pass columns of shape (n, 1).
        """
        times, frequencies = positive_arrays(t=(t, "s"), nu=(nu, "Hz"))
        return np.exp(math.log(10.0) * self._log10_flux(times, frequencies, parameters))[()]

    def band_flux(
        self, t: ArrayLike, nu_low: ArrayLike, nu_high: ArrayLike, **parameters: Any
    ) -> Floats:
        """Return the flux between two frequencies, in erg/cm²/s.

        Parameters
        ----------
        t
            The observer's times since the burst [s].
        nu_low, nu_high
            The band's edges, in either order: Hz, quantities, or texts like ``"0.3 keV"``.
        **parameters
            As for `flux`.
        """
        times, low, high = positive_arrays(
            t=(t, "s"), nu_low=(nu_low, "Hz"), nu_high=(nu_high, "Hz")
        )
        columns = {name: np.asanyarray(value)[..., None] for name, value in parameters.items()}
        # Nodes for the widest band serve them all, at the same places between their edges.
        ratio = np.exp(max(np.abs(np.log(high / low)).max(initial=0.0), 2.0))
        nodes = over_bands(np.ones(1), np.ones(1), np.array([ratio]), fineness=5.0)
        nu = low[..., None] * (high / low)[..., None] ** (np.log(nodes.x) / np.log(ratio))
        shares = nodes.weight / nodes.x * (ratio - 1) / np.log(ratio)
        density = self.flux(times[..., None], nu, **columns)
        return MILLIJANSKY * np.abs(np.log(high / low)) * ((nu * density) @ shares)

    def vector(self, given: Mapping[str, Any]) -> Floats:
        """Return the checked values of `parameters`, broadcast and stacked on a last axis.

        :meta private:
        """
        given = {**self.defaults, **given}
        if given.keys() != self.parameters.keys():
            optional = (each for each in self.parameters.values() if each.if_absent is not None)
            given = {each.name: each.if_absent for each in optional} | dict(given)
        if given.keys() != self.parameters.keys():
            faults = [f"{name} is missing" for name in self.parameters if name not in given]
            faults += [f"{name} is unknown" for name in given if name not in self.parameters]
            raise InputError(
                f"The {self.label} takes {', '.join(self.parameters)}; {' and '.join(faults)}."
            )
        values: list[Any] = []
        for name, parameter in self.parameters.items():
            value, (low, high) = given[name], parameter.bounds
            if not (type(value) in (float, int) and low <= value <= high):
                value = numbers(value, parameter.unit, name)
                if (outside := ~((low <= value) & (value <= high))).any():
                    span = f"between {low:g} and {high:g} {parameter.unit}".rstrip()
                    raise InputError(f"{name} must be {span}, not {value[outside][0]:g}.")
            values.append(value)
        if not any(getattr(value, "ndim", 0) for value in values):
            return np.array(values, dtype=float)
        try:
            return np.stack(np.broadcast_arrays(*values), axis=-1, dtype=float)
        except ValueError:
            raise InputError("The parameters' arrays do not broadcast together.") from None

    def program(
        self, t: Floats, nu: Floats, columns: Mapping[str, Any] | None = None
    ) -> tuple[Program, Floats]:
        """Return the program from a vector of `parameters`, and the log10 flux that it fills.

        :meta private:
        """
        frame, values, out = self.frame, np.empty(len(self.parameters)), np.empty(len(t))
        nodes = Nodes(t, nu, frame, frame.state(), columns or {})
        place = list(self.parameters).index("z") if frame.is_fitted else None
        first = [] if place is None else frame.steps(values[place:], nodes.state)
        return Program(values, first + self.steps(nodes, values, out)), out

    def at(self, t: Floats, nu: Floats) -> Callable[[Floats], Floats]:
        """Return a function from a vector of `parameters` to log10 of the flux at these points.

        It is for evaluating them many times: it checks nothing, and reuses the array it returns.

        Parameters
        ----------
        t, nu
            Equally long arrays of the observer's times [s] and frequencies [Hz].
        """
        program, out = self.program(np.ascontiguousarray(t), np.ascontiguousarray(nu))

        def log10_flux(values: Floats) -> Floats:
            program(values)
            return out

        return log10_flux

    def _log10_flux(self, t: Floats, nu: Floats, parameters: Mapping[str, Any]) -> Floats:
        values = self.vector(parameters)
        if values.ndim == 1:
            return self._once(t.ravel(), nu.ravel(), values).reshape(t.shape)
        samples = np.arange(math.prod(values.shape[:-1])).reshape(values.shape[:-1])
        try:
            sample, point = np.broadcast_arrays(samples, np.arange(t.size).reshape(t.shape))
        except ValueError:
            raise InputError(
                f"The parameters {samples.shape} and the points {t.shape} do not broadcast. "
                "For every sample at every point, pass parameter[:, None]."
            ) from None
        rows, t, nu = values.reshape(samples.size, -1), t.ravel(), nu.ravel()
        if sample.size == samples.size * t.size > 0:
            program, out = self.program(t, nu)
            return program.map(rows, out)[1][sample, point]
        result = np.empty(sample.size)
        for row, own in zip(rows, np.argsort(sample, None).reshape(len(rows), -1), strict=True):
            result[own] = self._once(t[point.flat[own]], nu[point.flat[own]], row)
        return result.reshape(sample.shape)

    def _once(self, t: Floats, nu: Floats, values: Floats) -> Floats:
        if not len(t):
            return np.empty(0)
        program, out = self.program(t, nu)
        program.given[:] = values
        for step in program.steps:  # linking them would take longer than one run
            step()
        return out


@dataclass(frozen=True)
class Sum(Component):
    """Components together, as ``+`` makes them.

    A parameter that several have is described by the first, but takes the last prior given.
    """

    components: Sequence[Component]
    #: The frame of a larger model, if this is a part of one.
    within: Frame | None = None

    def __post_init__(self) -> None:
        parts: list[Component] = []
        for part in (part for component in self.components for part in component.parts):
            parts.append(part.after(parts))
        object.__setattr__(self, "components", tuple(sorted(parts, key=lambda part: part.stage)))
        labels = [part.label for part in parts]
        if twice := [label for label in labels if labels.count(label) > 1]:
            raise InputError(f"The model has the {twice[0]} twice, with the same parameters.")
        if self.parts[0].stage != Stage.SOURCE and self.within is None:
            raise InputError("A model needs a source of light, such as a Jet.")
        self.frame  # noqa: B018 (redshifts that disagree are refused now)

    @property
    def parts(self) -> tuple[Component, ...]:
        return tuple(self.components)

    @property
    def label(self) -> str:
        return " + ".join(part.label for part in self.parts)

    @property
    def z(self) -> Any:
        """The redshift: a number, a prior, or None."""
        return self.frame.z

    @cached_property
    def frame(self) -> Frame:
        if self.within is not None:
            return self.within
        stated = {}
        for key in ("z", "distance"):
            found = {getattr(part.frame, key) for part in self.parts} - {None}
            if len(found) > 1:
                raise InputError(f"The components disagree on {key}: {found.pop()}, {found.pop()}.")
            stated[key] = found.pop() if found else None
        return Frame(**stated)

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        merged: dict[str, Parameter] = {}
        for described in (*(part.parameters for part in self.parts), self.frame.parameters):
            for name, new in described.items():
                old = merged.get(name, new)
                bounds = max(old.bounds[0], new.bounds[0]), min(old.bounds[1], new.bounds[1])
                prior = old.prior if new.prior is None else new.prior
                merged[name] = replace(old if old.symbol else new, bounds=bounds, prior=prior)
        return merged

    @property
    def defaults(self) -> dict[str, float]:
        return {name: value for part in self.parts for name, value in part.defaults.items()}

    @property
    def reparametrisations(self) -> tuple[Reparametrisation, ...]:
        return tuple(each for part in self.parts for each in part.reparametrisations)

    @property
    def constraints(self) -> tuple[Constraint, ...]:
        return tuple(each for part in self.parts for each in part.constraints)

    @property
    def variances(self) -> dict[str, float]:
        return dict(sorted(each for part in self.parts for each in part.variances.items()))

    @property
    def derived(self) -> dict[str, Parameter]:
        return {name: each for part in self.parts for name, each in part.derived.items()}

    def derive(self, samples: Mapping[str, Floats], frame: Frame) -> dict[str, Floats]:
        return {k: v for part in self.parts for k, v in part.derive(samples, frame).items()}

    def suited_to(self, table: pd.DataFrame) -> Sum:
        return replace(self, components=[part.suited_to(table) for part in self.parts])

    def settings(self) -> dict[str, Any]:
        return {"components": [record(part) for part in self.parts]}

    def only(self, label: str) -> Sum:
        """Return the light of one component, through whatever dims it on the way."""
        shining = {p.label: p for p in self.parts if p.stage in (Stage.SOURCE, Stage.HOST)}
        if label not in shining:
            raise InputError(f"The model has no {label!r}. It has: {', '.join(shining)}.")
        chosen = shining[label]
        later = [p for p in self.parts if p.label not in shining and p.stage > chosen.stage]
        return Sum([chosen, *later], self.frame)

    def steps(self, nodes: Nodes, values: Floats, out: Floats) -> list[Step]:
        names, spare, steps = list(self.parameters), np.empty_like(out), []
        for i, part in enumerate(self.parts):
            copy, own = gather(values, map(names.index, part.parameters))
            steps += [copy, *part.steps(nodes, own, spare if i else out)]
            if i:
                adds = part.stage in (Stage.SOURCE, Stage.HOST)
                steps.append(Step(_add if adds else _multiply, spare, out))
        return steps


def record(component: Component) -> dict[str, Any]:
    """Return a component's kind and settings, as a fit records them. A jet needs no kind."""
    kind = type(component).__name__
    return component.settings() if kind == "Jet" else {"kind": kind, **component.settings()}


@compiled
def _add(part: Floats, total: Floats) -> None:
    for i in range(len(total)):
        fainter = exp2(-LOG2_10 * abs(total[i] - part[i]))
        total[i] = max(total[i], part[i]) + log2(1.0 + fainter) / LOG2_10


@compiled
def _multiply(part: Floats, total: Floats) -> None:
    for i in range(len(total)):
        total[i] += part[i]
