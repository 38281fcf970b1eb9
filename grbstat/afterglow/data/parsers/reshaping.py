"""Tables of other shapes: a column for each filter, bounds for errors, one time for all rows."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from grbstat.afterglow.data.filters import find_filter
from grbstat.afterglow.data.options import ReadOptions
from grbstat.afterglow.data.parsers.names import understand
from grbstat.errors import InputError
from grbstat.quantities import hertz, seconds
from grbstat.tables import Cells, split_unit
from grbstat.tables.numbers import BLANKS
from grbstat.units import MAGNITUDE, parse_unit

_VALUE = r"(?:ab[ _]?mag|mag(?:nitude)?|flux(?:[ _]density)?)"
_NAME = re.compile(
    rf"(?:(?P<before>{_VALUE}|[mfs](?=_))[ _]?)?(?P<band>.+?)(?:[ _]?(?P<after>{_VALUE}))?", re.I
)
_ERROR = r"(?:error|err|unc|uncertainty|sigma|sig|σ|rms)"
_OF = {
    "err": re.compile(rf"(?:{_ERROR}[ _]?|[de]_?)(.+)|(.+?)[ _]?(?:{_ERROR}|_e)", re.I),
    "limit": re.compile(r"l_(.+)|(.+?)[ _](?:lim|limit|ul)", re.I),
}
_BOUND = re.compile(r"(.+?)[ _]?(?:(hi|high|upper|max)|(lo|low|lower|min))", re.I)
_KEYWORD = re.compile(r"\W*t_?(start|stop)\s*=\s*(\S+ ?[a-z]+)\W*", re.I)


class _Band(NamedTuple):
    """What the name of a column of one band's values says."""

    label: str
    unit: str


def _band(name: str, options: ReadOptions) -> _Band | None:
    """Return the band of a column called like ``r``, ``rmag``, ``Ks (Vega)`` or ``flux_6GHz``."""
    bare, unit = split_unit(name[:100])
    match = _NAME.fullmatch(bare)
    if match is None or understand(name)[0]:
        return None
    for label in (bare, match["band"]):
        if label in options.filters or find_filter(label) or hertz(label):
            is_ab = "ab" in f"{match['before']}{match['after']}".lower()
            return _Band(label, unit or "AB" * is_ab)
    return None


def band_columns(names: Sequence[str], options: ReadOptions) -> dict[str, _Band]:
    """Return the columns that each hold one band, unless another holds the rows' brightness."""
    roles = {understand(name)[0] for name in names}
    if isinstance(options.columns, Mapping):
        roles |= set(options.columns)
    if roles & {"flux", "mag", "rate", "filter", "nu"} or isinstance(options.columns, list):
        return {}
    bands = {name: band for name in names if name and (band := _band(name, options))}
    # Only Sloan's set has a g. With no B or V beside it, the rest in capitals are Sloan's too.
    in_capitals = "".join(name for name in names if len(name) > 1).isupper()
    if in_capitals and not {"B", "V"} & {band.label for band in bands.values()}:
        small = {name: band for name in names if name and (band := _band(name.lower(), options))}
        if any(band.label == "g" and name not in bands for name, band in small.items()):
            return small | {n: band for n, band in bands.items() if band.label not in [*"URIZY"]}
    return bands


def _companion(
    name: str, role: str, bands: dict[str, _Band], names: list[str], options: ReadOptions
) -> str:
    """Return the column of a band's errors or limits: named after it, or plain and next to it."""
    for other in (other for other in names if other not in bands):
        match = _OF[role].fullmatch(split_unit(other[:100])[0])
        of = (match[1] or match[2]) if match else ""
        owner, own = (_band(of, options) or _Band(of, "")).label, bands[name].label
        # Letter case counts only where the table has a column for each.
        is_taken = any(band.label == owner for band in bands.values())
        if owner == own or (owner.lower() == own.lower() and not is_taken):
            return other
    following = names[names.index(name) + 1 :][:1]
    return next((n for n in following if (understand(n)[0] or "").endswith(role)), "")


def one_row_each(cells: Cells, options: ReadOptions) -> Cells:
    """Return a table with a column for each filter as one with a row for each measurement."""
    frame, names = cells.frame, list(cells.frame.columns)
    bands = band_columns(names, options) if cells.has_header else {}
    if not bands:
        return cells
    own = {
        name: {role: _companion(name, role, bands, names, options) for role in _OF}
        for name in bands
    }
    used = {*bands, *(label for found in own.values() for label in found.values())}
    shared = frame[[name for name in names if name not in used]]
    for name in shared:
        # Its band is unknown, and nothing else would tell the user that it was passed over.
        of = _OF["err"].fullmatch(split_unit(name)[0])
        if of and (of[1] or of[2]) in shared and not understand(label := of[1] or of[2])[0]:
            raise InputError(
                f"{cells.name}, column {label!r} is in an unknown filter. Give its wavelength, "
                f'its frequency or a filter like it, as in filters={{"{label}": "589 nm"}}.'
            )
    blocks = []
    for name, band in bands.items():
        unit = band.unit or str(options.units.get("flux", "mag"))
        error, limit = own[name]["err"], own[name]["limit"]
        is_magnitude = getattr(parse_unit(unit), "kind", None) == MAGNITUDE
        block = shared.assign(filter=band.label, flux=frame[name], flux_unit=unit)
        block["flux_err"] = frame[error] if error else ""
        block["flux_err_unit"] = "mag" if is_magnitude else split_unit(error)[1] or unit
        if any(found["limit"] for found in own.values()):
            block["flux_limit"] = frame[limit] if limit else ""
        is_blank = block.filter(["flux", "flux_limit"]).map(str.lower).isin(BLANKS).all(axis=1)
        blocks.append(block[~is_blank])
    return replace(cells, frame=pd.concat(blocks).sort_index(kind="stable").astype(object))


def with_errors_for_bounds(cells: Cells) -> Cells:
    """Return ``flux_hi`` and ``flux_lo`` as errors, whether they are those or the bar's ends."""
    roles = {understand(name)[0]: name for name in cells.frame}
    ends: dict[bool, str] = {}
    for name in cells.frame:
        match = _BOUND.fullmatch(split_unit(name[:100])[0])
        if match and understand(match[1])[0] == "flux":
            ends[bool(match[2])] = name
    if len(ends) < 2 or "flux" not in roles or roles.keys() & {"err", "flux_err"}:
        return cells
    unit = split_unit(roles["flux"])[1]
    if any(split_unit(name)[1] not in ("", unit) for name in ends.values()):
        return cells
    flux, high, low = (
        pd.to_numeric(cells.frame[name], errors="coerce")
        for name in (roles["flux"], ends[True], ends[False])
    )
    is_given, is_between = (flux + high + low).notna(), (low <= flux) & (flux <= high)
    if 2 * is_between.sum() > is_given.sum():
        problem = "expected an end of the error bar, as in the other rows"
        cells.refuse((is_given & ~is_between).to_numpy(), ends[True], problem)
        high, low = high - flux, flux - low
    errors = {"flux_err": high.map(repr), "flux_err2": low.map(repr)}
    return replace(cells, frame=cells.frame.drop(columns=list(ends.values())).assign(**errors))


def stated_exposure(cells: Cells) -> list[str] | None:
    """Return the exposure in comments like ``tstart = 68 s`` and ``tstop = 110 s``."""
    matches = filter(None, (_KEYWORD.fullmatch(line[:100]) for line in cells.comments.values()))
    ends = {match[1].lower(): match[2] for match in matches}
    return [ends["start"], ends["stop"]] if len(ends) == 2 else None


def with_time(cells: Cells, options: ReadOptions) -> Cells:
    """Give the option `t` to every row of a table that has no times."""
    roles = {understand(str(name))[0] for name in (*cells.frame, *(options.columns or ()))}
    if options.t is None or roles & {"t", "date", "t_start"}:
        return cells
    given = options.t if isinstance(options.t, list | tuple) or np.ndim(options.t) else [options.t]
    if len(given) not in (1, 2):
        raise InputError('t must be a time, or a start and an end like ["68 s", "110 s"].')
    names = ["t [s]"] if len(given) == 1 else ["t_start [s]", "t_stop [s]"]
    times = {name: repr(seconds(t, "t")) for name, t in zip(names, given, strict=True)}
    return replace(cells, frame=cells.frame.assign(**times))
