"""``grbstat redshift estimate``, which joins an afterglow's colours with the R model."""

from __future__ import annotations

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from grbstat.cli import options

if TYPE_CHECKING:
    from grbstat.afterglow.photoz.result import PhotometricRedshift
    from grbstat.redshift.estimation import Estimate

_KIND = "redshift estimate"
_FILES = ("estimate.csv", "colours.csv", "colours.png", "colours.pdf")


def _settings(ctx: click.Context, param: click.Parameter, words: tuple[str, ...]) -> dict[str, str]:
    pairs = [[part.strip() for part in word.split("=", 1)] for word in words]
    for word, pair in zip(words, pairs, strict=True):
        if len(pair) < 2 or not all(pair):
            raise click.BadParameter(f"expected NAME=VALUE, but got {word!r}.")
    if len(found := dict(pairs)) < len(pairs):
        raise click.BadParameter("a feature is given twice.")
    return found


@click.command()
@click.argument("more", nargs=-1, metavar="[FILE]...")
@click.option(
    "--set",
    "features",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_settings,
    help="A feature: T90 [s], fluence [erg/cm2], peak_flux [ph/cm2/s], photon_index, gamma, "
    "F11h [erg/cm2/s] or uvot_band. May be repeated.",
)
@click.option("--catalog", help="A table, or a data set such as swift, that has the features.")
@click.option("--burst", help="The burst's name: its row in --catalog, and its label in --out.")
@click.option("--photometry", multiple=True, metavar="FILE...", help="The afterglow's photometry.")
@options.read_all
@click.option("--trust-uvot", is_flag=True, help="UVOT's magnitudes are on the stated system.")
@click.option("--model", help="A model of your own. [default: that of Swift's table]")
@click.option("--out", type=options.FOLDER, help="Also save the table, the figure and draws for R.")
@click.option("--overwrite", is_flag=True, help="Replace what the folder holds.")
def estimate(
    more: tuple[str, ...],
    photometry: tuple[str, ...],
    read_all: tuple[str, ...],
    trust_uvot: bool,
    out: Path | None,
    overwrite: bool,
    **given: Any,
) -> None:
    """Estimate one burst's redshift from its features, its colours, or both.

    The model of the features is trained on first use, and cached. Without R, the colours are used
    alone.

    \b
    Examples:
      grbstat redshift estimate --photometry mags.csv --read galactic_av=0.08
      grbstat redshift estimate --set T90=45 --set fluence=2e-6 --photometry mags.csv uvot.txt
      grbstat redshift estimate --catalog swift --burst 200522A
    """
    from grbstat import afterglow, storage
    from grbstat.redshift import estimation

    if more and not photometry:
        raise click.UsageError(f"{more[0]} needs --photometry, --catalog or --set before it.")
    with storage.claim(out, _KIND, _FILES, overwrite=overwrite) if out else nullcontext() as folder:
        photoz, notes = None, list[str]()
        if photometry:
            from grbstat.afterglow.data.options import parse_options

            data = afterglow.read(*photometry, *more, **parse_options(read_all))
            photoz = afterglow.photometric_redshift(data, trust_uvot=trust_uvot)
            notes = [*photoz.notes, *data.notes]
        result = estimation.estimate(colours=photoz.as_row() if photoz else None, **given)
        click.echo("\n".join([str(result), *notes]))
        if folder:
            _save(folder, result, photoz, given["burst"] or "burst", notes)
            click.echo(f"Saved in {folder}")


def _save(
    folder: Path, result: Estimate, photoz: PhotometricRedshift | None, name: str, notes: list[str]
) -> None:
    import pandas as pd

    from grbstat import storage
    from grbstat.redshift.estimation import COLOURS

    for file in _FILES:  # none may outlive the result that it belonged to
        (folder / file).unlink(missing_ok=True)
    storage.write_csv(folder / "estimate.csv", result.table, index=True)
    if photoz:
        from grbstat.figures import save_figure

        row = pd.DataFrame([{"grb": name, **photoz.as_row()}])
        storage.write_csv(folder / "colours.csv", row[["grb", *COLOURS]])
        save_figure(photoz.plot(), folder / "colours")
    answer = result.table.iloc[-1].to_dict()
    storage.write_summary(folder, _KIND, {"grb": name, **answer, "notes": [*result.notes, *notes]})
