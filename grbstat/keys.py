"""Settings by name, as a file or the command line gives them, checked against their types."""

from __future__ import annotations

import dataclasses
import difflib
from collections.abc import Iterable, Mapping
from typing import Any, get_type_hints

import msgspec
from msgspec import inspect

from grbstat.errors import InputError

_WORDS = {
    inspect.BoolType: "true or false",
    inspect.IntType: "a whole number",
    inspect.FloatType: "a number",
    inspect.StrType: "text in quotes",
    inspect.DictType: "a table",
}


def types_of(kind: Any) -> dict[str, Any]:
    """Return the type of each argument of a dataclass."""
    hints = get_type_hints(kind, include_extras=True)
    return {field.name: hints[field.name] for field in dataclasses.fields(kind) if field.init}


def require_known(key: str, known: Iterable[str], what: str) -> None:
    """Raise `InputError` for a key that is not known, and suggest the nearest."""
    by_lower = {name.lower(): name for name in known}
    if key not in by_lower.values():
        close = difflib.get_close_matches(str(key).lower(), by_lower, 1)
        hint = f" Did you mean {by_lower[close[0]]}?" if close else ""
        listed = ", ".join(by_lower.values()) or "none"
        raise InputError(f"There is no {what} {key!r}.{hint} There are: {listed}.")


def check(given: Mapping[str, Any], types: Mapping[str, Any], what: str = "setting") -> None:
    """Raise `InputError` for an unknown key, or a value that is not of its key's type."""
    for key, value in given.items():
        require_known(key, types, what)
        try:
            msgspec.convert(value, types[key])
        except msgspec.ValidationError:
            expected = _in_words(inspect.type_info(types[key]))
            raise InputError(f"{key} must be {expected}, not {value!r}.") from None


def _in_words(kind: inspect.Type) -> str:
    if isinstance(kind, inspect.Metadata):
        return (kind.extra_json_schema or {}).get("description") or _in_words(kind.type)
    if isinstance(kind, inspect.UnionType):
        return " or ".join(_in_words(t) for t in kind.types if not isinstance(t, inspect.NoneType))
    if isinstance(kind, inspect.LiteralType):
        return " or ".join(map(repr, kind.values))
    return _WORDS.get(type(kind), "a list")
