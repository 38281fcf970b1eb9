"""An afterglow's measurements, in the units of the model."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from grbstat.afterglow.data import bands as banding
from grbstat.afterglow.data import saved, selection
from grbstat.afterglow.data.astrometry import Astrometry
from grbstat.afterglow.data.corrections import with_error_floor
from grbstat.afterglow.data.filters import FILTERS, find_filter
from grbstat.afterglow.data.notes import Notes
from grbstat.afterglow.data.options import ReadOptions
from grbstat.afterglow.models.dust import X_RAY_EDGE
from grbstat.afterglow.models.host import Host
from grbstat.arrays import Floats, Mask
from grbstat.errors import InputError
from grbstat.storage import StrPath, refuse_existing


@dataclass(frozen=True, eq=False, repr=False)
class Photometry:
    """An afterglow's measurements. `grbstat.afterglow.read` makes them from files.

    Attributes
    ----------
    table
        One row for each measurement. Only the first four columns need be given.

        - ``t`` [s], ``nu`` [Hz], ``flux`` and ``flux_err`` [mJy], as observed.
        - ``band``: rows in one band share a Gaussian process.
        - ``is_limit``: ``flux`` is an upper limit, and ``flux_err`` the noise behind it.
        - ``source``: the file that the row came from.
        - ``nu_low``, ``nu_high`` [Hz]: equal to ``nu``, except for a band flux. There ``flux``
          is the mean flux density between them, and ``nu`` their geometric mean.
        - ``is_corrected``: false for optical rows not corrected for Galactic dust, and for X-ray
          band fluxes not corrected for absorption.
        - ``t_start``, ``t_stop`` [s]: the exposure, over which the model is averaged. Both equal
          ``t`` for a row without one.
        - ``filter``: the name of the row's filter, or ``""``.
        - ``ebl_corrected``: true for gamma rays corrected for absorption by the extragalactic
          background light.
    notes
        Sentences that count every row cut, merged, corrected or made a limit.
    name, z, host
        The burst's name, redshift and host galaxy, where a named data set gives them.
    astrometry
        Positions and sizes of its image, which a fit of a jet uses too.

    Examples
    --------
    >>> from grbstat import afterglow
    >>> data = afterglow.simulate(seed=1)  # ten epochs in each of three bands
    >>> len(data), data.find_band("8.46 GHz")
    (30, '8.5 GHz')
    >>> late = data.select(t_min="1 d", exclude_bands=["8.5 GHz"])
    >>> late.save("late.csv")
    >>> len(afterglow.read("late.csv"))
    14
    """

    table: pd.DataFrame
    notes: tuple[str, ...] = ()
    name: str | None = None
    z: float | None = None
    host: Host | None = None
    astrometry: Astrometry | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "table", _completed(self.table))
        object.__setattr__(self, "notes", tuple(self.notes))

    def __len__(self) -> int:
        return len(self.table)

    def __repr__(self) -> str:
        t, name = self.table["t"], f" of {self.name}" if self.name else ""
        return (
            f"Photometry{name}: {len(self):,} points, {self.table['is_limit'].sum():,} of them "
            f"limits, from {t.min():.3g} to {t.max():.3g} s in {', '.join(self.bands)}"
            + "".join(f"\n- {note}" for note in self.notes)
        )

    @property
    def bands(self) -> tuple[str, ...]:
        """The labels of the bands, by rising frequency."""
        return banding.band_names(self.table)

    def find_band(self, band: Any) -> str:
        """Return the label of the band that holds a filter or a frequency.

        Parameters
        ----------
        band
            A label, a filter such as ``"Rc"``, or a frequency such as ``"5 GHz"``.
        """
        return banding.find_band(self.table, band)

    def select(
        self,
        *,
        t_min: Any = None,
        t_max: Any = None,
        bands: Any = None,
        exclude_bands: Any = None,
        exclude_times: Any = None,
        limits: bool = True,
        error_floor: float | None = None,
    ) -> Photometry:
        """Return a `Photometry` of the rows that pass these cuts.

        Parameters
        ----------
        t_min, t_max
            Seconds, a text like ``"2 d"``, or a quantity. The ends are kept.
        bands, exclude_bands
            The bands to keep or to leave out, in any form that `find_band` takes.
        exclude_times
            Windows to leave out, each ``(start, stop)`` or ``(start, stop, bands)``, as in
            ``[(200, 900, "0.3-10 keV"), ("5 d", "30 d")]``. The ends are left out too.
        limits
            If false, upper limits are left out.
        error_floor
            A fraction of the flux. A smaller error is raised to it (not added in quadrature).
        """
        ReadOptions.checked({"error_floor": error_floor})
        notes = Notes(list(self.notes))
        kept = selection.cut(
            self.table,
            np.ones(len(self), dtype=bool),
            notes,
            t_min=t_min,
            t_max=t_max,
            bands=bands,
            exclude_bands=exclude_bands,
            exclude_times=exclude_times,
            limits=limits,
        )
        floored = with_error_floor(self.table, kept, error_floor, notes)
        return replace(self, table=floored).keeping(kept, notes.lines)

    def without_lyman_forest(self, z: float) -> Photometry:
        """Return the data without the optical and ultraviolet rows blueward of Lyman α.

        Parameters
        ----------
        z
            The burst's redshift.
        """
        notes = Notes(list(self.notes))
        return self.keeping(selection.outside_lyman_forest(self.table, z, notes), notes.lines)

    def keeping(self, rows: Mask, notes: list[str]) -> Photometry:
        """Return these `rows` with these `notes`, less the host's light in bands now gone.

        :meta private:
        """
        if not rows.any():
            reasons = " ".join(note for note in notes if "left out" in note)
            raise InputError(f"No rows are left. {reasons}".strip())
        table, host = self.table if rows.all() else self.table[rows], self.host
        if host is not None:
            gone = set(self.table["band"].unique()) - set(table["band"].unique())
            host = replace(host, flux={b: f for b, f in host.flux.items() if b not in gone})
        return replace(self, table=table, notes=tuple(notes), host=host)

    def require_fittable(self) -> None:
        """Raise `InputError` if any X-ray flux may still be absorbed.

        :meta private:
        """
        table = self.table
        absorbed = table.loc[~table["is_corrected"] & (table["nu"] > X_RAY_EDGE), "source"]
        if len(absorbed):
            raise InputError(
                f"The X-ray fluxes in {', '.join(absorbed.unique())} are probably observed "
                "(absorbed) fluxes, and the model gives unabsorbed ones. Read them with "
                "xrt_ratio=R, where R is the unabsorbed over the observed flux, or with "
                "unabsorbed=True if they are corrected already. The burst's page at "
                "https://www.swift.ac.uk/xrt_spectra/ gives R: divide its counts-to-flux "
                "factor (unabs) by that (obs)."
            )

    def save(self, path: StrPath, *, overwrite: bool = False) -> None:
        """Write a CSV file that `grbstat.afterglow.read` reads back exactly.

        Parameters
        ----------
        path
            The file.
        overwrite
            Replace it if it exists.
        """
        refuse_existing(path, overwrite=overwrite)
        saved.write(path, self.table, self.notes, self.name, self.z, self.host, self.astrometry)


def _completed(given: Any) -> pd.DataFrame:
    """Return a checked copy of a table, with every column."""
    table: dict[str, Any] = {}  # arrays, since a frame is slow to change column by column
    try:
        given = pd.DataFrame(given)
        for name in ("t", "nu", "flux", "flux_err", "nu_low", "nu_high", "t_start", "t_stop"):
            is_edge = name not in given and name.startswith(("nu_", "t_"))
            table[name] = np.array(given[name.partition("_")[0] if is_edge else name], dtype=float)
            table[name] = table[name].reshape(len(given))
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"Photometry needs numbers in t, nu, flux and flux_err: {error}") from None
    if given.empty:
        raise InputError("Photometry needs at least one row.")
    for name, default in (("is_limit", False), ("is_corrected", True), ("ebl_corrected", False)):
        table[name] = _flags(given[name]) if name in given else np.full(len(given), default)
    for name in ("t", "nu", "flux", "flux_err", "nu_low", "nu_high"):
        values, may_be_negative = table[name], ~table["is_limit"] & (name == "flux")
        faulty = ~np.isfinite(values) | ((values <= 0) & ~may_be_negative)
        if name == "nu_high":
            faulty |= (values < table["nu"]) | (table["nu"] < table["nu_low"])
        if faulty.any():
            row = int(np.argmax(faulty))
            raise InputError(f"Photometry, row {row + 1}: {name} cannot be {values[row]:g}.")
    table["t_start"], table["t_stop"] = _exposures(table["t"], table["t_start"], table["t_stop"])
    for name in ("band", "source", "filter"):
        text = given[name].to_numpy(object, na_value="") if name in given else [""] * len(given)
        table[name] = pd.Series(text, dtype=str)
    table["filter"] = _filters(table["filter"]) if "filter" in given else _filters_of_bands(table)
    frame = pd.DataFrame({name: table[name] for name in saved.UNITS})
    if "band" not in given:
        frame["band"] = pd.Series(banding.label_bands(frame), dtype=str)
    return frame


def _flags(column: pd.Series) -> Mask:
    if column.dtype != bool:
        if column.name == "ebl_corrected":  # rows added to a table need not know of it
            column = column.where(column.notna(), False)
        if not column.isin([True, False]).all():
            raise InputError(
                f"Photometry's column {column.name} must be True or False in every row."
            )
    return column.to_numpy(bool)


def _exposures(t: Floats, start: Floats, stop: Floats) -> tuple[Floats, Floats]:
    """Refuse an exposure that does not hold its row's time. A row without one follows its time."""
    is_instant = (start == stop) | (np.isnan(start) & np.isnan(stop))
    start, stop = np.where(is_instant, t, start), np.where(is_instant, t, stop)
    faulty = ~((start >= 0) & (start <= t) & (t <= stop) & np.isfinite(stop))
    if faulty.any():
        row = int(np.argmax(faulty))
        raise InputError(
            f"Photometry, row {row + 1}: expected 0 <= t_start <= t <= t_stop, "
            f"not {start[row]:g}, {t[row]:g} and {stop[row]:g}."
        )
    return start, stop


def _filters(labels: pd.Series) -> pd.Series:
    """Return each row's filter by its one name."""
    codes, distinct = pd.factorize(labels.to_numpy(object))
    names = np.array([getattr(find_filter(label), "name", "") for label in distinct], dtype=object)
    return pd.Series(names[codes], dtype=str)


def _filters_of_bands(table: dict[str, Any]) -> pd.Series:
    """Return the filter that each row's band is named after."""
    band = table["band"]
    is_named = band.isin(list(FILTERS))
    if is_named.any():  # a band is named after its commonest filter, and may hold others
        counts = band.groupby([band, table["nu"]]).transform("size")
        is_named &= counts == counts.groupby(band).transform("max")
    return band.where(is_named, "")
