"""Catalogues of bursts. Python loads the cells, and R decides what they mean."""

from __future__ import annotations

from os import PathLike
from typing import Any

import pandas as pd

from grbstat.errors import InputError
from grbstat.redshift.bridge import call, call_quietly, require
from grbstat.storage import as_path, from_text
from grbstat.tables import Cells, read_parts

#: A data set's name, a path, a DataFrame, an astropy Table or a dict of columns.
Source = Any

DATA_SETS = {
    "optical": "redshift/optical_data.csv",
    "xray": "redshift/combined_data_with_redshift_V8.csv",
    "generalization": "redshift/TOTAL_GENERALIZATION_DATA_v4.csv",
    "swift": "redshift/grb_table_1595464783.txt",
}


def read(
    source: Source,
    *,
    join: Source | list[Source] = None,
    decimal: str | None = None,
    sheet: str | int | None = None,
) -> pd.DataFrame:
    r"""Read a catalogue under grbstat's column names and units.

    Parameters
    ----------
    source
        A path (delimited text, xlsx, ECSV, FITS), a table, or one of the names ``"optical"``,
        ``"xray"``, ``"generalization"`` and ``"swift"``.
    join
        Another catalogue, or a list of them, from which to take what these bursts lack.
        ``"swift"`` adds ``uvot_band``, the most telling feature of all. No redshift is taken.
    decimal, sheet
        The decimal mark or worksheet of a file that leaves it in doubt.

    Returns
    -------
    DataFrame
        Indexed by burst, with ``z`` where it is known. Unphysical or unreadable cells are missing,
        and listed in ``.attrs["rejected"]``; ``.attrs["notes"]`` says what else was assumed.

    Examples
    --------
    >>> from pathlib import Path
    >>> from grbstat import redshift
    >>> _ = Path("bursts.csv").write_text("GRB,Redshift,T90\n300101A,1.5,100\n300202B,,10\n")
    >>> redshift.read("bursts.csv")[["z", "log10_T90"]].to_dict("list")
    {'z': [1.5, nan], 'log10_T90': [2.0, 1.0]}
    """
    catalog = _clean(source, decimal=decimal, sheet=sheet)
    rejected = catalog.attrs["rejected"]
    for other in [] if join is None else join if isinstance(join, list | tuple) else [join]:
        # Most of its rejected cells concern other bursts.
        table, _ = call_quietly("clean_parts", packed=True, parts=_parts(other))
        own_columns = int(not _is_data_set(other))
        catalog = call("join_catalogs", catalog=catalog, other=table, own_columns=own_columns)
    catalog.attrs["rejected"] = rejected
    return by_burst(catalog, like=source)


def simulate(n: int = 150, *, seed: int = 1) -> pd.DataFrame:
    """Simulate a toy catalogue of long bursts, for examples and tests.

    Parameters
    ----------
    n
        The number of bursts.
    seed
        The same seed gives the same bursts.

    Returns
    -------
    pandas.DataFrame
        As from `read`, with every burst's true ``z``.

    Examples
    --------
    >>> from grbstat import redshift
    >>> print(redshift.simulate(50, seed=1)["z"].count())
    50
    """
    return by_burst(call("simulate_catalog", n=n, seed=seed))


def as_table(source: Source) -> pd.DataFrame:
    """Return any catalogue as the table that an R function takes, and cleans."""
    return _parts(source)[0] if isinstance(source, pd.DataFrame | pd.Series) else _clean(source)


def _clean(source: Source, **options: Any) -> pd.DataFrame:
    catalog = call("clean_parts", parts=_parts(source, **options))
    if not _is_data_set(source):
        return catalog
    corrected = call("correct_data_set", catalog=catalog, name=source)
    corrected.attrs["rejected"] = catalog.attrs["rejected"]
    return corrected


def _parts(source: Source, **options: Any) -> list[pd.DataFrame]:
    """Return the cells under each header, with an index of names as a column."""
    if isinstance(source, pd.Series):  # one burst
        source = source.to_frame().T.infer_objects()
    if isinstance(source, pd.DataFrame):
        index = source.index
        numbered = index.name is None and index.dtype.kind in "iu"
        if numbered or "grb" in source.columns or isinstance(index, pd.MultiIndex):
            return [source if numbered and index.is_unique else source.reset_index(drop=True)]
        return [source.rename_axis("grb").reset_index()]
    if _is_data_set(source):
        from grbstat.datasets import fetch

        require()
        source = fetch(DATA_SETS[source])
    elif isinstance(source, str | PathLike) and not as_path(source).exists():
        raise InputError(f"{source} is neither a file nor a data set ({', '.join(DATA_SETS)}).")
    return [_frame(cells) for cells in read_parts(source, is_header=is_header, **options)]


def _frame(cells: Cells) -> pd.DataFrame:
    frame = cells.frame.copy()
    for place in cells.footnoted:  # R takes no redshift from under a footnote
        frame.loc[place] = f"{frame.loc[place]}*"
    frame.index = pd.RangeIndex(1, len(frame) + 1)
    return frame.map(from_text).rename(columns=from_text)


def by_burst(table: pd.DataFrame, *, like: Source = None) -> pd.DataFrame:
    """Index a table from R by burst. The rows of a nameless DataFrame keep their own labels."""
    table = table.set_index("grb")
    if isinstance(like, pd.DataFrame) and like.index.dtype.kind in "iu":
        labels = {str(label): label for label in like.index}
        if table.index.isin(labels).all():
            table.index = table.index.map(labels)
    return table


def _is_data_set(source: Source) -> bool:
    return isinstance(source, str) and source in DATA_SETS


def is_header(names: list[str]) -> bool:
    """Tell whether any of these names is that of a known column."""
    return bool(call("count_known_headers", headers=names))
