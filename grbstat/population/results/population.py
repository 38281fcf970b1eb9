"""The result of an analysis, which saves and loads as plain data."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any

import pandas as pd

from grbstat import storage
from grbstat.errors import InputError
from grbstat.population.results.findings import Findings
from grbstat.storage import StrPath

KIND = "population"
_MEASURED = "measured_"  # starts the file names of the measured-only result
_CURVE = "luminosity phi lower upper fit"
#: Each table's columns. A first column that ends in a colon is the index.
_TABLES = {
    "bursts": "grb z is_predicted flux flux_limit beta luminosity luminosity_limit is_above_limit "
    "corrected_luminosity",
    "tau": "k tau",
    "luminosity_function": _CURVE,
    "raw_luminosity_function": _CURVE,
    "observed_luminosity_function": _CURVE,
    "fits": "curve: break_gain log10_break log10_break_lower log10_break_upper faint_slope "
    "faint_slope_lower faint_slope_upper bright_slope bright_slope_lower bright_slope_upper",
    "redshift_distribution": "z number lower upper observed",
    "rate": "z rate lower upper",
    "binned_rate": "z z_min z_max n rate lower upper",
    "excess": "history: excess lower upper scale",
    "histories": "history z rate",
    "scan": "flux_limit factor n k k_lower k_upper excess excess_lower excess_upper",
    "ks": "quantity: statistic p_value",
}
_FIGURES = ("evolution", "scan", "luminosity_function", "rate", "redshift_distribution")
#: Everything that `write` replaces or removes.
FILES = (
    "report.html",
    *(f"{prefix}{name}.csv" for name in _TABLES for prefix in ("", _MEASURED)),
    *(f"{name}.{kind}" for name in _FIGURES for kind in ("png", "pdf")),
)
_TEXT = ("grb", "curve", "history", "quantity")


class Population(Findings):
    """The result of `efron_petrosian`. `Findings` lists its attributes."""

    def save(self, folder: StrPath, *, overwrite: bool = False) -> Path:
        """Write the tables, the figures, report.html and summary.json, and return the folder."""
        with storage.claim(folder, KIND, FILES, overwrite=overwrite) as held:
            write(self, held)
        return held


def write(result: Population, folder: Path) -> None:
    """Write everything into a folder that the caller holds; summary.json goes last."""
    from grbstat.population.results.report import write_report  # matplotlib is slow to import

    (folder / storage.SUMMARY).unlink(missing_ok=True)
    for prefix, each in (("", result), (_MEASURED, result.measured)):
        for name, columns in _TABLES.items():
            path, table = folder / f"{prefix}{name}.csv", getattr(each, name, None)
            if table is None:
                path.unlink(missing_ok=True)
            else:
                storage.write_csv(path, table, index=":" in columns)
    write_report(result, folder)
    storage.write_summary(folder, KIND, _numbers(result))


def _numbers(result: Population) -> dict[str, Any]:
    names = "n k k_interval k_error k_roots luminosity_min rate_unit settings notes warnings"
    return {
        **{name: getattr(result, name) for name in names.split()},
        "summary": result._headlines().to_dict("index"),
        "has_ks": result.ks is not None,
        "measured": result.measured and _numbers(result.measured),
    }


def load(folder: StrPath) -> Population:
    """Open a result that `Population.save` or ``grbstat population`` wrote."""
    folder = storage.as_path(folder)
    summary = storage.read_summary(folder, KIND)
    try:
        result = _restored(summary, folder, "")
        repr(result)  # reaches the rows and settings that every use needs
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise InputError(f"The result in {folder} is damaged: {error!r}") from None
    return result


def _restored(saved: dict[str, Any], folder: Path, prefix: str) -> Population:
    def number(value: Any, blank: float = math.nan) -> float:
        return blank if value is None else float(value)

    names = [name for name in _TABLES if name != "ks" or saved["has_ks"]]
    tables = {name: _read_table(folder / f"{prefix}{name}.csv", _TABLES[name]) for name in names}
    # JSON has no infinity, so a null bound beside a k is an open one.
    (lower, upper), far = saved["k_interval"], math.nan if saved["k"] is None else math.inf
    return Population(
        n=int(saved["n"]),
        k=number(saved["k"]),
        k_interval=(number(lower, -far), number(upper, far)),
        k_error=number(saved["k_error"]),
        k_roots=tuple(map(float, saved["k_roots"])),
        luminosity_min=number(saved["luminosity_min"]),
        settings=dict(saved["settings"]),
        notes=tuple(map(str, saved["notes"])),
        warnings=tuple(map(str, saved["warnings"])),
        measured=_restored(saved["measured"], folder, _MEASURED) if saved["measured"] else None,
        **tables,
    )


def _read_table(path: Path, layout: str) -> pd.DataFrame:
    columns = layout.replace(":", "").split()
    table = storage.read_csv(path, text=_TEXT)
    if list(table) != columns:
        raise InputError(f"{path} is damaged: its columns should be {', '.join(columns)}.")
    for name in columns:
        if name in _TEXT:
            table[name] = table[name].fillna("").astype(str)
        elif table[name].dtype.kind not in "bif":
            table[name] = table[name].astype(float)
    return table.set_index(columns[0]) if ":" in layout else table
