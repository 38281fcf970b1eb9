"""The mean of the process: a model's flux as observed, through the host's dust and in a band."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from grbstat.afterglow.compiled.fastmath import LOG2_10, compiled, exp2, log2
from grbstat.arrays import Floats

if TYPE_CHECKING:
    import pandas as pd


HOST_DUST = "host_A_V"
HOST_FLUX = "host_flux_"


@dataclass(frozen=True)
class Mean:
    """A model's log10 flux at the rows of a table. `bind` returns the function that gives it.

    A band flux is a Gauss-Legendre sum over ln ν, so a row may have several nodes.
    """

    model: Any
    t: Floats
    nu: Floats
    nodes: Floats  # two rows: each node's weight, and its A_ν / A_V in the host
    rows: NDArray[np.int64]  # two rows: where each row's nodes end, and its host flux's index or -1
    dust: int  # the index of the host's A_V, or -1

    @classmethod
    def of(cls, model: Any, table: pd.DataFrame, names: Sequence[str], law: str) -> Mean:
        """Prepare the rows of `table`, for parameter vectors in the order of `names`."""
        low, high = table["nu_low"].to_numpy(dtype=float), table["nu_high"].to_numpy(dtype=float)
        width = np.log(high / low)
        counts = np.ceil(1 + 0.55 * width).astype(int)  # three for 0.3-10 keV
        ends = np.cumsum(counts)
        nu, weight = np.repeat(table["nu"].to_numpy(dtype=float), counts), np.ones(ends[-1])
        for count in np.unique(counts[counts > 1]):
            rows = np.flatnonzero(counts == count)[:, None]
            x, w = np.polynomial.legendre.leggauss(count)
            nodes = ends[rows] - count + np.arange(count)
            nu[nodes] = low[rows] * np.exp(width[rows] * (x + 1) / 2)
            weight[nodes] = w / 2 * nu[nodes] * width[rows] / (high - low)[rows]

        index = {name: i for i, name in enumerate(names)}
        extinction = np.zeros_like(nu)
        if HOST_DUST in index:
            from grbstat.afterglow.models import dust

            extinction = dust.extinction(nu * (1 + model.z), law)
        light = [index.get(f"{HOST_FLUX}{band}", -1) for band in table["band"]]
        return cls(
            model=model,
            t=np.repeat(table["t"].to_numpy(dtype=float), counts),
            nu=nu,
            nodes=np.array([weight, extinction]),
            rows=np.array([ends, light], dtype=np.int64),
            dust=index.get(HOST_DUST, -1),
        )

    def bind(self) -> Callable[[Floats], Floats]:
        """Return the function of a parameter vector. It may reuse the array that it returns."""
        model = self.model.at(self.t, self.nu)
        nodes, rows, dust = self.nodes, self.rows, self.dust
        if dust < 0 and len(self.t) == rows.shape[1] and (rows[1] < 0).all():
            return model
        work, result = np.empty(len(self.t)), np.empty(rows.shape[1])

        def observed(values: Floats) -> Floats:
            _observe(model(values), values, dust, nodes, rows, work, result)
            return result

        return observed


@compiled
def _observe(
    model: Floats,
    values: Floats,
    dust: int,
    nodes: Floats,
    rows: NDArray[np.int64],
    work: Floats,
    result: Floats,
) -> None:
    dimming = 0.4 * values[dust] if dust >= 0 else 0.0
    for i in range(len(work)):
        work[i] = nodes[0, i] * exp2(LOG2_10 * (model[i] - dimming * nodes[1, i]))
    start = 0
    for i in range(len(result)):
        flux = values[rows[1, i]] if rows[1, i] >= 0 else 0.0
        while start < rows[0, i]:
            flux += work[start]
            start += 1
        result[i] = flux
    for i in range(len(result)):
        result[i] = log2(result[i]) / LOG2_10
