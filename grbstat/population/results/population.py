"""The result of an analysis, which saves and loads as plain data."""

from __future__ import annotations

from pathlib import Path

from grbstat import storage
from grbstat.population.results import saving
from grbstat.population.results.findings import Findings
from grbstat.storage import StrPath


class Population(Findings):
    """The result of `efron_petrosian`. `Findings` lists its attributes."""

    def save(self, folder: StrPath, *, overwrite: bool = False) -> Path:
        """Write the tables, the figures, report.html and summary.json, and return the folder."""
        with storage.claim(folder, saving.KIND, saving.FILES, overwrite=overwrite) as held:
            saving.write(self, held)
        return held


def load(folder: StrPath) -> Population:
    """Return the `Population` that `Population.save` or ``grbstat population`` wrote."""
    return saving.read(storage.as_path(folder), Population)
