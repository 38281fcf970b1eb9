"""``grbstat afterglow``: fit a burst, and compare fits. `fitted` and `studies` have the rest."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from grbstat.cli import fitted, options, studies
from grbstat.errors import InputError


@click.group(
    commands=[fitted.predict, fitted.derive, studies.simulate, studies.batch, studies.coverage]
)
def afterglow() -> None:
    """Fit afterglows with a jet model and a Gaussian process.

    \b
    Example:
      grbstat afterglow fit photometry.csv --z 1.619 --out fit
    """


_burst_options = options.together(
    click.argument("inputs", nargs=-1, metavar="[INPUT]..."),
    click.option(
        "--out", type=options.FOLDER, required=True, help="Folder for the result and report.html."
    ),
    click.option(
        "--config",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        help="TOML file of settings. The other options go on top of it.",
    ),
    click.option("--name", help="The burst's name in figures and tables."),
    click.option("--likelihood", type=options.choice("gp", "chi2"), help="[default: gp]"),
    click.option(
        "--kernel",
        help="The GP's covariance: common (the default with five optical bands), regimes (the "
        "default with fewer), paper (Aksulu et al. 2020) or frequency.",
    ),
    options.burst,
    options.model,
    options.method,
    options.priors,
    click.option(
        "--host-law", type=options.choice("mw", "lmc", "smc"), help="Host dust's extinction curve."
    ),
    click.option(
        "--host-av", type=options.PriorType(), help="Host A_V: a number, a prior or 'fit'."
    ),
    click.option(
        "--host-flux",
        multiple=True,
        metavar="BAND=VALUE",
        callback=options.by_name,
        help="Host flux in a band, in mJy: a number, a prior or 'fit'.",
    ),
    click.option(
        "--astrometry",
        metavar="FILE",
        callback=lambda context, option, file: False if file == "none" else file,
        help="VLBI positions and sizes to fit as well; 'none' leaves out a data set's own.",
    ),
    options.read_all,
    click.option(
        "--read-file",
        multiple=True,
        nargs=2,
        metavar="INPUT KEY=VALUE",
        help="The same, for one of the inputs.",
    ),
    click.option(
        "--offset",
        "offsets",
        multiple=True,
        metavar="INPUT",
        help="Fit an error in this file's calibration, as offset_<its name>; may be repeated.",
    ),
    click.option("--limits/--no-limits", default=None, help="Dropping limits biases a fit."),
    click.option(
        "--lyman-cut/--no-lyman-cut", default=None, help="Drop bands blueward of Lyman α."
    ),
    click.option(
        "--screen-outliers/--no-screen-outliers", default=None, help="Discount lone outliers."
    ),
    click.option("--binning/--no-binning", default=None, help="Bin dense light curves."),
    options.sampler,
    options.live_points,
    click.option("--seed", type=int, help="[default: for a fit, drawn at random and recorded]"),
    click.option("--overwrite", is_flag=True, help="Replace what the folder holds."),
    options.quiet,
)


def _configured(
    inputs: tuple[str, ...],
    config: Path | None,
    read_all: tuple[str, ...],
    read_file: tuple[tuple[str, str], ...],
    offsets: tuple[str, ...],
    **settings: Any,
) -> Any:
    """Return the TOML file's settings, with the options on top."""
    from grbstat.afterglow.data.options import parse_options
    from grbstat.afterglow.studies.config import Config, read_config

    if stray := [name for name, _ in read_file if Path(name) not in map(Path, inputs)]:
        raise click.UsageError(f"--read-file names {stray[0]}, which is not one of the inputs.")
    sources = [
        {
            "file": source,
            **parse_options([w for name, w in read_file if Path(name) == Path(source)]),
        }
        for source in inputs
    ]
    tables = {
        "host": {
            "law": settings.pop("host_law"),
            "A_V": settings.pop("host_av"),
            "flux": settings.pop("host_flux"),
        },
        "sampler": {"name": settings.pop("sampler"), "live_points": settings.pop("live_points")},
        "read": parse_options(list(read_all)),
    }
    base = read_config(config) if config else Config()
    chosen = base.updated(data=sources or None, **tables, **settings)
    for file in offsets:
        chosen = chosen.with_offset(file)
    return chosen


@contextmanager
def _remedies_as_options() -> Iterator[None]:
    from grbstat.afterglow.data.options import as_word

    try:
        yield
    except InputError as error:
        if word := as_word(str(error)):
            raise InputError(f"{error} On the command line, write --read {word}") from None
        raise


@afterglow.command()
@_burst_options
@click.option(
    "--without",
    multiple=True,
    metavar="PART",
    help="Never add this part, such as kilonova, flare or host_light; may be repeated.",
)
@click.option("--most-fits", default=40, show_default=True, help="Stop after this many models.")
@options.workers
def explore(
    out: Path,
    overwrite: bool,
    quiet: bool,
    without: tuple[str, ...],
    most_fits: int,
    workers: str | None,
    **settings: Any,
) -> None:
    """Let the data choose the model, and average the posterior over the models.

    It searches the medium, the structure, a reverse shock, injection, a supernova or kilonova,
    flares and the host. Whatever an option or the TOML file settles is not searched. A run that
    was stopped continues when the command is repeated.

    \b
    Examples:
      grbstat afterglow explore radio.csv mags.txt xrt.qdp --z 0.15 --out models \\
          --read galactic_av=0.09 --read xrt_ratio=1.2
      grbstat afterglow explore --config burst.toml --medium wind --out models
    """
    running = {"out": out, "overwrite": overwrite, "progress": not quiet, "workers": workers}
    with _remedies_as_options():
        found = _configured(**settings).explore(without=without, most_fits=most_fits, **running)
    click.echo("\n".join([str(found), *found.best.data.notes, f"Report: {out / 'report.html'}"]))


@afterglow.command()
@_burst_options
def fit(out: Path, overwrite: bool, quiet: bool, **settings: Any) -> None:
    """Fit a model to photometry files or a named data set.

    A run that was stopped continues when the command is repeated.

    \b
    Examples:
      grbstat afterglow fit grb990510 --out fit
      grbstat afterglow fit radio.csv mags.txt xrt.qdp --z 0.97 --out fit \\
          --read galactic_av=0.19 --read xrt_ratio=1.3 --host-av fit
      grbstat afterglow fit data.csv --z 0.15 --reverse-shock --add supernova --out fit
      grbstat afterglow fit --config burst.toml --out fit
    """
    with _remedies_as_options():
        result = _configured(**settings).fit(out=out, overwrite=overwrite, progress=not quiet)
    click.echo("\n".join([str(result), *result.data.notes, f"Report: {out / 'report.html'}"]))


@afterglow.command()
@click.argument("fits", nargs=-1, required=True, type=options.FOLDER, metavar="FIT...")
@click.option(
    "--out", type=options.FOLDER, required=True, help="Folder for the figures and tables."
)
@click.option("--label", "series", multiple=True, help="A label for each fit, in their order.")
@click.option("--xi-n", type=float, help="Rescale energies to this ξ_N; most papers use 1.")
@click.option("--overwrite", is_flag=True, help="Replace what the folder holds.")
def compare(
    fits: tuple[Path, ...], out: Path, series: tuple[str, ...], xi_n: float | None, overwrite: bool
) -> None:
    """Draw saved fits side by side, and write a LaTeX table of them.

    \b
    Example:
      grbstat afterglow compare fit_gp fit_chi2 --out comparison
    """
    from grbstat.afterglow.results import comparison

    comparison.compare(*fits, series=series or None, xi_N=xi_n).save(out, overwrite=overwrite)
    click.echo(f"LaTeX table: {out / 'table.tex'}\nReport: {out / 'report.html'}")
