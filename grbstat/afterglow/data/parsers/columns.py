"""Which column is which, and in what unit."""

from __future__ import annotations

import difflib
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from grbstat.afterglow.data.options import ReadOptions
from grbstat.afterglow.data.parsers.flags import LIMIT_WORDS, lowered
from grbstat.afterglow.data.parsers.names import ROLES, understand
from grbstat.afterglow.data.parsers.reshaping import band_columns
from grbstat.arrays import Floats, Mask
from grbstat.errors import InputError
from grbstat.tables import Cells
from grbstat.tables.headers import best_columns, called, chosen_column, only_column, seen
from grbstat.tables.numbers import BLANKS
from grbstat.units import DATE, DAY_NUMBER, Unit, parse_unit

_ENDS = ("t_start", "t_stop")
# A header with these roles does not contradict a list that gives the column another.
_UNSURE = (*_ENDS, "exposure", "rate", "rate_err", "mag_depth", "flux_depth")
# Two columns may fit these roles, and the first is taken.
_HINTS = {"date", *_ENDS, "t_err", "t_err2", "exposure", "instrument", "burst", "zp"}
_HINTS |= {"rate", "rate_err", "rate_err2", "mag_depth"}
_PER_SECOND = re.compile(r"(c|cts?|cnts?|counts?)?(/s(ec)?|s-1)|cps", re.I)
_UNIT_IN_CELL = re.compile(r"([^a-df-z]*\d\.?) ?([^\W\d]+|%)", re.I)


def is_header(names: list[str], options: ReadOptions) -> bool:
    """Tell whether a row names a time and a flux or magnitude."""
    roles = {understand(name)[0] for name in names}
    if isinstance(options.columns, Mapping):
        roles |= {role for role, wanted in options.columns.items() if called(names, wanted)}
    if options.t is not None:
        roles.add("t")
    lacking = _lacking(roles)
    return not lacking or ("time" not in lacking and bool(band_columns(names, options)))


def _lacking(roles: Collection[str | None]) -> list[str]:
    """Return which of a time and a brightness these roles do not give."""
    has_span = "t_start" in roles and ("t_stop" in roles or "exposure" in roles)
    has_time = "t" in roles or "date" in roles or has_span
    has_flux = "flux" in roles or "mag" in roles or "rate" in roles
    return ["time"] * (not has_time) + ["flux or magnitude"] * (not has_flux)


@dataclass(frozen=True)
class Columns:
    """A table's cells, with the column that plays each role and the units stated for it."""

    cells: Cells
    names: dict[str, str]
    units: dict[str, str]  # from the header
    given: dict[str, str]  # from the user or the format

    def __contains__(self, role: str) -> bool:
        return role in self.names

    def text(self, role: str) -> list[str]:
        """Return a role's cells, all blank if no column plays it."""
        return self.cells.text(self.names[role]) if role in self else [""] * len(self.cells)

    def refuse(self, faulty: Mask, role: str, problem: str) -> None:
        """Raise an error about the first row that is `faulty`, in this role's column."""
        self.cells.refuse(faulty, self.names[role], problem)

    def take(self, rows: Mask) -> Columns:
        """Return only these rows."""
        if rows.all():
            return self
        return replace(self, cells=replace(self.cells, frame=self.cells.frame[rows]))

    def recast(self, role: str, label: str, lender: str) -> Columns:
        """Return the columns with `label` in this role, in the unit that the `lender` has."""

        def lent(entries: dict[str, str], suffix: str = "") -> dict[str, str]:
            kept = {key: value for key, value in entries.items() if key != role + suffix}
            own = entries.get(lender + suffix)
            return kept if own is None else kept | {role + suffix: own}

        names = lent(self.names, "_unit") | {role: label}
        return Columns(self.cells, names, lent(self.units), lent(self.given))

    def has_unit(self, role: str) -> bool:
        """Tell whether anything states the unit of this role."""
        return role in self.units or role in self.given or f"{role}_unit" in self

    def unit(
        self, role: str, kinds: Sequence[str], example: str
    ) -> tuple[NDArray[np.object_], Floats]:
        """Return the kind and size of each row's unit, which must be one of these `kinds`."""
        stated = self._stated(role, kinds, example)
        texts = np.array(self.text(f"{role}_unit"), dtype=object)
        if f"{role}_unit" in self:  # a row without a value needs no unit
            has_value = np.array([cell.lower() not in BLANKS for cell in self.text(role)])
            is_bare = ~has_value & np.array([text.lower() in BLANKS for text in texts])
            texts[is_bare] = texts[has_value][0] if has_value.any() else example
        codes, texts = pd.factorize(texts)
        units = []
        for code, text in enumerate(texts):
            unit = stated if text.lower() in BLANKS else _measures(text, kinds)
            # The user's unit settles a cell that misspells it.
            if unit is None and role in self.given:
                spellings = [other for other in texts if _measures(other, kinds) == stated]
                if difflib.get_close_matches(text, [self.given[role], *spellings], cutoff=0.8):
                    unit = stated
            if unit is None and f"{role}_unit" not in self:
                raise InputError(
                    f"{self.cells.name}, column {self.names[role]!r} has no unit. Write it in the "
                    f'header, as in "{role} [{example}]", or give units={{"{role}": "{example}"}}.'
                )
            if unit is None or (stated and not _agree(stated, unit)):
                problem = (
                    "the header or units= gives another unit"
                    if unit
                    else f"expected a unit of {kinds[0]}, such as {example}; if it is misspelt, "
                    f'give the right one with units={{"{role}": ...}}'
                )
                raise self.cells.error(
                    int(np.argmax(codes == code)), self.names[f"{role}_unit"], problem
                )
            units.append(unit)
        kind, size = zip(*units, strict=True)
        return np.array(kind, dtype=object)[codes], np.array(size, dtype=float)[codes]

    def _stated(self, role: str, kinds: Sequence[str], example: str) -> Unit | None:
        """Return the unit in the header or the options, which must not contradict each other."""
        where = f"{self.cells.name}, column {self.names[role]!r}"
        own, given = self.units.get(role, ""), self.given.get(role, "")
        if self.cells.unit_row and not _measures(own, kinds):
            # Journals' tables leave out the blank cells of this row, which shifts the others.
            loose = {text.strip("[]() ") for text in self.cells.unit_row}
            loose = {text for text in loose if _measures(text, kinds)}
            own = loose.pop() if len(loose) == 1 else own
        header, option = _measures(own, kinds), _measures(given, kinds)
        if (given and not option) or (own and not header and not option):
            raise InputError(
                f"{where}: {given or own!r} is not a known unit of {kinds[0]}. "
                f'State one, as in units={{"{role}": "{example}"}}.'
            )
        if header and option and option.kind != DAY_NUMBER and not _agree(header, option):
            raise InputError(f"{where} is in {own}, but the options say {given}.")
        return option or header


def _measures(text: str, kinds: Sequence[str]) -> Unit | None:
    unit = parse_unit(text)
    return unit if unit and unit.kind in kinds else None


def _agree(one: Unit, other: Unit) -> bool:
    return one.kind == other.kind and abs(one.size - other.size) <= 1e-9 * one.size


def find_columns(cells: Cells, options: ReadOptions) -> Columns:
    """Return the columns by role, from the header and the user's `columns` and `units`."""
    labels = list(cells.frame.columns)
    given = {_role(role, "units"): str(unit) for role, unit in options.units.items()}
    chosen: dict[str, str | None] = {}
    if isinstance(options.columns, Mapping):
        for role, wanted in options.columns.items():
            chosen[_role(role, "columns")] = chosen_column(cells, role, wanted)
    elif options.columns is not None:
        chosen, listed = _listed(cells, [str(name) for name in options.columns], options)
        given = listed | given
    found = best_columns((x, understand(x)) for x in labels if x not in chosen.values())
    names = {role: label for role, label in chosen.items() if label}
    for role, best in found.items():
        if role in chosen:
            continue
        if len(best) == 2 and role.endswith("_err") and {best[0][:2], best[1][:2]} == {"E_", "e_"}:
            names[f"{role}2"] = best.pop()  # the AAS's names for upper and lower errors
        remedy = f'Choose one, as in columns={{"{role}": "{best[0]}"}}'
        names[role] = best[0] if role in _HINTS else only_column(cells, role, best, remedy)
        if role == "date" and len(best) == 2 and ":" in cells.frame[best[1]].iloc[0][:3]:
            names.setdefault("t", best[1])  # the time of day
    _require(cells, names)
    if not {"limit", "detected", "flag"} & {*names, *chosen}:
        # A column of any name that calls a row a limit must not be passed over.
        for label in (label for label in labels if label not in names.values()):
            if any(LIMIT_WORDS.get(word) for word in lowered(cells, label)[1]):
                names.setdefault("flag", label)
    units = {role: unit for role, label in names.items() if (unit := understand(label)[2])}
    return _with_flux_for_rate(_lift_units(Columns(cells, names, units, given)), options)


def _with_flux_for_rate(columns: Columns, options: ReadOptions) -> Columns:
    """Make count rates a flux, in the unit of one count a second, if there is no other."""
    names = {role: label for role, label in columns.names.items() if "rate" not in role}
    if "flux" in columns or "mag" in columns:
        return replace(columns, names=names)
    where, unit = (
        f"{columns.cells.name}, column {columns.names['rate']!r}",
        columns.units.get("rate"),
    )
    if unit and not _PER_SECOND.fullmatch(re.sub(r"[\s^{}$.]", "", unit)):
        raise InputError(f"{where}: count rates must be in counts/s, not in {unit}.")
    if options.flux_per_count is None:
        raise InputError(
            f"{where} holds count rates. Give the counts-to-flux factor in erg/cm² per count, as "
            "in flux_per_count=4e-11; Swift's is at https://www.swift.ac.uk/xrt_spectra/."
        )
    names |= {role.replace("rate", "flux"): label for role, label in columns.names.items()}
    units = {role: unit for role, unit in columns.units.items() if not role.startswith("err")}
    given = columns.given | {"flux": f"{options.flux_per_count:.12e} erg/cm2/s"}
    return Columns(columns.cells, names | {"rate": names["flux"]}, units, given)


def _lift_units(columns: Columns) -> Columns:
    """Move the units of cells like ``12 uJy`` into a column of their own."""
    frame, names = columns.cells.frame, dict(columns.names)
    for role in ("t", *_ENDS, "exposure", "flux", "flux_err", "err", "mag", "mag_err"):
        text = columns.text(role)
        if f"{role}_unit" in names or {cell[-1:] for cell in text} <= {"", *"0123456789."}:
            continue
        units = [""] * len(text)
        for row, cell in enumerate(text):
            match = _UNIT_IN_CELL.fullmatch(cell[:100])
            if match and (unit := parse_unit(match[2], composite=False)) and unit.kind != DATE:
                text[row], units[row] = match[1], match[2]
        if any(units):
            names[f"{role}_unit"] = f"{names[role]}, unit"
            frame = frame.assign(**{names[role]: text, names[f"{role}_unit"]: units})
    return replace(columns, cells=replace(columns.cells, frame=frame), names=names)


def _role(name: Any, option: str) -> str:
    role = name if name in ROLES else understand(str(name))[0]
    if role is None:
        raise InputError(f"{option} has the key {name!r}, which is none of {', '.join(ROLES)}.")
    return role


def _listed(
    cells: Cells, names: list[str], options: ReadOptions
) -> tuple[dict[str, str | None], dict[str, str]]:
    """Return the roles and units in a list that stands in for the header."""
    labels = list(cells.frame.columns)
    if options.t is not None:  # its columns come last
        labels = labels[: len(names)] + [x for x in labels[len(names) :] if not x.endswith(" [s]")]
    if len(names) != len(labels):
        raise InputError(
            f"{cells.name} has {len(labels)} columns, but columns= names {len(names)}. "
            'Name each one, with "-" for any to pass over.'
        )
    chosen: dict[str, str | None] = {}
    units: dict[str, str] = {}
    for label, name in zip(labels, names, strict=True):
        (role, _, unit), own = understand(name), understand(label)[0]
        if role in chosen:
            raise InputError(f"columns= names {role} twice for {cells.name}.")
        if role and own and own not in _UNSURE and role.split("_")[-1] != own.split("_")[-1]:
            raise InputError(f"{cells.name} calls a column {label!r}, but columns= says {name!r}.")
        if role:
            chosen[role] = label
            units |= {role: unit} if unit else {}
    return chosen, units


def _require(cells: Cells, names: dict[str, str]) -> None:
    if lacking := _lacking(names):
        # A line that names only one of the two was taken for a title, so either may be the fault.
        what = lacking[0] if cells.has_header else "time and a flux or magnitude"
        raise InputError(
            f"{cells.name} has no header that names a {what}. {seen(cells)}. "
            'Name the columns in order, as in columns=["t [d]", "nu [GHz]", "flux [uJy]", '
            '"flux_err"], or by role, as in columns={"t": "Epoch", "flux": "S_peak"}. '
            "Logarithms and rest-frame values must be converted first."
        )
