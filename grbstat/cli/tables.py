"""``grbstat tables``: rebuild the jet model's tables."""

from __future__ import annotations

from pathlib import Path

import click


@click.command()
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="Folder for the tables.  [default: replace the package's own]",
)
@click.option("--workers", help="Processes, or a Dask scheduler's address.  [default: one a core]")
def tables(out: Path | None, workers: str | None) -> None:
    """Rebuild the jet model's tables from its solver.

    The package comes with them, so this is needed only after a change to the physics.

    \b
    Example:
      grbstat tables --out tables
    """
    from grbstat.afterglow.models.jet.build import FOLDER, build_tables
    from grbstat.storage import as_path

    for path in build_tables(as_path(out or FOLDER), workers=workers, progress=True):
        click.echo(f"{path}  {path.stat().st_size / 1e6:.1f} MB")
