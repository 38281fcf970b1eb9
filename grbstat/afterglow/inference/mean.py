"""A model's flux as it is observed: averaged over each row's band and exposure."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from grbstat.afterglow.compiled.fastmath import LOG2_10, compiled, exp2, log2
from grbstat.afterglow.compiled.program import Integers, Program, Step
from grbstat.afterglow.inference.parameters import Parameters
from grbstat.afterglow.models.component import Component
from grbstat.afterglow.models.nodes import over_bands, over_exposures
from grbstat.arrays import Floats

if TYPE_CHECKING:
    import pandas as pd

#: What a component may ask of the row behind a node.
_LABELS = ("band", "source", "filter", "ebl_corrected")


@dataclass(frozen=True)
class Mean:
    """A model at the rows of a table. A row is a weighted sum over nodes, which end at `ends`."""

    model: Component
    t: Floats
    nu: Floats
    weight: Floats
    ends: Integers
    columns: dict[str, Any]

    @classmethod
    def of(cls, model: Component, table: pd.DataFrame) -> Mean:
        """Prepare rows like the photometry's. Only ``t`` and ``nu`` need be there."""
        t, start, stop, nu, low, high = (
            table.get(name, table[name.partition("_")[0]]).to_numpy(dtype=float)
            for name in ("t", "t_start", "t_stop", "nu", "nu_low", "nu_high")
        )
        times = over_exposures(t, start, stop)
        bands = over_bands(nu[times.row], low[times.row], high[times.row])
        row = times.row[bands.row]
        return cls(
            model=model,
            t=times.x[bands.row],
            nu=bands.x,
            weight=times.weight[bands.row] * bands.weight,
            ends=np.cumsum(np.bincount(row, minlength=len(table))),
            columns={name: table[name].to_numpy()[row] for name in _LABELS if name in table},
        )

    def steps(self, parameters: Parameters, values: Floats) -> tuple[list[Step], Floats]:
        """Return the steps from the problem's `values`, and the log10 flux that they fill."""
        program, out = self.model.program(self.t, self.nu, self.columns)
        copy, _ = parameters.gather(values, self.model.parameters, program.given)
        if len(self.t) == len(self.ends):
            return [copy, *program.steps], out
        rows = np.empty(len(self.ends))
        return [copy, *program.steps, Step(_average, out, self.weight, self.ends, rows)], rows

    def program(self, parameters: Parameters) -> tuple[Program, Floats]:
        """Return the program from the free parameters, and the log10 flux that it fills."""
        first, values = parameters.program()
        steps, out = self.steps(parameters, values)
        return Program(first.given, first.steps + steps), out

    def evaluate(self, parameters: Parameters, x: Floats) -> Floats:
        """Return log10 of the flux, with a row for each row of free parameters."""
        program, out = self.program(parameters)
        terms, log10_flux = program.map(x, out)
        if (terms < 0).any():
            raise ValueError(f"These parameters are impossible: {x[terms.argmin()]!r}")
        return log10_flux


@compiled
def _average(nodes: Floats, weight: Floats, ends: Integers, rows: Floats) -> None:
    for i in range(len(nodes)):
        nodes[i] = weight[i] * exp2(LOG2_10 * nodes[i])
    start = 0
    for i in range(len(rows)):
        flux = 0.0
        while start < ends[i]:
            flux += nodes[start]
            start += 1
        rows[i] = flux
    for i in range(len(rows)):
        rows[i] = log2(rows[i]) / LOG2_10
