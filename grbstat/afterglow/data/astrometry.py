"""Positions and sizes of an afterglow's image, as VLBI measures them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from grbstat.arrays import Floats
from grbstat.errors import InputError

#: The most epochs in a fit. No burst has had more than about ten.
MOST_EPOCHS = 1000
#: The frequency of a row that gives none [Hz]. The image hardly depends on it.
USUAL_FREQUENCY = 5e9
_ANGLES = ("east", "east_err", "north", "north_err", "size", "size_err")


@dataclass(frozen=True, eq=False, repr=False)
class Astrometry:
    """An afterglow's positions and sizes. `grbstat.afterglow.read_astrometry` reads them.

    Attributes
    ----------
    table
        One row for each epoch, with a position, a size or both. What is missing is NaN.

        - ``t`` [s], ``nu`` [Hz]. A row at t = 0 is the place of the explosion itself.
        - ``east``, ``north`` and their ``_err`` [mas], from any origin. One row may have errors of
          0, which makes the others' errors those of their distances from it.
        - ``size``, ``size_err`` [mas]: the FWHM of a circular Gaussian.
        - ``is_limit``: ``size`` is an upper limit, and ``size_err`` the noise behind it.

    Examples
    --------
    >>> from grbstat import afterglow
    >>> sizes = {"t": [2.2e6, 7.2e6], "size": [0.07, 0.17], "size_err": [0.02, 0.04]}  # s, mas
    >>> afterglow.Astrometry(sizes).summary()
    'sizes: 2'
    """

    table: pd.DataFrame

    def __post_init__(self) -> None:
        object.__setattr__(self, "table", _completed(self.table))

    def __len__(self) -> int:
        return len(self.table)

    def __repr__(self) -> str:
        return f"Astrometry: {self.summary()}\n{self.table}"

    def summary(self) -> str:
        """Return a line that counts the positions, sizes and limits."""
        positions, sizes = self.table[["east", "size"]].count()
        limits = int(self.table["is_limit"].sum())
        counts = {"positions": positions, "sizes": sizes - limits, "limits on the size": limits}
        return ", ".join(f"{kind}: {count}" for kind, count in counts.items() if count)

    def observing(self, offset: Floats, size: Floats, rng: np.random.Generator) -> Astrometry:
        """Return what these epochs would measure of an image that moves in a random direction.

        `offset` and `size` are the true ones at each row [mas]. A limit stays one unless the new
        size is above it.

        :meta private:
        """
        table, angle = self.table, rng.uniform(0.0, 2.0 * np.pi)
        true = {"east": offset * np.sin(angle), "north": offset * np.cos(angle), "size": size}
        new = {
            name: (value + table[f"{name}_err"] * rng.standard_normal(len(table))).where(
                table[name].notna()
            )
            for name, value in true.items()
        }
        is_limit = table["is_limit"] & (new["size"] < table["size"])
        new["size"] = table["size"].where(is_limit, new["size"].clip(lower=0.0))
        return Astrometry(table.assign(**new, is_limit=is_limit))

    def settings(self) -> dict[str, list[Any]]:
        """Return the table as plain columns, from which an equal one is made.

        :meta private:
        """
        return self.table.astype(object).where(self.table.notna(), None).to_dict("list")


def _completed(given: Any) -> pd.DataFrame:
    """Return a checked copy of a table, with every column."""
    try:
        given = pd.DataFrame(given).reset_index(drop=True)
        table = given.reindex(columns=["t", "nu", *_ANGLES]).astype(float)
    except (TypeError, ValueError) as error:
        raise InputError(f"Astrometry needs numbers in t, {', '.join(_ANGLES)}: {error}") from None
    if not 0 < len(table) <= MOST_EPOCHS:
        raise InputError(f"Astrometry takes 1 to {MOST_EPOCHS:,} rows, not {len(table):,}.")
    table["nu"] = table["nu"].fillna(USUAL_FREQUENCY)
    table["is_limit"] = given["is_limit"].isin([True]) if "is_limit" in given else False
    for faulty, problem in faults(table):
        if faulty.any():
            raise InputError(f"Astrometry, row {np.argmax(faulty) + 1}: {problem}.")
    return table


def faults(table: pd.DataFrame) -> list[tuple[Any, str]]:
    """Return the rows that break each rule, and the rule in words."""
    place, errors = table[["east", "north"]], table[["east_err", "north_err"]]
    has_place, has_size = place.notna().any(axis=1), table["size"].notna()
    is_exact = has_place & (errors == 0).all(axis=1)
    rules = [
        (np.isinf(table.drop(columns="is_limit")).any(axis=1), "a number is infinite"),
        (~(table["t"] >= 0), "the time cannot be before the burst"),
        (~(table["nu"] > 0), "the frequency must be above 0"),
        (~has_place & ~has_size, "it has neither a position nor a size"),
        (has_place & place.isna().any(axis=1), "a position needs both east and north"),
        (
            has_place & ~(errors > 0).all(axis=1) & ~is_exact,
            "a position needs an error above 0 in both directions",
        ),
        (is_exact & (is_exact.cumsum() > 1), "only one position, the reference, may lack errors"),
        (
            has_place & (has_place.sum() == 1),
            "one position shows no motion; if it is a displacement, add a row of zeros at the "
            "time that it is measured from",
        ),
        (has_size & ~((table["size"] >= 0) & (table["t"] > 0)), "a size and its time are positive"),
        (has_size & ~(table["size_err"] > 0), 'a size needs an error, or "<" before a limit'),
        (table["is_limit"] & ~has_size, "only a size can be a limit"),
    ]
    return [(faulty.to_numpy(), problem) for faulty, problem in rules]
