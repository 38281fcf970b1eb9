"""A result's folder: its tables as CSV, and its numbers and their checksums in summary.json."""

from __future__ import annotations

import hashlib
import math
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from grbstat import storage
from grbstat.errors import InputError
from grbstat.population.results.findings import Findings
from grbstat.population.results.threshold import ThresholdFit
from grbstat.population.results.version_1 import cut_short

KIND = "population"
Result = TypeVar("Result", bound=Findings)

#: The results that stand beside the main one. Each name starts those of its files.
_BESIDE = ("measured", "stated")
_THRESHOLD = "threshold_"
_CURVE = "luminosity phi lower upper fit"
#: The columns that each table must have. A first one that ends in a colon is the index.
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
_THRESHOLD_TABLES = {
    "efficiency": "flux efficiency observed expected",
    "profile": "k fall",
    "luminosity_function": "luminosity phi",
    **{name: _TABLES[name] for name in ("rate", "binned_rate", "excess")},
}
_LAYOUTS = {"": _TABLES, **{f"{name}_": _TABLES for name in _BESIDE}, _THRESHOLD: _THRESHOLD_TABLES}
_FIGURES = "evolution threshold scan luminosity_function rate redshift_distribution"
#: Everything that `write` replaces or removes.
FILES = (
    "report.html",
    *(f"{prefix}{name}.csv" for prefix, tables in _LAYOUTS.items() for name in tables),
    *(f"{name}.{kind}" for name in _FIGURES.split() for kind in ("png", "pdf")),
)
_TEXT = ("grb", "curve", "history", "quantity")


def write(result: Findings, folder: Path) -> None:
    """Write everything into a folder that the caller holds; summary.json goes last."""
    from grbstat.population.results.report import write_report  # matplotlib is slow to import

    for name in (storage.SUMMARY, *FILES):
        (folder / name).unlink(missing_ok=True)
    parts = (result, *(getattr(result, name) for name in _BESIDE), result.threshold_fit)
    checksums = {}
    for (prefix, layouts), part in zip(_LAYOUTS.items(), parts, strict=True):
        for name, columns in layouts.items():
            if (table := getattr(part, name, None)) is not None:
                path = folder / f"{prefix}{name}.csv"
                storage.write_csv(path, table, index=":" in columns)
                checksums[path.name] = _checksum(path)
    write_report(result, folder)
    storage.write_summary(folder, KIND, _numbers(result) | {"checksums": checksums})


def _checksum(path: Path) -> str:
    """Return a file's SHA-256, whichever line endings it was copied with."""
    return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()


def _numbers(result: Findings) -> dict[str, Any]:
    names = "n k k_interval k_error k_roots luminosity_min rate_unit settings notes warnings"
    fit = result.threshold_fit
    return {
        **{name: getattr(result, name) for name in (*names.split(), "flux_limit")},
        "summary": result.headlines().to_dict("index"),
        "has_ks": result.ks is not None,
        **{name: (part := getattr(result, name)) and _numbers(part) for name in _BESIDE},
        "threshold_fit": fit and {k: v for k, v in vars(fit).items() if k not in _THRESHOLD_TABLES},
    }


def read(folder: Path, kind: type[Result]) -> Result:
    """Open a folder as a result of this `kind`, or refuse it as damaged."""
    summary = storage.read_summary(folder, KIND)
    try:
        checksums = None if summary["format_version"] == 1 else dict(summary["checksums"])
        result = _Reader(folder, checksums).result(kind, summary, "")
        repr(result)  # reaches the rows and settings that every use needs
    except InputError:
        raise
    except (KeyError, IndexError, TypeError, ValueError, OverflowError, AttributeError) as error:
        raise InputError(f"The result in {folder} is damaged: {error!r}") from None
    return result


class _Reader:
    """Reads a folder's tables. Version 1 has no `checksums`."""

    def __init__(self, folder: Path, checksums: dict[str, str] | None) -> None:
        self.folder, self.checksums = folder, checksums

    def result(self, kind: type[Result], saved: dict[str, Any], prefix: str) -> Result:
        names = [name for name in _TABLES if name != "ks" or saved["has_ks"]]
        parts: dict[str, Any] = {name: self.table(prefix + name, _TABLES[name]) for name in names}
        for name in _BESIDE:
            beside = saved[name] if self.checksums or name == "measured" else None
            parts[name] = self.result(kind, beside, f"{name}_") if beside else None
        if self.checksums and saved["threshold_fit"]:
            parts["threshold_fit"] = self.threshold_fit(saved["threshold_fit"])
        result = kind(
            n=int(saved["n"]),
            k=_number(saved["k"]),
            k_interval=_interval(saved),
            k_error=_number(saved["k_error"]),
            k_roots=tuple(map(float, saved["k_roots"])),
            luminosity_min=_number(saved["luminosity_min"]),
            settings=dict(saved["settings"]),
            notes=tuple(map(str, saved["notes"])),
            warnings=tuple(map(str, saved["warnings"])),
            **parts,
        )
        if self.checksums is None and (short := cut_short(result)):
            raise InputError(f"{self.folder / (prefix + short)}.csv is damaged: rows are missing.")
        return result

    def threshold_fit(self, saved: dict[str, Any]) -> ThresholdFit:
        parts: dict[str, Any] = {
            field.name: _number(saved[field.name])
            for field in fields(ThresholdFit)
            if field.type == "float"
        }
        for name, layout in _THRESHOLD_TABLES.items():
            parts[name] = self.table(_THRESHOLD + name, layout)
        return ThresholdFit(
            n=int(saved["n"]),
            k_interval=_interval(saved),
            is_rejected=bool(saved["is_rejected"]),
            **parts,
        )

    def table(self, stem: str, layout: str) -> pd.DataFrame:
        path, columns = self.folder / f"{stem}.csv", layout.replace(":", "").split()
        table = storage.read_csv(path, text=_TEXT)
        if self.checksums is None:
            is_whole = path.read_bytes().endswith(b"\n")
        else:
            is_whole = _checksum(path) == self.checksums.get(path.name)
        if not is_whole:
            raise InputError(f"{path} is damaged: it was cut short or changed after it was saved.")
        if not set(columns) <= set(table):
            raise InputError(f"{path} is damaged: its columns should be {', '.join(columns)}.")
        for name in table:
            if name in _TEXT:
                table[name] = table[name].fillna("").astype(str)
            elif table[name].dtype.kind not in "bif":
                table[name] = table[name].astype(float)
        return table.set_index(columns[0]) if ":" in layout else table


def _number(value: Any, blank: float = math.nan) -> float:
    return blank if value is None else float(value)


def _interval(saved: dict[str, Any]) -> tuple[float, float]:
    """JSON has no infinity, so a null bound beside a k is an open one."""
    (lower, upper), far = saved["k_interval"], math.nan if saved["k"] is None else math.inf
    return _number(lower, -far), _number(upper, far)
