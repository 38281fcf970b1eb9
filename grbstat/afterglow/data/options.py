"""What a file may leave unsaid, as plain values that fit Python, TOML and the command line."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import msgspec
import numpy as np

from grbstat.afterglow.data.parsers.flags import YES_NO
from grbstat.errors import InputError
from grbstat.keys import require_known

CUTS = ("t_min", "t_max", "bands", "exclude_bands", "exclude_times", "limits")
_LISTS = ("columns", "bands", "exclude_bands", "t")
_WORDS = ("system", "flux_sentinel", "error_sentinel", "missing_error")  # in either case


def _must_be(expected: str, **bounds: Any) -> msgspec.Meta:
    return msgspec.Meta(description=expected, **bounds)


def _within(low: float, high: float) -> msgspec.Meta:
    return _must_be(f"a number from {low} to {high}", ge=low, le=high)


Switch = Annotated[bool, _must_be("true or false")]
Entries = Annotated[dict[Any, Any], _must_be("a table of names and values")]
Header = Annotated[list[Any] | dict[Any, Any], _must_be("a list of names or a table of roles")]
System = Annotated[Literal["ab", "vega", "native"], _must_be('"ab", "vega" or "native"')]
Sentinel = Annotated[float | Literal["blank", "none"], _must_be('a number, "blank" or "none"')]
Remedy = Annotated[
    Annotated[float, _within(1e-6, 1)] | Literal["skip"],
    _must_be('"skip", or a share of the flux such as 0.2'),
]
Share = Annotated[float, _must_be("a share of the flux from 0 to 1, such as 0.05", ge=0, le=1)]
PerCount = Annotated[float, _must_be("in erg/cm² per count, such as 4e-11", ge=1e-16, le=1e-6)]


class ReadOptions(msgspec.Struct, frozen=True, kw_only=True):
    """How to read one file. `grbstat.afterglow.read` describes each option."""

    columns: Header | None = None
    units: Entries = msgspec.field(default_factory=dict)
    trigger: Any = None
    day_first: Switch | None = None
    t: Any = None
    burst: Any = None
    where: Entries = msgspec.field(default_factory=dict)
    nu: Any = None
    filters: Entries = msgspec.field(default_factory=dict)
    system: System | None = None
    zero_points: Entries = msgspec.field(default_factory=dict)
    energy_band: Any = None
    flux_per_count: PerCount | None = None
    sed: Switch = False
    flux_sentinel: Sentinel | None = None
    error_sentinel: Sentinel | None = None
    limit_sigma: Annotated[float, _within(0.1, 100)] = 3.0
    missing_error: Remedy | None = None
    galactic_av: Annotated[float, _within(0, 100)] | None = None
    dust_corrected: Switch | None = None
    xrt_ratio: Annotated[float, _within(1, 1000)] | None = None
    unabsorbed: Switch = False
    ebl_corrected: Switch = False
    keep_flagged: Switch = False
    keep_repeats: Switch = False
    t_min: Any = None
    t_max: Any = None
    bands: Any = None
    exclude_bands: Any = None
    exclude_times: Any = None
    limits: Switch = True
    error_floor: Share | None = None
    decimal: Any = None
    sheet: Any = None

    @classmethod
    def checked(cls, given: Mapping[str, Any]) -> ReadOptions:
        """Return the options in a dict, or raise `InputError` naming the one at fault."""
        for name in given:
            require_known(name, _TYPES, "reading option")
        options = cls(**{k: _checked(k, value) for k, value in given.items() if value is not None})
        if options.unabsorbed and options.xrt_ratio not in (None, 1):
            raise InputError("Give either xrt_ratio or unabsorbed=True for a file, not both.")
        return options

    def or_else(self, **defaults: Any) -> ReadOptions:
        """Return the options with a format's `defaults` for those that the user left unset."""
        return self.changed(**{k: v for k, v in defaults.items() if getattr(self, k) is None})

    def changed(self, **values: Any) -> ReadOptions:
        """Return the options with these values."""
        return msgspec.structs.replace(self, **values)

    def cuts(self) -> dict[str, Any]:
        """Return the options that choose rows."""
        return {name: getattr(self, name) for name in CUTS}


# Each option's type, without the None that leaves it unset.
_TYPES = {
    field.name: get_args(field.type)[0] if get_origin(field.type) is Union else field.type
    for field in msgspec.structs.fields(ReadOptions)
}
_SWITCHES = [name for name, kind in _TYPES.items() if kind == Switch]


def _checked(name: str, value: Any) -> Any:
    plain = value.item() if isinstance(value, np.generic) else value
    if isinstance(plain, str) and name in _LISTS:
        plain = [item.strip() for item in plain.split(",")]
    elif isinstance(plain, str) and name in _WORDS:
        plain = plain.lower()
    try:
        return msgspec.convert(plain, _TYPES[name])
    except msgspec.ValidationError:
        expected = get_args(_TYPES[name])[-1].description
        raise InputError(f"{name} must be {expected}, not {value!r}.") from None


def parse_options(words: Iterable[str]) -> dict[str, Any]:
    """Return the options in words like ``galactic_av=0.2``, ``units.t=d`` or ``bands=R,I``."""
    options: dict[str, Any] = {}
    for word in words:
        key, equals, text = (part.strip() for part in word.partition("="))
        name, dot, entry = key.partition(".")
        name = name.replace("-", "_")
        if not equals and name not in _SWITCHES:
            raise InputError(f"Write a reading option as NAME=VALUE, not {word!r}.")
        value: Any = text
        if name in _SWITCHES:
            value = YES_NO.get(text.lower(), text) if text else True
        elif name in ("burst", "where"):  # 050126 is a name
            pass
        elif text.isdecimal():
            value = int(text)
        elif name not in ("units", "decimal"):
            value = _number_or_text(text)
        if not dot:
            options[name] = value
        elif isinstance(options.setdefault(name, {}), dict):
            options[name][entry] = value
        else:
            raise InputError(f"{name} is given both whole and by entry, in {word!r}.")
    ReadOptions.checked(options)
    return options


def as_word(message: str) -> str | None:
    """Return the first option that a message names, as a word for `parse_options` in a shell."""
    entry, plain = r'\{"([^"]*)": "([^"]*)"', r'"?(-?\w[\w.]*\w|\d)?'
    if not (found := re.search(rf"\b({'|'.join(_TYPES)})=(?:{entry}|{plain})", message)):
        return None
    name, key, value, word = found.groups()
    return shlex.quote(f"{name}.{key}={value}" if key else f"{name}={word or 'VALUE'}")


def _number_or_text(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text
