"""What to try, from a misfit's regime, sign and time in the burst's frame."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from grbstat.afterglow.inference.problem import Problem
from grbstat.afterglow.models.galaxy import HOST_DUST
from grbstat.afterglow.models.jet import Jet
from grbstat.afterglow.results.verdict.findings import DAY, Finding

_OF_A_JET = {"compton", "coasting", "reverse_shock", "injection", "medium", "structure"}
_MOST = 4
_NEAR_A_PREFIX = 0.6  # dex from a factor of 1,000, or of more


def advised(finding: Finding, problem: Problem, z: float, group: pd.DataFrame) -> Finding:
    """Return a finding with its suggestions. `group` is the cells of its regime, band or file."""
    time = np.log10([finding.t_start, finding.t_stop])
    inside = group["time"].between(time[0] - 1e-6, time[1] + 1e-6)
    detected = group[~group["is_faint"] | finding.are_limits]
    shape = {
        "opens": time[0] < detected["first"].min() + 0.25,
        "closes": time[1] > detected["last"].max() - 0.25,
        "is_whole": inside.mean() >= 0.75,
    }
    ideas = _brighter if finding.dex > 0 else _fainter
    keys = [*_of_the_data(finding, shape["is_whole"]), *ideas(finding, z, **shape)]
    if "host_light" in keys and _ends_flat(detected):
        keys.insert(0, "host_light")
    could_hide_one = finding.dex > 0 and finding.regime != "radio" and np.ptp(time) >= 0.7
    if could_hide_one and finding.t_peak and _is_spike(detected, finding.t_peak):
        keys.insert(0, "flare")
    if "unit" in keys:
        keys = ["unit"]
    else:
        keys += ["medium", "structure"]
    spent = _in_model(problem, finding)
    return replace(
        finding, suggestions=tuple(k for k in dict.fromkeys(keys) if k not in spent)[:_MOST]
    )


def _ends_flat(cells: pd.DataFrame) -> bool:
    """Say whether the data have stopped fading, over their last factor of four in time."""
    bands = cells[cells["time"] > cells["time"].max() - 0.6].groupby("band")[["time", "level"]]
    change = (bands.last() - bands.first()).sum()
    return bool(abs(change["level"]) < 0.3 * change["time"])


def _is_spike(cells: pd.DataFrame, t: float) -> bool:
    """Say whether the residuals at this time stand twice as high as just before and just after."""
    delay, residual = cells["time"] - math.log10(t), cells["residual"]
    top = residual[delay.abs() < 0.1].max()
    sides = (residual[(sign * delay).between(0.1, 0.4)].min() for sign in (-1, 1))
    return all(top - side > 0.3 for side in sides)


def _of_the_data(finding: Finding, is_whole: bool) -> Iterator[str]:
    if is_whole and abs(finding.dex) > 3 - _NEAR_A_PREFIX:
        yield "unit"
    elif is_whole and (finding.band or finding.source):
        yield "calibration"


def _brighter(
    finding: Finding, z: float, opens: bool, closes: bool, is_whole: bool
) -> Iterator[str]:
    start, stop = finding.t_start / DAY / (1 + z), finding.t_stop / DAY / (1 + z)
    decades = math.log10(stop / start)
    peak = finding.t_peak / DAY / (1 + z) if finding.t_peak else math.sqrt(start * stop)
    levels_off = closes and finding.kind == "misfit" and peak > stop / 3
    if finding.regime == "radio":
        rules = {"reverse_shock": start < 10, "host_light": levels_off and stop > 30}
    elif finding.regime == "optical":
        is_bump = not is_whole or decades < 1.5
        rules = {
            "reverse_shock": opens and not is_whole and start < 0.03,
            "supernova": is_bump and peak > 3 and start < 60 and z < 1.5,
            "kilonova": is_bump and 0.3 < peak < 15 and start < 10 and z < 0.6,
            "host_light": levels_off and stop > 1,
            "flare": not opens and decades < 0.7 and start < 1,
        }
    else:
        rules = {
            "steep_decay": opens and not is_whole and start < 0.01,
            "flare": not is_whole and decades < 1,
        }
    rules |= {
        "coasting": opens and not is_whole and start < 0.01,
        "injection": not is_whole and start < 10,
        "calibration": is_whole,
    }
    return (key for key, holds in rules.items() if holds)


def _fainter(
    finding: Finding, z: float, opens: bool, closes: bool, is_whole: bool
) -> Iterator[str]:
    start, is_radio = finding.t_start / DAY / (1 + z), finding.regime == "radio"
    rules = {
        "coasting": opens and not is_whole and not is_radio and start < 0.03,
        "compton": finding.regime == "xray" and (is_whole or closes),
        "host_dust": finding.regime == "optical" and is_whole,
        "injection": not is_whole and start < 3,
        "calibration": is_whole,
    }
    return (key for key, holds in rules.items() if holds)


def _in_model(problem: Problem, finding: Finding) -> set[str]:
    """Return the suggestions that the model has taken already, or cannot take."""
    parts = problem.whole.parts
    jets = [part for part in parts if isinstance(part, Jet)]
    spent = {key for jet in jets for key, value in jet.settings().items() if value is True}
    spent |= {part.label.replace(" ", "_") for part in parts} - {"flare", "host_dust"}
    spent |= {"kilonova"} if "supernova" in spent else set()
    spent |= set() if jets else _OF_A_JET
    spent |= {"host_dust"} if HOST_DUST.name in problem.names else set()
    table, points = problem.data.table, problem.points
    regime = {b for b, r in zip(points.bands, points.regimes, strict=True) if r == finding.regime}
    seen = set(table.loc[table["t"].between(finding.t_start, finding.t_stop), "band"]) & regime
    if ({finding.band} if finding.band else seen) <= set(problem.settings()["host_bands"]):
        spent.add("host_light")
    return spent
