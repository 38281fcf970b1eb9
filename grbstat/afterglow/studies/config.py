"""A whole fit as one TOML file."""

from __future__ import annotations

import dataclasses
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from grbstat import keys
from grbstat.afterglow.data import Photometry, read
from grbstat.afterglow.data.named import find_burst
from grbstat.afterglow.data.parsers.positions import read_astrometry
from grbstat.afterglow.inference.samplers.settings import Sampler, as_sampler
from grbstat.afterglow.models.host import Host
from grbstat.afterglow.models.screens import Calibration
from grbstat.afterglow.results.fit import Fit
from grbstat.afterglow.results.fitting import fit
from grbstat.afterglow.studies.assembly import MODEL_KEYS, known_model, make_model
from grbstat.afterglow.studies.exploration.result import Exploration
from grbstat.afterglow.studies.exploration.search import explore
from grbstat.errors import InputError
from grbstat.storage import StrPath, as_path

#: The settings that go to `fit` as they are.
_FIT = {
    "name": str,
    "seed": int,
    "likelihood": str,
    "kernel": str,
    "limits": bool,
    "lyman_cut": bool,
    "screen_outliers": bool,
    "binning": bool,
}
_TABLES = dict.fromkeys(("read", "priors", "host", "sampler"), dict[str, Any])
_DATA = Annotated[list[Any], Meta(description="a file, a data set's name, or a list of them")]
_ASTROMETRY = Annotated[
    str | bool | dict[str, Any], Meta(description='a file, { file = "vlbi.csv", ... }, or false')
]
_KEYS = {"data": _DATA, "astrometry": _ASTROMETRY, **MODEL_KEYS, **_FIT, **_TABLES}


@dataclass(frozen=True)
class Config:
    """The settings of a fit, from `read_config`, whose example shows it in use.

    Attributes
    ----------
    settings
        Plain values, under the keys of the TOML file.
    """

    settings: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        settings = _spelled_out(self.settings)
        keys.check(settings, _KEYS)
        for table, kind in (("host", Host), ("sampler", Sampler)):  # they check their own values
            for key in settings.get(table, {}):
                keys.require_known(key, keys.types_of(kind), f"{table} setting")
        object.__setattr__(self, "settings", settings)

    def updated(self, **changes: Any) -> Config:
        """Return these settings with others on top.

        Parameters
        ----------
        **changes
            Keys of the TOML file. Tables are merged, components are added, and None changes
            nothing.
        """
        new = _spelled_out(_merged({}, changes))
        if "components" in new:
            old = self.settings.get("components", [])
            new["components"] = old + [each for each in new["components"] if each not in old]
        return Config(_merged(self.settings, new))

    def with_offset(self, file: StrPath) -> Config:
        """Return these settings with a fitted calibration offset for one of the data's files.

        Parameters
        ----------
        file
            That file's name.
        """
        sources = [
            s if isinstance(s, Mapping) else {"file": s} for s in self.settings.get("data", [])
        ]
        chosen = [s for s in sources if Path(s["file"]).name == Path(file).name]
        if not chosen:
            raise InputError(f"{file} is not one of the inputs, so it can have no offset.")
        return self.updated(data=[{"offset": "fit", **s} if s in chosen else s for s in sources])

    def arguments(self) -> dict[str, Any]:
        """Return the keyword arguments of `fit`, with the data read."""
        own, arguments = self._read()
        data = arguments["data"]
        return {"model": make_model(known_model(data, own) | own, data.z), **arguments}

    def _read(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """Return the model's settings, and the other arguments of `fit`."""
        settings = self.settings
        if not (sources := settings.get("data")):
            raise InputError("There are no data to fit: name a file or a data set.")
        data = read(*map(_without_offset, sources), **settings.get("read", {}))
        offsets, priors = _offsets(sources, data)
        components = settings.get("components", [])
        components = components + [each for each in offsets if each not in components]
        own = {key: settings[key] for key in MODEL_KEYS if key in settings}
        arguments = {key: settings[key] for key in _FIT if key in settings}
        if priors := priors | settings.get("priors", {}):
            arguments["priors"] = priors
        if "astrometry" in settings:
            arguments["astrometry"] = _astrometry(settings["astrometry"], settings.get("read", {}))
        if "host" in settings:
            arguments["host"] = _host(data, settings["host"])
        chosen = dict(settings.get("sampler", {}))
        sampler = dataclasses.replace(as_sampler(chosen.pop("name", None)), **chosen)
        return own | {"components": components}, {"data": data, "sampler": sampler, **arguments}

    def fit(self, **options: Any) -> Fit:
        """Run the fit.

        Parameters
        ----------
        **options
            Those of `grbstat.afterglow.fit`, such as ``out``. They take precedence.

        Returns
        -------
        Fit
        """
        return fit(**self.arguments() | options)

    def explore(self, **options: Any) -> Exploration:
        """Search for the model, among those that have these settings.

        Parameters
        ----------
        **options
            Those of `grbstat.afterglow.explore`, such as ``out``. They take precedence.

        Returns
        -------
        Exploration
        """
        own, arguments = self._read()
        return explore(**own | arguments | options)


def read_config(path: StrPath) -> Config:
    r"""Read a fit's settings from a TOML file.

    Parameters
    ----------
    path
        The file. The data files that it names are relative to its own folder.

    Returns
    -------
    Config
        Its ``fit()`` and ``explore()`` run with these settings.

    Examples
    --------
    >>> from pathlib import Path
    >>> from grbstat import afterglow
    >>> afterglow.simulate(seed=1).save("burst.csv")
    >>> _ = Path("burst.toml").write_text('data = "burst.csv"\nz = 1.0\n[priors]\nxi_N = 1\n')
    >>> config = afterglow.read_config("burst.toml").updated(medium="wind")
    >>> config.arguments()["model"].medium  # config.fit(out="fit") would fit it
    'wind'
    """
    path = as_path(path)
    try:
        config = Config(tomllib.loads(path.read_text(encoding="utf-8-sig")))
        sources = [_located(source, path.parent) for source in config.settings.get("data", [])]
        positions = config.settings.get("astrometry")
        if isinstance(positions, str | dict):
            positions = _located(positions, path.parent)
    except ValueError as error:  # the text, the TOML or a setting
        raise InputError(f"{path}: {error}") from None
    return config.updated(data=sources, astrometry=positions)


def _spelled_out(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Expand the short forms: one entry for a list, and a name for its table."""
    settings = dict(settings)
    for key in ("data", "components"):
        if isinstance(settings.get(key), str | dict):
            settings[key] = [settings[key]]
    if isinstance(listed := settings.get("components"), list):
        settings["components"] = [{"kind": c} if isinstance(c, str) else c for c in listed]
    if isinstance(settings.get("sampler"), str):
        settings["sampler"] = {"name": settings["sampler"]}
    if isinstance(priors := settings.get("priors"), dict) and "z" in priors:
        settings |= {"z": priors["z"], "priors": {k: v for k, v in priors.items() if k != "z"}}
    return settings


def _merged(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(old)
    for key, value in new.items():
        if isinstance(value, Mapping) and (key in _TABLES or key == "flux"):
            value = _merged(old.get(key, {}), value) or None
        if value is not None:
            merged[key] = value
    return merged


def _located(source: Any, folder: Path) -> dict[str, Any]:
    source = {"file": source} if isinstance(source, str) else source
    if not isinstance(source, dict) or not isinstance(source.get("file"), str):
        raise InputError(f'Each entry of data needs a file, as in file = "radio.csv": {source!r}.')
    path = folder / as_path(source["file"])
    is_named = find_burst(source["file"]) and not path.is_file()
    return source if is_named else source | {"file": path.absolute()}


def _without_offset(source: Any) -> Any:
    is_table = isinstance(source, Mapping)
    return {k: v for k, v in source.items() if k != "offset"} if is_table else source


def _offsets(sources: Sequence[Any], data: Photometry) -> tuple[list[Any], dict[str, Any]]:
    """Return a component for each file that has an ``offset``, and any priors given for them."""
    tables = [source for source in sources if isinstance(source, Mapping)]
    components, priors = [], dict[str, Any]()
    for source in (each for each in tables if "offset" in each):
        path = Path(source["file"])
        if any(Path(o["file"]).name == path.name and o is not source for o in tables):
            raise InputError(f"Two inputs are named {path.name}. Rename the one with the offset.")
        calibration = Calibration(str(path)).suited_to(data.table)
        components.append({"kind": "calibration", "source": calibration.source})
        if source["offset"] != "fit":
            priors |= dict.fromkeys(calibration.parameters, source["offset"])
    return components, priors


def _astrometry(given: Any, shared: Mapping[str, Any]) -> Any:
    """Read a file of astrometry. Its dates count from the photometry's trigger, by default."""
    if isinstance(given, bool):
        return given
    options = {"file": given} if isinstance(given, str) else dict(given)
    for key in options:
        keys.require_known(key, ("file", "units", "trigger"), "astrometry setting")
    return read_astrometry(options.pop("file", ""), **{"trigger": shared.get("trigger")} | options)


def _host(data: Photometry, chosen: Mapping[str, Any]) -> Host:
    """Return the data set's own host, if it has one, with the user's choices on top."""
    own = data.host or Host()
    host = dataclasses.replace(own, **chosen)
    flux = {data.find_band(band): value for band, value in chosen.get("flux", {}).items()}
    return dataclasses.replace(host, flux={**own.flux, **flux})
