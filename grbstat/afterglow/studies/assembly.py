"""A model from plain settings. Their keys are the fields of the components themselves."""

from __future__ import annotations

import dataclasses
import inspect
import re
from collections.abc import Mapping
from typing import Annotated, Any

from msgspec import Meta

from grbstat import keys
from grbstat.afterglow import models
from grbstat.afterglow.data import Photometry
from grbstat.afterglow.data.named import find_burst
from grbstat.afterglow.models.component import Component, Sum
from grbstat.afterglow.models.jet import Jet
from grbstat.afterglow.models.priors import Prior
from grbstat.errors import InputError

#: Where the burst is. Every component that has these fields is given them.
_FRAME = {
    "z": Annotated[float | dict[str, Any], Meta(description="a number, or a prior")],
    "distance": Annotated[
        float | str, Meta(description='a number of cm, or text such as "40.7 Mpc"')
    ],
}
_JET = keys.types_of(Jet) | _FRAME
#: The settings that describe a model, and their types.
MODEL_KEYS = _JET | {
    "jet": bool,
    "components": Annotated[
        list[str | dict[str, Any]],
        Meta(description='a list of names, or of tables like { kind = "flare" }'),
    ],
}


def make_model(settings: Mapping[str, Any], z: float | None) -> Component:
    """Return the model that the settings describe, at redshift `z` unless they give one."""
    frame = ({} if z is None else {"z": z}) | {k: settings[k] for k in _FRAME if k in settings}
    own = {key: settings[key] for key in _JET if key in settings and key not in _FRAME}
    entries = list(settings.get("components", []))
    if settings.get("jet", True):
        if "z" not in frame:
            raise InputError("The burst's redshift is needed: give --z, or z in the TOML file.")
        entries.insert(0, {"kind": "jet", **own})
    elif own:
        raise InputError(f"{next(iter(own))} is a setting of the jet, which this model leaves out.")
    if not entries:
        raise InputError("Without the jet, the model needs another component: give one with --add.")
    parts = [e if isinstance(e, Component) else _component(e, frame) for e in entries]
    return parts[0] if len(parts) == 1 else Sum(parts)


def _component(entry: str | Mapping[str, Any], frame: Mapping[str, Any]) -> Component:
    given = {"kind": entry} if isinstance(entry, str) else dict(entry)
    if not isinstance(name := given.pop("kind", None), str):
        raise InputError(f'Each component needs a kind, as in kind = "flare": {entry!r}.')
    kinds = _kinds()
    name = next((known for known in kinds if _letters(known) == _letters(name)), name)
    keys.require_known(name, kinds, "component")
    types = keys.types_of(kind := kinds[name])
    keys.check(given, types, f"{name} setting")
    given = {key: value for key, value in frame.items() if key in types} | given
    for field in dataclasses.fields(kind):
        is_needed = field.default is field.default_factory is dataclasses.MISSING
        if field.init and is_needed and field.name not in given:
            raise InputError(f"The {name} needs its {field.name}.")
    return kind(**given)


def _kinds() -> dict[str, Any]:
    """Return the components of `afterglow.models`, in snake case. A file can hold no function."""
    public = {name: getattr(models, name) for name in dir(models) if name != "Model"}
    return {
        re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower(): kind
        for name, kind in public.items()
        if isinstance(kind, type) and issubclass(kind, Component) and not inspect.isabstract(kind)
    }


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


def known_model(data: Photometry, settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return the model's settings that a named data set brings, where they still apply."""
    known = dict(burst.model) if (burst := find_burst(data.name or "")) else {}
    if isinstance(settings.get("z"), dict | Prior):
        known.pop("distance", None)
    return {k: v for k, v in known.items() if settings.get("jet", True) or k == "distance"}
