"""``grbstat afterglow predict`` and ``derive``, which ask questions of a saved fit."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from grbstat.cli import options

if TYPE_CHECKING:
    from grbstat.afterglow import Fit

_folder = click.argument("folder", type=options.FOLDER, metavar="FIT")
_level = click.option(
    "--level", type=float, default=0.95, show_default=True, help="Of the intervals."
)


def _loaded(folder: Path) -> Fit:
    from grbstat.afterglow import load

    fit = load(folder)
    if fit.is_adequate is False:
        click.echo(f"Warning: {fit.verdict.headline()}", err=True)
    return fit


def _echo(title: str, table: Any, **style: Any) -> None:
    click.echo(f"{title}\n{table.to_string(float_format='{:.4g}'.format, **style)}")


@click.command()
@_folder
@click.option(
    "--t",
    "times",
    multiple=True,
    required=True,
    help="Time since the burst, such as '30 d'; may be repeated. A bare number is in s.",
)
@click.option(
    "--nu",
    "frequencies",
    multiple=True,
    required=True,
    help="Frequency, filter or energy band, such as '6 GHz', R or '0.3-10 keV'; may be repeated.",
)
@click.option("--unit", default="mJy", show_default=True, help="Or uJy, AB or erg/cm2/s.")
@click.option(
    "--gp/--no-gp", default=None, help="--no-gp gives the model without the Gaussian process."
)
@click.option("--component", help="One part of the model, such as jet or host.")
@_level
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), help="Also write a CSV file."
)
@click.option("--overwrite", is_flag=True, help="Replace the file.")
def predict(
    folder: Path,
    times: tuple[str, ...],
    frequencies: tuple[str, ...],
    out: Path | None,
    overwrite: bool,
    **settings: Any,
) -> None:
    """Predict the flux from a saved fit, at every time in every band.

    Like the data as fitted, it is free of Galactic dust and X-ray absorption.

    \b
    Examples:
      grbstat afterglow predict fit --t "30 d" --nu "6 GHz"
      grbstat afterglow predict fit --t "10 d" --t "20 d" --nu r --nu J --unit AB --out plan.csv
    """
    from grbstat import storage
    from grbstat.errors import InputError

    if out:
        storage.refuse_existing(out, overwrite=overwrite)
    fit = _loaded(folder)
    if not fit.has_code:
        raise InputError(
            f"{folder} is a fit of your own function or kernel, and holds no code. Predict in "
            "Python, with afterglow.load(folder, function=...) or kernel=."
        )
    table = fit.predict([[t] for t in times], list(frequencies), **settings)
    table = table.assign(band=frequencies * len(times), unit=settings["unit"])
    if out:
        storage.write_csv(out, table)
    shown = table.assign(t=table["t"] / 86400).rename(columns={"t": "t [d]"})
    title = f"Medians and {100 * settings['level']:g}% intervals [{settings['unit']}]:"
    _echo(title, shown[["t [d]", "band", "median", "lower", "upper"]], index=False)


@click.command()
@_folder
@click.option(
    "--t", "times", multiple=True, help="An epoch for the spectral breaks, such as '1 d'."
)
@click.option("--e-gamma-iso", help="The prompt energy in erg, for the radiative efficiency.")
@click.option(
    "--xi-n",
    type=float,
    default=1.0,
    show_default=True,
    help="The fraction of electrons accelerated.",
)
@_level
def derive(
    folder: Path, times: tuple[str, ...], e_gamma_iso: str | None, xi_n: float, level: float
) -> None:
    """Print a fitted jet's parameters at ξ_N = 1, its spectral breaks and its efficiency.

    \b
    Example:
      grbstat afterglow derive fit --t "1 d" --e-gamma-iso 1.8e53
    """
    from grbstat.afterglow.results.energetics import overdrawn

    fit = _loaded(folder)
    table = fit.summary(level, xi_N=xi_n)
    table = table.loc[[name for name, each in fit.parameters.items() if not each.is_nuisance]]
    table["unit"] = [fit.parameters[name].unit for name in table.index]
    if e_gamma_iso is not None:
        table.loc["efficiency"] = fit.efficiency(e_gamma_iso, level, xi_N=xi_n)
    breaks = fit.breaks(list(times), level).reset_index() if times else None
    title = f"Medians and {100 * level:g}% intervals, for xi_N = {xi_n:g}:"
    _echo(title, table.rename_axis(None), na_rep="")
    for sentence in overdrawn(fit.samples_at(xi_n)):
        click.echo(sentence)
    if breaks is not None:
        shown = breaks.assign(t=breaks["t"] / 86400).rename(columns={"t": "t [d]"})
        _echo("\nBreak frequencies [Hz] and peak flux [mJy]:", shown, index=False)
