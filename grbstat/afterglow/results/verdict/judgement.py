"""Whether the model itself, without the Gaussian process, describes the data."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from grbstat.afterglow.inference.gp.kernels import REGIMES
from grbstat.afterglow.inference.problem import Problem
from grbstat.afterglow.results.residuals import draws
from grbstat.afterglow.results.verdict.advice import advised
from grbstat.afterglow.results.verdict.cells import cells_of, rows_against
from grbstat.afterglow.results.verdict.culprit import Refit, refits
from grbstat.afterglow.results.verdict.findings import Finding
from grbstat.afterglow.results.verdict.image import image_misfits
from grbstat.afterglow.results.verdict.scan import misfits
from grbstat.arrays import Floats

#: A regime is off if freeing its level lowers −2 ln L by so much, and moves it by so many dex.
LEAST_GAIN, LEAST_OFFSET = 10.0, 0.6

_SHARE_OF_THE_REST = 0.6
_AS_GOOD = 4.0  # in −2 ln L
_DRAWS = 64
_MOST_NAMED = 5  # outliers


@dataclass(frozen=True)
class Verdict:
    """Whether to believe a fit's model.

    Attributes
    ----------
    details
        Each `Finding`, worst first, with outliers last.
    """

    details: tuple[Finding, ...] = ()

    @property
    def adequate(self) -> bool:
        """Whether the model follows all the data, within its known errors and scintillation."""
        return all(finding.kind == "outlier" for finding in self.details)

    @property
    def findings(self) -> tuple[str, ...]:
        """A sentence for each misfit and each outlier."""
        outliers = [str(each) for each in self.details if each.kind == "outlier"]
        if len(outliers) > _MOST_NAMED:
            more = len(outliers) - _MOST_NAMED + 1
            outliers[_MOST_NAMED - 1 :] = [f"The residuals mark {more} more lone outliers."]
        return (*(str(each) for each in self.details if each.kind != "outlier"), *outliers)

    @property
    def suggestions(self) -> tuple[str, ...]:
        """What to try: every finding's first suggestion, then every second one, and so on."""
        ranked = [pair for each in self.details for pair in enumerate(each.suggestions)]
        return tuple(dict.fromkeys(key for _, key in sorted(ranked, key=lambda pair: pair[0])))

    def headline(self) -> str:
        """Return the verdict, with its worst finding, on one line."""
        if not self.adequate:
            return f"The model does not describe the data. {self.details[0].brief()}."
        count = len(self.details)
        aside = f", apart from {count} lone outlier{'s' * (count > 1)}" if count else ""
        return f"The model describes the data{aside}."

    def __str__(self) -> str:
        return "\n".join([self.headline(), *(f"- {text}" for text in self.findings)])

    def to_dict(self) -> dict[str, Any]:
        """Return it as plain data, with its sentences."""
        details = [asdict(each) | {"suggestions": list(each.suggestions)} for each in self.details]
        return {"adequate": self.adequate, "findings": list(self.findings), "details": details}

    @classmethod
    def from_dict(cls, plain: Mapping[str, Any]) -> Verdict:
        """Return the verdict that `to_dict` gave."""
        details = (each | {"suggestions": tuple(each["suggestions"])} for each in plain["details"])
        return cls(tuple(Finding(**each) for each in details))


def judge(problem: Problem, x: ArrayLike) -> Verdict:
    """Return the verdict on a posterior, given as rows of the free parameters."""
    x = draws(x, _DRAWS)
    z = _redshift(problem, x)
    rows, found = rows_against(problem, x), []
    if culprits := _culprits(refits(problem, x, rows)):
        # What else is wrong shows only once the model is free of that regime's pull.
        culprit = culprits[0]
        rows = rows_against(problem, culprit.x[None])
        rows["model"] += culprit.offset * (rows["regime"] == culprit.regime)
        for each in culprits:
            own = cells_of(rows[rows["regime"] == each.regime])
            kind = "offset" if each is culprit else "rival"
            finding = _finding(kind, own, each.offset, dex_error=each.offset_error)
            found.append(advised(finding, problem, z, own))
    cells = cells_of(rows)
    for sigma, key, inside, dex, peak_dex, t_peak in misfits(cells):
        first = cells[inside].iloc[0]
        group = cells[(cells[key] == first[key]) & (cells["regime"] == first["regime"])]
        more = {"sigma": sigma, "peak_dex": peak_dex, "t_peak": t_peak}
        if key != "regime":
            more[key] = problem.data.table[key].iloc[first["row"]]
        found.append(advised(_finding("misfit", cells[inside], dex, **more), problem, z, group))
    return Verdict((*found, *image_misfits(problem, x), *_outliers(problem)))


def _redshift(problem: Problem, x: Floats) -> float:
    if "z" in problem.names:
        return float(np.median(x[:, problem.names.index("z")]))
    return float(problem.fixed.get("z") or problem.whole.frame.z or problem.data.z or 0.0)


def _culprits(fits: list[Refit]) -> list[Refit]:
    """Return the regime whose level accounts for most of the misfit, and any that does as well."""
    if not fits:
        return []
    plain, best = fits[:2]
    # Where much misfit is left, the offset has only traded one wrong model for another.
    needed = max(LEAST_GAIN, _SHARE_OF_THE_REST * (best.cost - LEAST_GAIN))
    if plain.cost - best.cost < needed or abs(best.offset) < LEAST_OFFSET:
        return []
    close = (each for each in fits[1:] if each.cost < best.cost + _AS_GOOD)
    return [each for each in close if abs(each.offset) >= LEAST_OFFSET]


def _finding(kind: str, cells: pd.DataFrame, dex: float, **more: Any) -> Finding:
    return Finding(
        kind,
        REGIMES[cells["regime"].iloc[0]],
        float(10 ** cells["first"].min()),
        float(10 ** cells["last"].max()),
        int(cells["count"].sum()),
        float(dex),
        are_limits=bool(cells["is_faint"].all()),
        **more,
    )


def _outliers(problem: Problem) -> Iterator[Finding]:
    points, table = problem.points, problem.data.table
    names_files = table["source"].nunique() > 1
    for row in sorted(np.flatnonzero(problem.outliers), key=lambda i: -abs(problem.outliers[i])):
        t, band, source = table.iloc[row][["t", "band", "source"]]
        regime, dex = points.regimes[points.bands.index(band)], float(problem.outliers[row])
        yield Finding(
            "outlier",
            regime,
            float(t),
            float(t),
            1,
            dex,
            band,
            source if names_files else None,
            row=int(row),
        )
