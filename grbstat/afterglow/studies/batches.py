"""Fit many bursts, each from its own TOML file."""

from __future__ import annotations

import tempfile
import threading
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from grbstat import storage
from grbstat.afterglow.inference.problem import Problem
from grbstat.afterglow.results.comparison import Comparison, compare
from grbstat.afterglow.results.fit import Fit, load
from grbstat.afterglow.results.fitting import fit
from grbstat.afterglow.studies import items, version_1
from grbstat.afterglow.studies.config import Config, read_config
from grbstat.errors import InputError
from grbstat.parallel import Failure, Workers, checked_workers
from grbstat.report import Report, html_table
from grbstat.seeds import require_seed
from grbstat.storage import StrPath

KIND = "afterglow batch"
_FILES = ("fits", "table.csv", "report.html")

# A Dask worker runs several items in threads, and matplotlib's mathtext parser is shared.
_DRAWING = threading.Lock()


@dataclass(frozen=True, eq=False, repr=False)
class Batch:
    """The fits of a batch, from `batch`, whose example shows it in use.

    Attributes
    ----------
    fits
        Each finished fit, under the name of its TOML file.
    failures
        Why each of the others failed.
    """

    fits: dict[str, Fit]
    failures: dict[str, str]

    def table(self) -> pd.DataFrame:
        """Return a row for each fit and parameter: its median, 95% interval and verdict."""
        if not self.fits:
            return pd.DataFrame(
                columns=["fit", "parameter", "median", "lower", "upper", "adequate"]
            )
        summaries = {
            key: each.summary().assign(adequate=each.is_adequate) for key, each in self.fits.items()
        }
        return pd.concat(summaries, names=["fit"]).reset_index()

    def overview(self) -> pd.DataFrame:
        """Return a row for each fit: its size, likelihood, evidence, warnings and verdict."""
        rows = [
            (key, f.name, len(f.data), f.settings["likelihood"], f.log_evidence, len(f.warnings))
            for key, f in self.fits.items()
        ]
        columns = ["fit", "burst", "points", "likelihood", "log_evidence", "warnings"]
        adequate = [each.is_adequate for each in self.fits.values()]
        return pd.DataFrame(rows, columns=columns).assign(adequate=adequate)

    def compare(self) -> Comparison:
        """Return a `Comparison` of the fits, for figures and a LaTeX table."""
        return compare(*self.fits.values())

    def __repr__(self) -> str:
        return f"<Batch: {len(self.fits)} fits finished, {len(self.failures)} failed>"

    def __str__(self) -> str:
        if not self.fits:
            return "No fit finished."
        return self.overview().to_string(index=False, float_format="{:.2f}".format)

    def _repr_html_(self) -> str:
        return html_table(self.overview(), index=False)


def batch(
    configs: StrPath | Iterable[StrPath],
    out: StrPath,
    *,
    changes: Mapping[str, Any] | None = None,
    seed: int = 0,
    workers: Workers = None,
    overwrite: bool = False,
    progress: bool = True,
) -> Batch:
    """Fit each TOML file's burst, on this machine or a cluster.

    Each fit is saved in ``out/fits/<name of its file>`` as it ends, and the same call continues a
    batch that was stopped. A burst that fails gives a warning, and the others go on.

    Parameters
    ----------
    configs
        TOML files, or folders of them. They and their data are read here, not by the workers.
    out
        The folder for the fits, table.csv and report.html.
    changes
        Settings to put on top of every file's, such as ``{"medium": "wind"}``.
    seed
        A fit's seed follows from this and the name of its file, unless the file sets one.
    workers
        A number of local processes (by default one a core), a Dask scheduler's address, or a Dask
        client. The results do not depend on it.
    overwrite
        Fit again the bursts in `out` whose data or settings have changed, instead of raising.
    progress
        Show progress on standard error.

    Returns
    -------
    Batch
        The ``fits`` by name, any ``failures``, and tables of them all.

    Examples
    --------
    >>> from pathlib import Path
    >>> from grbstat import afterglow
    >>> afterglow.simulate(seed=1).select(bands="1 keV", t_min="3 d").save("bursts/a.csv")
    >>> _ = Path("bursts/a.toml").write_text('''
    ... data = "a.csv"
    ... jet = false
    ... components = [{ kind = "broken_power_law", breaks = 0 }]
    ... priors = { beta = 1.2 }
    ... ''')
    >>> done = afterglow.batch("bursts", "sample", workers=1, progress=False)
    >>> done
    <Batch: 1 fits finished, 0 failed>
    >>> done.overview()[["fit", "adequate"]]
      fit  adequate
    0   a      True
    """
    require_seed(seed)
    workers = checked_workers(workers)
    paths, changes = _named(configs), Config().updated(**changes or {}).settings
    with items.claim_study(out, KIND, _FILES, overwrite=overwrite) as folder:
        prepared, failures = {}, {}
        for key, path in paths.items():
            try:
                prepared[key] = _prepare(key, read_config(path).updated(**changes), overwrite)
            except Exception as error:
                failures[key] = str(Failure(error))
        fits, failed = items.run_items(
            _fit_burst,
            prepared,
            load,
            folder / "fits",
            seed=seed,
            workers=workers,
            overwrite=overwrite,
            progress=progress,
        )
        result = Batch(fits, failures | failed)
        _write(result, folder, seed)
    items.warn_of(result.failures)
    return result


def _named(configs: StrPath | Iterable[StrPath]) -> dict[str, Path]:
    """Name each file by its stem, after its folder's name where stems repeat."""
    found: dict[Path, Path] = {}
    listed = [configs] if isinstance(configs, str | PathLike) else configs
    for given in map(storage.as_path, listed):
        if not given.exists():
            raise InputError(f"There is no file or folder {given}.")
        inside = sorted(given.glob("[!.]*.[tT][oO][mM][lL]")) if given.is_dir() else [given]
        if not inside:
            raise InputError(f"{given} holds no .toml file.")
        found |= {path.resolve(): path.absolute() for path in inside}
    if not found:
        raise InputError("A batch needs at least one TOML file.")
    stems = Counter(path.stem.casefold() for path in found.values())
    named: dict[str, Path] = {}
    for path in found.values():
        key = path.stem if stems[path.stem.casefold()] == 1 else f"{path.parent.name}-{path.stem}"
        if named.setdefault(key, path) != path:
            raise InputError(f"{named[key]} and {path} would both be saved as {key}. Rename one.")
    return named


def _prepare(key: str, config: Config, overwrite: bool) -> items.Item:
    """Read a burst and check its settings, so that a mistake costs no worker's time."""
    arguments = {"name": key} | config.arguments()
    options = dict(arguments)
    sampler, name, seed = options.pop("sampler"), options.pop("name"), options.pop("seed", None)
    fingerprint = items.fingerprint(Problem(**options), sampler, name, seed)
    return items.Item(arguments, fingerprint, partial(version_1.is_same_fit, arguments, overwrite))


def _fit_burst(arguments: dict[str, Any], seed: int) -> items.Files:
    """Fit a burst and draw its report where the worker is, and return the files."""
    result = fit(**{"seed": seed} | arguments, progress=False)
    with tempfile.TemporaryDirectory(prefix="grbstat") as folder, _DRAWING:
        result.save(folder)
        return {path.name: path.read_bytes() for path in Path(folder).glob("[!.]*")}


def _write(result: Batch, folder: Path, seed: int) -> None:
    table = result.table()
    report = Report("Batch of afterglow fits")
    for line in items.failure_lines(result.failures):
        report.warning(line)
    report.text(
        f"{len(result.fits)} fits finished. Each has its samples, figures and own report under "
        "fits, and grbstat afterglow compare draws any of them side by side."
    )
    report.table(result.overview(), index=False)
    for key, rows in table.groupby("fit", sort=False):
        report.heading(str(key))
        each = result.fits[str(key)]
        headline, *findings = each.verdict_lines()
        report.verdict(headline, findings, is_good=bool(each.is_adequate))
        for warning in each.warnings:
            report.warning(warning)
        report.table(rows.drop(columns=["fit", "adequate"]), index=False)
    report.write(folder / "report.html")
    storage.write_csv(folder / "table.csv", table)
    content = {"seed": seed, "fits": result.overview().to_dict("records")}
    storage.write_summary(folder, KIND, content | {"failures": result.failures})
