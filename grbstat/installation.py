"""What this installation can do, and what would let it do the rest."""

from __future__ import annotations

from importlib.util import find_spec
from typing import NamedTuple


class Check(NamedTuple):
    """One part of grbstat, and what it lacks with the remedy. `problem` is None if it works."""

    part: str
    problem: str | None
    optional: bool = False


def check_installation() -> list[Check]:
    """Check the libraries and programs that pip cannot be relied on to install."""
    from grbstat.afterglow.inference.samplers.multinest import multinest_missing
    from grbstat.redshift.bridge import missing

    return [
        Check("Afterglow fits with dynesty, and populations", None),
        Check("Afterglow fits with MultiNest", multinest_missing()),
        Check("Redshifts with R", "\n".join(missing()) or None),
        Check("Clusters with Dask", _pip("distributed"), optional=True),
    ]


def _pip(package: str) -> str | None:
    return None if find_spec(package) else f"Install it with: pip install {package}"
