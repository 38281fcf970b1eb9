"""The ``grbstat redshift`` commands."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import click

from grbstat.cli.estimate import estimate


def _options(*decorators: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def apply(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def _names(_context: click.Context, _option: Any, given: tuple[str, ...]) -> list[str] | None:
    return [name.strip() for names in given for name in names.split(",")] or None


_catalog = _options(
    click.argument("catalog"),
    click.option(
        "--join",
        multiple=True,
        metavar="CATALOG",
        help="Fill the gaps from this, such as swift. May be repeated.",
    ),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark, if in doubt."),
    click.option("--sheet", help="The worksheet, if several hold tables."),
    click.option("--overwrite", is_flag=True, help="Replace what --out already holds."),
)
_settings = _options(
    click.option(
        "--protocol",
        type=click.Choice(["nested", "paper"]),
        default="nested",
        help="nested (the default), or the steps of Dainotti et al. (2024).",
    ),
    click.option(
        "--features", multiple=True, callback=_names, metavar="A,B", help="Use only these columns."
    ),
    click.option(
        "--include",
        multiple=True,
        callback=_names,
        metavar="A,B",
        help="Use these as well: log10_NH, or columns of your own.",
    ),
    click.option(
        "--imputations",
        type=int,
        help="How often gaps are filled (10, or 20 with --protocol paper).",
    ),
    click.option("--seed", type=int, default=1, show_default=True, help="Seed of the randomness."),
)


def _read(options: dict[str, Any]) -> Any:
    from grbstat.redshift.catalog import read

    how = {name: options.pop(name) for name in ("join", "decimal", "sheet")}
    return read(options.pop("catalog"), **how)


@click.group(commands=[estimate])
def redshift() -> None:
    """Estimate redshifts, from features with R and from an afterglow's colours.

    A CATALOG is a table, or a data set: optical, xray, generalization or swift.

    \b
    Examples:
      grbstat redshift estimate --set T90=45 --photometry mags.csv
      grbstat redshift train xray --out model.json
      grbstat redshift predict model.json generalization --out redshifts.csv
    """


@redshift.command()
@_catalog
@click.option("--out", metavar="CSV", help="Write the cleaned table here.")
def read(out: str | None, overwrite: bool, **options: Any) -> None:
    """Show how a catalogue is read, and list the cells that are rejected.

    \b
    Example:
      grbstat redshift read bursts.xlsx --out clean.csv
    """
    from grbstat.storage import refuse_existing, write_csv

    if out:
        refuse_existing(out, overwrite=overwrite)
    table = _read(options)
    click.echo(f"{len(table)} bursts. Values in each column:")
    for name, count in table.count().items():
        click.echo(f"  {name}: {count}")
    for note in table.attrs["notes"]:
        click.echo(note)
    for cell in table.attrs["rejected"]:
        click.echo("{grb}, {column}: {cell!r} is {reason}.".format(**cell))
    if out:
        write_csv(out, table, index=True)


@redshift.command()
@_catalog
@click.option("--out", required=True, metavar="MODEL", help="The JSON file to write.")
@_settings
def train(out: str, overwrite: bool, **options: Any) -> None:
    """Train a model on the long bursts that have a redshift.

    \b
    Example:
      grbstat redshift train optical --join swift --out model.json
    """
    from grbstat.redshift import model
    from grbstat.storage import refuse_existing

    refuse_existing(out, overwrite=overwrite)
    trained = model.train(_read(options), **options)
    trained.save(out, overwrite=overwrite)
    click.echo(f"{trained}\nSaved in {out}")


@redshift.command()
@click.argument("model")
@_catalog
@click.option("--out", required=True, metavar="CSV", help="The table to write.")
def predict(model: str, out: str, overwrite: bool, **options: Any) -> None:
    """Predict redshifts, with intervals and draws.

    \b
    Example:
      grbstat redshift predict model.json bursts.csv --out redshifts.csv
    """
    from grbstat.redshift.bridge import call
    from grbstat.redshift.model import load
    from grbstat.storage import refuse_existing, write_csv

    refuse_existing(out, overwrite=overwrite)
    table = load(model).predict(_read(options))
    write_csv(out, table, index=True)
    for note in table.attrs["notes"]:
        click.echo(note)
    flags = table[["z_pred", "outside_training", "no_better_than_mean"]].astype(float)
    counts = call("describe_predictions", table=flags.reset_index(drop=True))
    click.echo(" ".join([*counts, f"Saved in {out}"]))


@redshift.command()
@_catalog
@click.option("--out", required=True, metavar="DIR", help="The folder for the results.")
@_settings
@click.option("--folds", type=int, default=10, show_default=True, help="Number of folds.")
@click.option(
    "--repeats", type=int, help="With --protocol paper, how often to cross-validate (100)."
)
@click.option("--workers", help="A number of processes, or a Dask scheduler's address.")
def validate(out: str, overwrite: bool, **options: Any) -> None:
    """Measure the accuracy to expect, by cross-validation.

    \b
    Example:
      grbstat redshift validate optical --out validation
    """
    from grbstat.redshift import validation
    from grbstat.redshift.report import FILES, KIND, write_validation
    from grbstat.storage import claim

    table = _read(options)
    with claim(out, KIND, FILES, overwrite=overwrite) as folder:
        result = validation.validate(table, **options)
        write_validation(result, folder)
    click.echo(f"{result}\nReport: {folder / 'report.html'}")
