"""``grbstat population``: a luminosity function and a rate from a flux-limited catalogue."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click


def _pairs(_context: click.Context, _option: Any, words: tuple[str, ...]) -> dict[str, str]:
    for word in words:
        if "=" not in word:
            raise click.BadParameter(f"expected NAME=VALUE, not {word!r}.")
    return {name.strip(): value.strip() for name, value in (w.split("=", 1) for w in words)}


def _source(catalog: str) -> Any:
    """Swift's table gives redshifts as free text, which the redshift reader understands."""
    if catalog != "swift":
        return catalog
    from grbstat import redshift

    return redshift.read(catalog)


@click.command()
@click.argument("catalogs", metavar="CATALOG...", nargs=-1, required=True)
@click.option(
    "--flux-limit",
    type=float,
    help="In erg/cm2/s, ph/cm2/s or erg/cm2.  [default: the table's, or else estimated]",
)
@click.option(
    "--threshold",
    type=click.Choice(["supported", "stated"]),
    default="supported",
    help="Raise a flux limit that the data reject (the default), or keep it.",
)
@click.option("--out", required=True, metavar="DIR", help="The folder for the results.")
@click.option("--overwrite", is_flag=True, help="Replace what --out already holds.")
@click.option(
    "--column",
    "columns",
    multiple=True,
    callback=_pairs,
    metavar="NAME=HEADER",
    help="The column that holds z, flux, luminosity, photon_flux, fluence, e_iso, flux_limit (or "
    "log10_flux and so on), z_max, beta, photon_index, alpha, band_beta, e_peak, e_peak_rest, "
    "band, t90, weight, z_pred or grb.",
)
@click.option(
    "--quantity",
    type=click.Choice(["luminosity", "flux", "photon_flux", "fluence", "e_iso"]),
    help="The one to use.  [default: the first of these in the table]",
)
@click.option(
    "--unit",
    "units",
    multiple=True,
    callback=_pairs,
    metavar="NAME=UNIT",
    help='Such as luminosity="1e52 erg/s".  [default: the header\'s, or cgs]',
)
@click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark, if in doubt.")
@click.option("--sheet", help="The worksheet, if several hold tables.")
@click.option("--beta", type=float, help="One spectral index for all; 1 is no K-correction.")
@click.option("--photon-index", type=float, help="The same, as beta + 1.")
@click.option("--band", type=float, nargs=2, help="Of the fluxes and their limit, in keV.")
@click.option("--rest-band", type=float, nargs=2, help="Of the luminosities, in keV.")
@click.option("--t90-min", type=float, help="Keep longer bursts.  [default: 2 s, for prompt data]")
@click.option("--t90-max", type=float, help="Keep bursts up to this long.")
@click.option("--weights", type=float, help="1 leaves out the bursts without a redshift.")
@click.option("--cosmology", metavar="NAME", help="One of astropy's, such as Planck18.")
@click.option("--h0", type=float, help="H0 of a flat cosmology.  [default: 70]")
@click.option("--om0", type=float, help="Its matter density.  [default: 0.3]")
@click.option(
    "--redshifts",
    type=click.Choice(["mixed", "measured", "predicted", "combined"]),
    default="mixed",
    help="Use predictions where z is unknown (the default), never, always, or half the time.",
)
@click.option(
    "--predictions",
    type=click.Choice(["calibrated", "raw"]),
    default="calibrated",
    help="Calibrate them on the measured bursts (the default), or take the draws as they are.",
)
@click.option("--max-relative-error", type=float, help="Cut predictions with dz/z this or more.")
@click.option(
    "--evolution",
    type=click.Choice(["power", "flattening"]),
    default="power",
    help="(1+z)^k (the default), or a form that levels off beyond --z-flat.",
)
@click.option("--z-flat", type=float, default=2.5, show_default=True, help="Where it levels off.")
@click.option("--k", type=float, help="Fix k instead of seeking it.")
@click.option("--k-range", type=float, nargs=2, default=(-6, 12), help="[default: -6 12]")
@click.option("--luminosity-min", type=float, help="Count bursts above this L/g(z), in erg/s.")
@click.option("--sky-fraction", type=float, help="With --duration, makes the rate absolute.")
@click.option("--duration", metavar="TIME", help='Of the survey, such as "15 yr".')
@click.option("--completeness", type=float, help="The sample's share of bursts above the limit.")
@click.option(
    "--compare", multiple=True, metavar="TABLE", help="A published rate, with columns z and rate."
)
@click.option("--bootstraps", type=int, default=1000, show_default=True, help="Replicates.")
@click.option("--seed", type=int, default=1, show_default=True, help="Seed of the bootstrap.")
@click.option("--workers", help="A number of processes, or a Dask scheduler's address.")
def population(catalogs: tuple[str, ...], out: str, overwrite: bool, **options: Any) -> None:
    """Derive a luminosity function and a rate, by Efron-Petrosian.

    A CATALOG is a table of redshifts with fluxes or luminosities, the output of
    `grbstat redshift predict`, or a data set: yu2015, ebat6, shoals or swift.
    Several are joined.

    \b
    Example:
      grbstat population bursts.csv --flux-limit 2e-8 --out rates
    """
    from grbstat.population import efron_petrosian, read
    from grbstat.population.analysis import ignored_columns
    from grbstat.population.results.saving import FILES, KIND, write
    from grbstat.population.sample import cosmology
    from grbstat.storage import claim

    flat = {name: value for name in ("h0", "om0") if (value := options.pop(name)) is not None}
    if flat and options["cosmology"]:
        raise click.UsageError("Give --cosmology, or --h0 and --om0, but not both.")
    if flat:
        options["cosmology"] = cosmology.flat(**flat)
    tables = {Path(path).stem: path for path in options["compare"]}
    is_distinct = len(tables) == len(options["compare"])
    options["compare"] = tables if is_distinct else {path: path for path in options["compare"]}
    how = {name: options.pop(name) for name in ("columns", "units", "quantity", "decimal", "sheet")}
    how["columns"] = ignored_columns(options) | how["columns"]
    catalog = read(*map(_source, catalogs), band=options["band"], **how)
    with claim(out, KIND, FILES, overwrite=overwrite) as folder:
        result = efron_petrosian(catalog, **options)
        write(result, folder)
    click.echo("\n".join([*result.notes, "", str(result), f"Report: {folder / 'report.html'}"]))
