"""A problem's parameters together: which are free, fixed or tied, and what follows from them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from grbstat.afterglow.compiled.fastmath import compiled
from grbstat.afterglow.compiled.program import Integers, Program, Step, gather
from grbstat.afterglow.models.component import Component
from grbstat.afterglow.models.parameter import Constraint, Parameter, Reparametrisation
from grbstat.afterglow.models.priors import Prior, coefficient_rows, from_unit_cube, parse_prior
from grbstat.arrays import Floats
from grbstat.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

#: Draws that measure how much of the prior is allowed. They leave an error of about 0.002 in ln Z.
_PRIOR_DRAWS = 2**15


def in_use(model: Component, chosen: Mapping[str, Any]) -> dict[str, Parameter]:
    """Return the model's parameters, each in the form that `chosen` or its default prior uses."""
    instead = {change.replaces: change.parameter for change in _changes(model, chosen)}
    forms = (instead.get(name, parameter) for name, parameter in model.parameters.items())
    return {parameter.name: parameter for parameter in forms}


def _changes(model: Component, chosen: Mapping[str, Any]) -> tuple[Reparametrisation, ...]:
    found = []
    for change in model.reparametrisations:
        new, old = change.parameter.name, change.replaces
        if new in chosen and old in chosen:
            raise InputError(f"Give {old} or {new}, not both.")
        is_default = old not in chosen and model.parameters[old].prior is None
        if new in chosen or new in model.parameters or is_default:
            found.append(change)
    return tuple(found)


@dataclass(frozen=True)
class Parameters:
    """Every parameter's prior, fixed value or tie.

    Attributes
    ----------
    described
        All the parameters and derived quantities, by name.
    stated
        Those that take a prior, a value or a tie, in the model's order.
    names
        The entries of a row of `values`: those stated, then those that they replace.
    """

    described: dict[str, Parameter]
    stated: tuple[str, ...]
    names: tuple[str, ...]
    priors: dict[str, Prior]
    fixed: dict[str, float]
    tied: dict[str, str]
    changes: tuple[Reparametrisation, ...]
    constraints: tuple[Constraint, ...]

    @classmethod
    def of(
        cls,
        model: Component,
        chosen: Mapping[str, Any],
        others: Mapping[str, Parameter] | None = None,
    ) -> Parameters:
        """Apply a user's choices to the defaults of a model and any `others`, and check them."""
        others, changes = others or {}, _changes(model, chosen)
        if clash := model.parameters.keys() & others.keys():
            raise InputError(f"Rename the model's {clash.pop()}: grbstat uses that name.")
        stated = in_use(model, chosen) | dict(others)
        if unknown := [name for name in chosen if name not in stated]:
            raise InputError(
                f"This fit has no parameter {unknown[0]!r}. It has: {', '.join(stated)}."
            )
        given = {name: chosen.get(name, parameter.prior) for name, parameter in stated.items()}
        tied = {name: to for name, to in given.items() if isinstance(to, str) and to in stated}
        if looped := tied.keys() & tied.values():
            raise InputError(f"{looped.pop()} is tied itself, so tie the others to its partner.")
        parsed = {name: _checked(stated[name], given[name]) for name in stated if name not in tied}
        result = cls(
            described={**model.parameters, **model.derived, **stated},
            stated=tuple(stated),
            names=(*stated, *(change.replaces for change in changes)),
            priors={name: value for name, value in parsed.items() if isinstance(value, Prior)},
            fixed={name: value for name, value in parsed.items() if not isinstance(value, Prior)},
            tied=tied,
            changes=changes,
            constraints=model.constraints,
        )
        result._refuse_wild_changes()
        return result

    def _refuse_wild_changes(self) -> None:
        most = self.fixed | {name: prior.high for name, prior in self.priors.items()}
        for change in (each for each in self.changes if each.refusal):
            inputs = [most[self.tied.get(k, k)] for k in (change.parameter.name, *change.needs)]
            change.function(np.array(inputs), np.array(change.constants), out := np.empty(1))
            if out[0] > self.described[change.replaces].bounds[1]:
                raise InputError(change.refusal)

    @cached_property
    def coefficients(self) -> Floats:
        """The priors, as `from_unit_cube` takes them."""
        return coefficient_rows(self.priors.values())

    def prior_transform(self, u: ArrayLike) -> Floats:
        """Map a point of the unit cube to the free parameters."""
        u, x = np.ascontiguousarray(u, float), np.empty(len(self.priors))
        if u.shape != x.shape:
            raise ValueError("prior_transform takes one number for each of the problem's names")
        from_unit_cube(u, self.coefficients, x)
        return x

    def program(self) -> tuple[Program, Floats]:
        """Return the program from the free parameters, and the vector of `names` that it fills.

        It gives −inf where they are impossible.
        """
        x, free = np.empty(len(self.priors)), list(self.priors)
        sources = [self.tied.get(name, name) for name in self.names]
        values = np.array([self.fixed.get(name, 0.0) for name in sources])
        places = np.array([free.index(name) if name in free else -1 for name in sources], np.int64)
        bounds = np.array([self.described[name].bounds for name in self.names]).reshape(-1, 2)
        n = len(self.stated)
        steps = [Step(_place, x, places, values), Step(_within, values[:n], bounds[:n])]
        for i, change in enumerate(self.changes, start=n):
            copy, inputs = self.gather(values, (change.parameter.name, *change.needs))
            out = values[i : i + 1]
            steps += [copy, Step(change.function, inputs, np.array(change.constants, float), out)]
            steps.append(Step(_within, out, bounds[i : i + 1]))
        for constraint in self.constraints:
            copy, inputs = self.gather(values, constraint.needs)
            steps += [
                copy,
                Step(constraint.function, inputs, np.array(constraint.constants, float)),
            ]
        return Program(x, steps), values

    def gather(
        self, values: Floats, names: Iterable[str], target: Floats | None = None
    ) -> tuple[Step, Floats]:
        """Return the step that copies these `names` out of `values`, and the array it fills."""
        return gather(values, map(self.names.index, names), target)

    def values(self, x: ArrayLike) -> Floats:
        """Return rows of `names`, from rows of the free parameters."""
        program, values = self.program()
        changes = Program(program.given, (s for s in program.steps if s.function is not _within))
        return changes.map(np.atleast_2d(x), values)[1]

    def draw(self, count: int) -> Floats:
        """Return the possible ones among `count` draws of the free parameters from their priors."""
        program, _ = self.program()
        # Each coordinate is stratified, so a cut in one parameter is measured almost exactly.
        strata = np.tile((np.arange(count) + 0.5) / count, (len(self.priors), 1))
        u, cube = np.empty(len(self.priors)), np.random.default_rng(0).permuted(strata, axis=1).T
        transform = Step(from_unit_cube, u, self.coefficients, program.given)
        terms, x = Program(u, [transform, *program.steps]).map(cube, program.given)
        return x[terms == 0]

    @cached_property
    def log_prior_share(self) -> float:
        """ln of the share of the priors that is possible. Subtract it from a sampler's ln Z."""
        share = len(self.draw(_PRIOR_DRAWS)) / _PRIOR_DRAWS
        if share < 1e-3:
            rules = [each.text for each in self.constraints] + ["each parameter's bounds"]
            raise InputError(f"Almost none of these priors is within {' and '.join(rules)}.")
        return math.log(share)

    def describe(self, model: Component, x: Floats) -> pd.DataFrame:
        """Return rows of free values as a table, with the fixed and the derived quantities."""
        import pandas as pd

        columns = dict(zip(self.names, self.values(x).T.copy(), strict=True))
        columns = model.derive(columns, model.frame) | columns
        order = sorted(self.described, key=lambda name: self.described[name].is_nuisance)
        return pd.DataFrame({name: columns[name] for name in order})


def _checked(parameter: Parameter, given: Any) -> Prior | float:
    name, (low, high) = parameter.name, parameter.bounds
    if given is None:
        raise InputError(f"{name} needs a prior or a value, and no component gives it one.")
    if isinstance(given, str):
        raise InputError(
            f"{name}: {given!r} is not a number, a prior (on the command line, like uniform:2,3) "
            "or another parameter of this fit."
        )
    try:
        value = parse_prior(given, parameter.bounds)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    least, most = (value.low, value.high) if isinstance(value, Prior) else (value, value)
    if least < low or most > high:
        raise InputError(f"{name} must stay between {low:g} and {high:g}, but is {value}.")
    return value


@compiled
def _place(x: Floats, places: Integers, values: Floats) -> None:
    for i in range(len(values)):
        if places[i] >= 0:
            values[i] = x[places[i]]


@compiled
def _within(values: Floats, bounds: Floats) -> float:
    possible = True
    for i in range(len(values)):
        possible &= bounds[i, 0] <= values[i] <= bounds[i, 1]
    return 0.0 if possible else -math.inf
