"""Which column holds what: a header's name and unit, looked up in a reader's vocabulary."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

from grbstat.errors import InputError
from grbstat.tables.cells import Cells, shorten, split_unit
from grbstat.tables.numbers import BLANKS
from grbstat.tables.typeset import plain_characters, plain_text
from grbstat.units import BAND, WORDS, energy_range, parse_unit

LOGS = ("log10", "log", "lg")
_SPANS = ("seconds", "minutes", "hours", "days")
_REMARK = r"1\W?(σ|sigma)|j ?2000|icrs"


class Header(NamedTuple):
    """A header's words in lower case, without punctuation or band; the same joined; its unit."""

    words: tuple[str, ...]
    key: str
    unit: str


@lru_cache(maxsize=10_000)
def parse_header(label: str) -> Header:
    """Return the parts of a header. In ``log10(L)`` and ``log(L / erg s-1)``, L is no unit."""
    text = plain_characters(plain_text(re.sub(r" #\d+$", "", label[:200])))
    name, unit = split_unit(_without_band(unicodedata.normalize("NFKC", text)))
    if name.lower().replace("_", "") in LOGS:
        inner, unit = split_unit(unit) if unit.endswith("]") else unit.partition("/")[::2]
        name += f" {inner}"
    bare, remark = split_unit(name.lower())
    name = bare if re.fullmatch(f"{_REMARK}|utc?|ab|vega", remark) else name.lower()
    name = re.sub(r"\+(ve)?$", " plus", re.sub(r"(?<=[\w ])-(ve)?$", " minus", name))
    has_unit = unit.lower() not in BLANKS and not re.fullmatch(_REMARK, unit.lower())
    words = tuple(re.findall(r"(?:[^\W_]|[±%])+", name))
    return Header(words, "".join(words), unit.strip() * has_unit)


def _without_band(text: str) -> str:
    """Drop a band of energy, and the brackets around it unless they hold a unit too."""

    def rest(group: re.Match[str]) -> str:
        inner = group[0][1:-1].replace("\0", "").strip(" ,;")
        is_unit = re.search(r"[\d/]", inner) or parse_unit(inner)
        return f"[{inner}]" if is_unit else ""

    if not energy_range(text):
        return text
    marked = BAND.sub("\0", re.sub(r"(?<=\d),(?=\d)", ".", text), count=1)
    return re.sub(r"[(\[][^()\[\]]*\0[^()\[\]]*[)\]]", rest, marked).replace("\0", " ").strip()


def joined(*parts: str) -> list[str]:
    """Return every key made of one word from each part; ``_`` stands for no word."""
    return ["".join(words).replace("_", "") for words in product(*map(str.split, parts))]


class Meaning(NamedTuple):
    """The role that a header stands for, if any; its rank for that role, from 0; and its unit."""

    role: str | None
    rank: int
    unit: str


class Vocabulary:
    """Lists of keys by role. A key in a later list is used only if none in an earlier is there.

    The roles in `logs` may be logarithms. Those `measured` (by default, all) may end in a bare
    unit, as ``flux_mJy`` does. What matches `fillers` may stand anywhere in a header.
    """

    def __init__(
        self,
        names: Mapping[str, Sequence[Sequence[str]]],
        logs: Collection[str] = (),
        measured: Collection[str] | None = None,
        fillers: str = "",
    ) -> None:
        self._fillers = fillers
        self._measured = names if measured is None else measured
        self._meanings = {
            log + key: (role, rank)
            for role, ranks in names.items()
            for log in (("", *LOGS) if role in logs else ("",))
            for rank, keys in enumerate(ranks)
            for key in keys
        }

    def understand(self, label: str) -> Meaning:
        """Return what a header means."""
        words, _, unit = parse_header(label)
        if known := self._find(words):
            return Meaning(*known, unit)
        if unit or not words:
            return Meaning(None, 0, unit)
        if words[0] in _SPANS and (self._find(["t", *words[1:]]) or " ")[0] == "t":
            return Meaning("t", 1, words[0])  # "days since burst"
        known, last = self._find(word for word in words[:-1] if word != "in"), words[-1]
        is_unit = last.replace("μ", "u") in WORDS or last[1:] == "jy"
        if known and known[0] in self._measured and is_unit and last not in ("a", "min"):
            return Meaning(*known, last)  # "time in days"; but t_min starts an exposure
        return Meaning(None, 0, unit)

    def _find(self, words: Iterable[str]) -> tuple[str, int] | None:
        key = "".join(words)
        return self._meanings.get(re.sub(self._fillers, "", key) if self._fillers else key)


def best_columns(meanings: Iterable[tuple[str, Meaning]]) -> dict[str, list[str]]:
    """Return the labels of best rank for each role, in the table's order."""
    found: dict[str, dict[int, list[str]]] = {}
    for label, (role, rank, _) in meanings:
        if role:
            found.setdefault(role, {}).setdefault(rank, []).append(label)
    return {role: ranks[min(ranks)] for role, ranks in found.items()}


def only_column(cells: Cells, role: str, labels: Sequence[str], remedy: str) -> str:
    """Return the one column that could play a role. Two are an error."""
    if len(labels) > 1:
        both = f"{labels[0]!r} and {labels[1]!r}"
        raise InputError(f"{cells.name}: columns {both} could both be {role}. {remedy}.")
    return labels[0]


def called(labels: Iterable[str], wanted: Any) -> list[str]:
    """Return the labels that a user's name for a column fits most closely."""
    labels, name = [label for label in labels if label], str(wanted)
    key = parse_header(name).key
    return (
        [label for label in labels if label == name]
        or [x for x in labels if name.lower() in (x.lower(), split_unit(x.lower())[0])]
        or [label for label in labels if key and parse_header(label).key == key]
    )


def chosen_column(cells: Cells, role: str, wanted: Any) -> str | None:
    """Return the label of the column that the user names, or numbers from 1; None for ``""``."""
    labels = list(cells.frame.columns)
    if wanted in ("", None):
        return None
    if isinstance(wanted, int) and 1 <= wanted <= len(labels):
        return labels[wanted - 1]
    if len(matches := called(labels, wanted)) != 1:
        raise InputError(
            f"{cells.name} has {len(matches) or 'no'} columns called {wanted!r} to be {role}. "
            f"{seen(cells)}."
        )
    return matches[0]


def seen(cells: Cells) -> str:
    """Say what was found in place of the header that was sought."""
    if cells.has_header:
        return f"Its columns are {shorten(', '.join(cells.frame.columns), 300)}"
    above = [line for row, line in cells.comments.items() if row < cells.frame.index[0]]
    under = f", under {shorten(above[-1], 200)!r}" if above else ""
    return f"Its first row is {shorten(' | '.join(cells.frame.iloc[0]), 100)}{under}"
