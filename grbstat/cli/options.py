"""The options that several ``grbstat afterglow`` commands take."""

from __future__ import annotations

import re
from functools import reduce
from pathlib import Path
from typing import Any

import click

FOLDER = click.Path(file_okay=False, path_type=Path)


class PriorType(click.ParamType):
    """A number, a word, or a prior such as ``uniform:2,3``, in the form that TOML gives it."""

    name = "value"

    def convert(self, value: str, param: Any, ctx: Any) -> Any:
        kind, colon, numbers = value.strip().partition(":")
        try:
            if colon:
                return {kind: [float(number) for number in numbers.split(",")]}
            return int(kind) if kind.isdecimal() else float(kind)
        except ValueError:
            if not colon:
                return {"true": True, "false": False}.get(kind.lower(), kind)
            self.fail(f"{value!r} is neither a number nor a prior like uniform:2,3.", param, ctx)


def by_name(ctx: click.Context, param: click.Parameter, words: tuple[str, ...]) -> dict[str, Any]:
    """Turn the NAME=VALUE words of a repeated option into a dict."""
    if bad := [word for word in words if "=" not in word]:
        raise click.BadParameter(f"expected {param.metavar}, but got {bad[0]!r}.")
    pairs = (word.split("=", 1) for word in words)
    return {name.strip(): PriorType().convert(value, param, ctx) for name, value in pairs}


def choice(*names: str) -> click.Choice[str]:
    """Return a choice in which letter case does not matter."""
    return click.Choice(names, case_sensitive=False)


def _components(
    ctx: click.Context, param: click.Parameter, words: tuple[str, ...]
) -> list[dict[str, Any]] | None:
    """Turn words like ``flare:t=300,600`` or ``host_dust:A_V=uniform:0,2`` into TOML's tables."""
    tables = []
    for word in words:
        kind, _, rest = word.partition(":")
        given = by_name(ctx, param, tuple(filter(None, re.split(r",(?=\s*\w+\s*=)", rest))))
        for key, value in given.items():
            if isinstance(value, str) and "," in value:
                given[key] = [PriorType().convert(each, param, ctx) for each in value.split(",")]
        tables.append({"kind": kind.strip(), **given})
    return tables or None


def together(*options: Any) -> Any:
    """Return one decorator for several options, which keep their order."""
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


def _switch(name: str, text: str) -> Any:
    return click.option(f"--{name}/--no-{name}", default=None, help=text)


#: What differs from burst to burst.
burst = together(
    click.option(
        "--z",
        type=PriorType(),
        help="Redshift, or a prior such as uniform:0.1,8. A named data set has its own.",
    ),
    click.option("--distance", help="Luminosity distance, such as '40.7 Mpc'. [default: from z]"),
    click.option(
        "--duration",
        type=PriorType(),
        help="The burst's observed duration in s, for the reverse shock. [default: fitted]",
    ),
)
model = together(
    click.option("--medium", type=choice("ism", "wind"), help="[default: ism]"),
    click.option(
        "--structure", type=choice("tophat", "gaussian", "powerlaw"), help="[default: tophat]"
    ),
    click.option(
        "--physics",
        type=choice("full", "boxfit"),
        help="'boxfit' is BOXFIT's: no coasting and no Compton scattering. [default: full]",
    ),
    _switch("coasting", "Fit the initial Lorentz factor, whatever --physics says."),
    _switch("compton", "Compton cooling and emission, whatever --physics says."),
    _switch("reverse-shock", "Add the light of the shocked ejecta."),
    _switch("injection", "Add an episode of energy injection."),
    click.option(
        "--add",
        "components",
        multiple=True,
        metavar="KIND[:KEY=VALUE,...]",
        callback=_components,
        help="Add a component of afterglow.models, such as supernova; may be repeated.",
    ),
    _switch("jet", "--no-jet leaves only the components that are added."),
)
method = click.option("--method", type=choice("table", "direct"), help="[default: table]")
priors = click.option(
    "--prior",
    "priors",
    multiple=True,
    metavar="NAME=VALUE",
    callback=by_name,
    help="Fix a parameter (xi_N=1), set its prior (p=uniform:2,3; n_0=log_uniform:0.01,10), or "
    "tie it to another (gp_length_xray=gp_length_optical).",
)
read_all = click.option(
    "--read",
    "read_all",
    multiple=True,
    metavar="KEY=VALUE",
    help="Reading option or cut for all files, such as galactic_av=0.2, xrt_ratio=1.3, "
    "units.t=d, t_min=1d or exclude_bands=U,B.",
)
sampler = click.option(
    "--sampler",
    type=choice("multinest", "dynesty", "paper"),
    help="'paper' is MultiNest as in Aksulu et al. 2020. [default: multinest, if installed]",
)
live_points = click.option(
    "--live-points", type=int, help="More are slower, and less likely to lose a mode."
)
quiet = click.option("--quiet", is_flag=True, help="Show no progress.")
workers = click.option(
    "--workers", help="Processes, or a Dask scheduler's address. [default: one a core]"
)
