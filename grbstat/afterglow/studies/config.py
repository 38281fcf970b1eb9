"""A whole fit as one TOML file."""

from __future__ import annotations

import dataclasses
import difflib
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from grbstat.afterglow.data import Photometry, read
from grbstat.afterglow.data.named import find_burst
from grbstat.afterglow.inference.samplers.settings import Sampler, as_sampler
from grbstat.afterglow.models.host import Host
from grbstat.afterglow.models.jet import Jet
from grbstat.afterglow.results.fit import Fit
from grbstat.afterglow.results.fitting import fit
from grbstat.errors import InputError
from grbstat.storage import StrPath, as_path

_JET = ("z", "medium", "structure", "distance", "method")
_FIT = ("name", "seed", "likelihood", "kernel", "limits", "lyman_cut", "priors")
_TABLES = ("read", "priors", "host", "sampler")
_KINDS: dict[str, tuple[str, tuple[type, ...]]] = {
    **dict.fromkeys(
        ("name", "medium", "structure", "method", "likelihood", "kernel"),
        ("text in quotes", (str,)),
    ),
    **dict.fromkeys(("limits", "lyman_cut"), ("true or false", (bool,))),
    **dict.fromkeys(_TABLES, ("a table", (dict,))),
    "z": ("a number", (int, float)),
    "seed": ("a whole number", (int,)),
    "distance": ('a number of cm, or text such as "40.7 Mpc"', (int, float, str)),
    "data": ("a file, a data set's name, or a list of them", (list,)),
}


@dataclass(frozen=True)
class Config:
    """The settings of a fit, as plain values under the keys of ``docs/configuration.md``."""

    settings: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        settings = _spelled_out(self.settings)
        _require_known(settings, _KINDS, "setting")
        for key, value in settings.items():
            words, kinds = _KINDS[key]
            if type(value) not in kinds:
                raise InputError(f"{key} must be {words}, not {value!r}.")
        for key, kind in (("host", Host), ("sampler", Sampler)):
            known = [each.name for each in dataclasses.fields(kind)]
            _require_known(settings.get(key, {}), known, f"{key} setting")
        object.__setattr__(self, "settings", settings)

    def updated(self, **changes: Any) -> Config:
        """Return these settings with others on top. Tables are merged, and None changes nothing."""
        return Config(_merged(self.settings, _spelled_out(_merged({}, changes))))

    def arguments(self) -> dict[str, Any]:
        """Read the data, and return the keyword arguments of `fit`."""
        settings = self.settings
        if not settings.get("data"):
            raise InputError("There are no data to fit: name a file or a data set.")
        data = read(*settings["data"], **settings.get("read", {}))
        arguments = {key: settings[key] for key in _FIT if key in settings}
        if "host" in settings:
            arguments["host"] = _host(data, settings["host"])
        chosen = dict(settings.get("sampler", {}))
        sampler = dataclasses.replace(as_sampler(chosen.pop("name", None)), **chosen)
        return {"data": data, "model": make_jet(data, settings), "sampler": sampler, **arguments}

    def fit(self, **options: Any) -> Fit:
        """Run the fit. `options` are those of `fit`, such as ``out``, and take precedence."""
        return fit(**self.arguments() | options)


def read_config(path: StrPath) -> Config:
    """Read a fit's settings from a TOML file. Its data files are relative to its own folder.

    Examples
    --------
    >>> result = read_config("burst.toml").fit(out="fit")  # doctest: +SKIP
    """
    path = as_path(path)
    try:
        config = Config(tomllib.loads(path.read_text(encoding="utf-8-sig")))
        sources = [_located(source, path.parent) for source in config.settings.get("data", [])]
    except ValueError as error:  # the text, the TOML or a setting
        raise InputError(f"{path}: {error}") from None
    return config.updated(data=sources)


def _spelled_out(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Expand the short forms: one source for a list, and a sampler's name for its table."""
    settings = dict(settings)
    if isinstance(settings.get("data"), str | dict):
        settings["data"] = [settings["data"]]
    if isinstance(settings.get("sampler"), str):
        settings["sampler"] = {"name": settings["sampler"]}
    return settings


def _merged(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(old)
    for key, value in new.items():
        if isinstance(value, Mapping) and (key in _TABLES or key == "flux"):
            value = _merged(old.get(key, {}), value) or None
        if value is not None:
            merged[key] = value
    return merged


def _require_known(given: Iterable[str], known: Iterable[str], what: str) -> None:
    by_lower = {name.lower(): name for name in known}
    for key in given:
        if key not in by_lower.values():
            close = difflib.get_close_matches(key.lower(), by_lower, 1)
            hint = f" Did you mean {by_lower[close[0]]}?" if close else ""
            listed = ", ".join(by_lower.values())
            raise InputError(f"There is no {what} {key!r}.{hint} There are: {listed}.")


def _located(source: Any, folder: Path) -> dict[str, Any]:
    source = {"file": source} if isinstance(source, str) else source
    if not isinstance(source, dict) or not isinstance(source.get("file"), str):
        raise InputError(f'Each entry of data needs a file, as in file = "radio.csv": {source!r}.')
    path = folder / as_path(source["file"])
    is_named = find_burst(source["file"]) and not path.is_file()
    return source if is_named else source | {"file": path.absolute()}


def make_jet(data: Photometry, settings: Mapping[str, Any]) -> Jet:
    """Return the jet that the settings describe, at the data's redshift unless they give one."""
    options = {"z": data.z} | {key: settings[key] for key in _JET if key in settings}
    if options["z"] is None:
        raise InputError("The burst's redshift is needed: give --z, or z in the TOML file.")
    return Jet(**options)


def _host(data: Photometry, chosen: Mapping[str, Any]) -> Host:
    """Return the data set's own host, if it has one, with the user's choices on top."""
    own = data.host or Host()
    host = dataclasses.replace(own, **chosen)
    flux = {data.find_band(band): value for band, value in chosen.get("flux", {}).items()}
    return dataclasses.replace(host, flux={**own.flux, **flux})
