"""What a report says of a broken power law: its closure relations and its plateau."""

from __future__ import annotations

from typing import Any

from grbstat.afterglow.results.closure import VAGUE, closure
from grbstat.afterglow.results.plateau import FLUXES, best_regime, find_plateau, plateau
from grbstat.afterglow.results.posterior import Posterior
from grbstat.report import Report

_SIDES = {"all": "", "low": ", below the spectral break", "high": ", above the spectral break"}


def describe_power_law(report: Report, fit: Posterior) -> None:
    """Add the sections on a fit's broken power law."""
    report.heading("Closure relations")
    table = closure(fit)
    if (table["beta_err"] > VAGUE).any():
        report.text(
            "These data do not measure the spectral index, so they rule out few relations. If a "
            "spectrum gives it, make that the prior of beta."
        )
    for _, rows in table.groupby(["segment", "frequencies"], sort=False):
        first, held = rows.iloc[0], rows[rows["holds"]].sort_values("chi2")
        report.text(
            "Segment {segment}, from {t_start:.3g} to {t_stop:.3g} s{side}: α = {alpha:.2f} ± "
            "{alpha_err:.2f} and β = {beta:.2f} ± {beta_err:.2f}. ".format(
                **first, side=_SIDES[first["frequencies"]]
            )
            + ("These hold:" if len(held) else "No relation of a forward shock holds.")
        )
        if len(held):
            head = ["Phase", "Medium", "Spectrum", "p (95%)", "χ²"]
            report.rows(head, map(_cells, held.itertuples()))
    if find_plateau(fit) and (regime := best_regime(fit)) in FLUXES:
        report.heading("Plateau")
        report.text(
            f"Its end, as a row of a redshift catalogue. Fa is {FLUXES[regime]} in erg/cm²/s, Ta "
            "is in s, alpha is the decay that follows, and the errors are 1σ."
        )
        report.table(plateau(fit, regime, None), index=False)


def _cells(row: Any) -> list[str]:
    growth = f", E ∝ t^{row.injection_index:.2f}" if row.injection_index >= 0 else ""
    p = f"{row.p:.2f} ({row.p_lower:.2f} to {row.p_upper:.2f})" if row.p > 0 else "any"
    medium = {"ism": "uniform"}.get(row.medium, row.medium)
    return [row.phase + growth, medium, row.spectrum, p, f"{row.chi2:.1f}"]
