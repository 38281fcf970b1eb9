"""Bursts whose true parameters are known: simulated here, or given from outside."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from grbstat.afterglow.data import Photometry, read
from grbstat.afterglow.models.parameter import Parameter
from grbstat.afterglow.studies.simulation import Simulator
from grbstat.errors import InputError
from grbstat.seeds import item_seed
from grbstat.storage import as_path
from grbstat.tables import read_cells
from grbstat.tables.headers import parse_header
from grbstat.units import factor

MOST_BURSTS = 10_000


class Burst(NamedTuple):
    """Photometry, the true parameters, and the model to fit if it is not the study's."""

    data: Photometry
    truth: dict[str, float]
    model: Any = None


def simulated_bursts(simulator: Simulator, count: int, seed: int) -> dict[str, Burst]:
    """Draw bursts. Each follows from its own number, so a larger study starts with the same."""
    _require_count(count)
    names = (f"{number:04d}" for number in range(1, count + 1))
    return {name: Burst(*simulator.draw(item_seed(seed, f"burst {name}"))) for name in names}


def given_bursts(bursts: Any, model: Any) -> dict[str, Burst]:
    """Check ``(data, truth)`` or ``(data, truth, model)`` tuples, or read a table of them."""
    if isinstance(bursts, str | PathLike):
        bursts = _from_table(as_path(bursts), model.parameters | model.derived if model else {})
    elif isinstance(bursts, Sequence):
        bursts = {f"{number:04d}": burst for number, burst in enumerate(bursts, 1)}
    elif not isinstance(bursts, Mapping):
        raise InputError(f"bursts is a number, a table's file, a list or a dict, not {bursts!r}.")
    _require_count(len(bursts))
    return {str(name): _checked(str(name), burst) for name, burst in bursts.items()}


def _require_count(count: Any) -> None:
    if (
        isinstance(count, bool)
        or not isinstance(count, Integral)
        or not 0 < int(count) <= MOST_BURSTS
    ):
        raise InputError(f"A study takes 1 to {MOST_BURSTS:,} bursts, not {count!r}.")


def _checked(name: str, burst: Any) -> Burst:
    if not (isinstance(burst, tuple | list) and len(burst) in (2, 3) and hasattr(burst[1], "keys")):
        raise InputError(
            f"Burst {name} should be (photometry, dict of true parameters), and may have its own "
            "model as a third entry."
        )
    data, truth, model = Burst(*burst)
    truth = dict(truth)
    for parameter, value in truth.items():
        if not (isinstance(value, Real) and math.isfinite(value)):
            raise InputError(f"Burst {name}: the true {parameter} must be a number, not {value!r}.")
    truth = {parameter: float(value) for parameter, value in truth.items()}
    if theta_0 := truth.get("theta_0"):  # a fit may use either form of the viewing angle
        if "theta_obs" in truth:
            truth.setdefault("theta_obs_ratio", truth["theta_obs"] / theta_0)
        elif "theta_obs_ratio" in truth:
            truth["theta_obs"] = truth["theta_obs_ratio"] * theta_0
    return Burst(data if isinstance(data, Photometry) else read(data), truth, model)


def _from_table(
    path: Path, described: Mapping[str, Parameter]
) -> dict[str, tuple[Path, dict[str, float]]]:
    """Read a column of photometry files, relative to the table, and one for each parameter."""
    cells = read_cells(path, is_header=lambda names: "file" in map(str.lower, names))
    file = next((name for name in cells.frame if name.lower() == "file"), None)
    if file is None:
        raise InputError(f"{path} needs a column named file, and one for each true parameter.")
    known = {parse_header(name).key: name for name in described}
    truths: dict[str, Any] = {}
    for column in cells.frame:
        _, key, unit = parse_header(column)
        if name := known.get(key):
            if name in truths:
                raise InputError(f"{path} has two columns for {name}.")
            truths[name] = cells.numbers(column) * _factor(unit, described[name], path)
            cells.refuse(np.isnan(truths[name]), column, "expected a number")
    bursts = {}
    for row, name in enumerate(cells.text(file)):
        if not name or name in bursts:
            raise cells.error(row, file, "expected a file that no other row names")
        bursts[name] = path.parent / name, {key: column[row] for key, column in truths.items()}
    return bursts


def _factor(unit: str, parameter: Parameter, path: Path) -> float:
    """Return a column's unit in the parameter's. A user's model takes its numbers as they are."""
    if not unit or not parameter.symbol or unit == parameter.unit:
        return 1.0
    if (found := factor(unit, parameter.unit)) is None:
        raise InputError(f"{path}: {parameter.name} cannot be in {unit!r}.")
    return found
