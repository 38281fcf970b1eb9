"""Published samples by name, and what each file leaves to its paper to say."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from grbstat.population.sample.quantities import BAT_BAND, Band


def _tidy_ebat6(cells: pd.DataFrame) -> pd.DataFrame:
    """Restore the indices' lost signs, and part the two frames of E_p.

    The column is in the burst's frame, but negative and as observed where there is no redshift.
    Its one lower limit is taken as a value, as is the luminosity that follows from it.
    """
    cells = cells.replace("^>", "", regex=True)
    peak = cells["Ep(keV)"]
    is_observed = peak.str.startswith("-")
    signed = {
        name: cells[name].str.replace(r"^(?=\d)", "-", regex=True) for name in ("alpha", "beta")
    }
    return cells.drop(columns="Ep(keV)").assign(
        **signed,
        e_peak=peak.str.lstrip("-").where(is_observed, ""),
        e_peak_rest=peak.where(~is_observed, ""),
    )


@dataclass(frozen=True)
class DataSet:
    """A file, the options of `read` that it needs, and `constants` for columns that it lacks."""

    file: str
    columns: dict[str, str] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    constants: dict[str, float] = field(default_factory=dict)
    band: Band | None = None
    tidy: Callable[[pd.DataFrame], pd.DataFrame] = pd.DataFrame.copy


DATA_SETS = {
    # The luminosities and the limit are both bolometric.
    "yu2015": DataSet("population/Y15table1.xlsx", constants={"beta": 1.0}),
    "ebat6": DataSet(
        "population/eBAT6_cat.txt",
        columns={"photon_flux": "peak_ph_flux"},
        constants={"flux_limit": 2.6},
        band=BAT_BAND,
        tidy=_tidy_ebat6,
    ),
    "shoals": DataSet(
        "population/SHOALS_cat.txt",
        columns={"fluence": "S_BAT"},
        units={"fluence": "1e-7 erg/cm2"},
        constants={"flux_limit": 1e-6},
        band=BAT_BAND,
    ),
}


def data_set(source: Any) -> DataSet | None:
    """Return the data set that `source` names, or whose file it is."""
    if not isinstance(source, str | PathLike):
        return None
    by_file = {Path(known.file).name: known for known in DATA_SETS.values()}
    return DATA_SETS.get(str(source).lower()) or by_file.get(Path(source).name)
