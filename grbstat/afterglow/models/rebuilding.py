"""A model from the record that a fit keeps of it. No code comes from the record."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from grbstat.afterglow import models
from grbstat.afterglow.models.component import Component, Sum
from grbstat.afterglow.models.function import AbsentFunction, Model
from grbstat.errors import InputError


def rebuild(record: Mapping[str, Any], functions: Sequence[Callable[..., Any]] = ()) -> Component:
    """Return the model that `component.record` described.

    `functions` are the user's own, in the model's order. One that is not given is asked for when
    the model is evaluated.
    """
    settings = dict(record)
    kind = settings.pop("kind", "Jet")
    if kind == "Sum":
        waiting, parts = list(functions), []
        for part in settings["components"]:
            parts.append(rebuild(part, [waiting.pop(0)] if "function" in part and waiting else []))
        return Sum(parts)
    if kind == "Model":
        name, priors = settings["function"], dict.fromkeys(settings["parameters"])
        return Model(_named(functions[0] if functions else None, name), priors, settings["z"])
    known = getattr(models, kind) if kind in dir(models) else _subclasses(Component).get(kind)
    if not (isinstance(known, type) and issubclass(known, Component)):
        raise InputError(f"The model has a {kind}, which is not defined here. Import it first.")
    return known(**settings)


def parts_of(record: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """Return the records of a sum's components, or just this one."""
    return record["components"] if record.get("kind") == "Sum" else [record]


def _subclasses(kind: type) -> dict[str, type]:
    found = {each.__name__: each for each in kind.__subclasses__()}
    return found | {k: v for each in found.values() for k, v in _subclasses(each).items()}


def _named(function: Callable[..., Any] | None, name: str) -> Callable[..., Any]:
    def named(t: Any, nu: Any, **parameters: float) -> Any:
        if function is None:
            raise AbsentFunction(
                f"This fit's model is your function {name}, and a saved fit holds no code. "
                "Give it again, as function=."
            )
        return function(t, nu, **parameters)

    named.__name__ = name
    return named
