"""``grbstat afterglow simulate``, ``batch`` and ``coverage``."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from grbstat.cli import options

if TYPE_CHECKING:
    from grbstat.afterglow import Photometry
    from grbstat.afterglow.models import Component

_STUDY = (
    "seed",
    "workers",
    "overwrite",
    "priors",
    "truth",
    "systematics",
    "likelihoods",
    "kernels",
)
_like = click.option(
    "--like",
    multiple=True,
    metavar="INPUT",
    help="A file or data set whose times, bands and errors to copy; may be repeated. "
    "[default: ten epochs in radio, optical and X-rays, at z = 1]",
)
_systematics = click.option(
    "--systematic",
    "systematics",
    multiple=True,
    type=options.choice("scintillation", "flare", "offset"),
    help="Add an effect that the model lacks; may be repeated.",
)
_seed = click.option("--seed", type=int, default=0, show_default=True)
_out = click.option(
    "--out", type=options.FOLDER, required=True, help="Folder for the fits and report.html."
)
_refit = click.option(
    "--overwrite", is_flag=True, help="Repeat the fits whose data or settings have changed."
)


def _schedule(like: tuple[str, ...], read_all: tuple[str, ...]) -> Photometry | None:
    from grbstat.afterglow.data import read
    from grbstat.afterglow.data.options import parse_options

    if read_all and not like:
        raise click.UsageError("--read applies to the files of --like, and there are none.")
    return read(*like, **parse_options(list(read_all))) if like else None


def _model_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """Take the model's options out of `settings`, and return those that were given."""
    chosen = {key: settings.pop(key) for key in list(settings) if key not in _STUDY}
    return {key: value for key, value in chosen.items() if value is not None}


def _model(like: Photometry | None, settings: dict[str, Any]) -> Component:
    from grbstat.afterglow.studies.assembly import make_model
    from grbstat.afterglow.studies.config import Config
    from grbstat.afterglow.studies.simulation import DEFAULT_Z

    chosen = Config(_model_settings(settings)).settings
    return make_model(chosen, DEFAULT_Z if like is None else like.z)


def _finish(result: Any, out: Path) -> None:
    click.echo(f"{result}\nReport: {out / 'report.html'}")
    if count := len(result.failures):
        raise click.ClickException(
            f"{count} of the fits failed. The others are kept: repeat the command to try again."
        )


@click.command()
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), required=True, help="The CSV file."
)
@_like
@options.read_all
@options.burst
@options.model
@options.method
@click.option(
    "--set",
    "parameters",
    multiple=True,
    metavar="NAME=VALUE",
    callback=options.by_name,
    help="A true value (p=2.2), or a prior to draw it from (p=uniform:2,3).",
)
@click.option("--random", is_flag=True, help="Draw the rest from Table 1 of Aksulu et al. 2020.")
@_systematics
@_seed
@click.option("--overwrite", is_flag=True, help="Replace the file.")
def simulate(
    out: Path,
    like: tuple[str, ...],
    read_all: tuple[str, ...],
    parameters: dict[str, Any],
    random: bool,
    systematics: tuple[str, ...],
    seed: int,
    overwrite: bool,
    **settings: Any,
) -> None:
    """Write the photometry of a simulated burst, by default that of Aksulu et al. (2020).

    The file's first line records the true parameters.

    \b
    Examples:
      grbstat afterglow simulate --out burst.csv --set p=2.2 --systematic flare
      grbstat afterglow simulate --out burst.csv --like grb990510 --random --method direct
    """
    from grbstat.afterglow.studies import simulation
    from grbstat.storage import refuse_existing

    refuse_existing(out, overwrite=overwrite)
    plan = _schedule(like, read_all)
    data = simulation.simulate(
        _model(plan, settings),
        parameters,
        like=plan,
        systematics=systematics,
        random=random,
        seed=seed,
    )
    data.save(out, overwrite=overwrite)
    click.echo(f"{data}\nSaved as {out}")


@click.command()
@click.argument("configs", nargs=-1, required=True, type=Path, metavar="TOML...")
@_out
@options.model
@options.priors
@options.workers
@_seed
@_refit
@options.quiet
def batch(configs: tuple[Path, ...], out: Path, quiet: bool, **settings: Any) -> None:
    """Fit many bursts, each from its own TOML file. A folder stands for the files in it.

    The model's options go on top of every file. A batch that was stopped continues when the
    command is repeated. If a burst fails, the others go on, and the status is 1.

    \b
    Examples:
      grbstat afterglow batch bursts --out sample
      grbstat afterglow batch bursts/*.toml --out sample --workers tcp://head:8786
    """
    from grbstat import afterglow

    changes = _model_settings(settings) | {"priors": settings.pop("priors")}
    _finish(afterglow.batch(configs, out, changes=changes, progress=not quiet, **settings), out)


@click.command()
@_out
@click.option("--bursts", type=int, help="How many to draw from the priors. [default: 100]")
@_like
@options.read_all
@options.burst
@options.model
@click.option(
    "--truth",
    type=options.choice("table", "direct"),
    help="The method that makes the bursts; the fits use the table. [default: table]",
)
@_systematics
@click.option(
    "--given",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Test your own bursts: a table with a column 'file' and one for each true parameter.",
)
@options.priors
@click.option(
    "--likelihood",
    "likelihoods",
    multiple=True,
    default=("chi2", "gp"),
    type=options.choice("gp", "chi2"),
    help="[default: both]",
)
@click.option("--kernel", "kernels", multiple=True, help="A kernel to test; may be repeated.")
@options.sampler
@options.live_points
@options.workers
@_seed
@_refit
@options.quiet
def coverage(
    out: Path,
    bursts: int | None,
    like: tuple[str, ...],
    read_all: tuple[str, ...],
    given: Path | None,
    sampler: str | None,
    live_points: int | None,
    quiet: bool,
    **settings: Any,
) -> None:
    """Fit many simulated bursts, and count how often the intervals hold the truth.

    The bursts are drawn from the priors that are fitted, by default Table 1 of Aksulu et al.
    (2020). A study that was stopped continues when the command is repeated, and more bursts add
    to it.

    \b
    Examples:
      grbstat afterglow coverage --out white_noise
      grbstat afterglow coverage --out mine --like photometry.csv --z 0.97 \\
          --truth direct --systematic scintillation --systematic flare
    """
    from dataclasses import replace

    from grbstat import afterglow
    from grbstat.afterglow.inference.samplers.settings import as_sampler

    if given and (bursts is not None or settings["z"] is None):
        raise click.UsageError("--given needs the bursts' redshift in --z, and takes no --bursts.")
    plan = _schedule(like, read_all)
    model = _model(plan, settings)
    chosen = as_sampler(sampler)
    result = afterglow.coverage(
        given or (100 if bursts is None else bursts),
        model,
        like=plan,
        sampler=chosen if live_points is None else replace(chosen, live_points=live_points),
        out=out,
        progress=not quiet,
        **settings,
    )
    _finish(result, out)
