"""A component that is described as it is observed, and shines in one part of the spectrum."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

from grbstat.afterglow.models.component import Component
from grbstat.afterglow.models.nodes import Nodes
from grbstat.afterglow.models.regimes import REGIMES
from grbstat.afterglow.models.window import Window
from grbstat.errors import InputError
from grbstat.quantities import number, numbers, positive_arrays

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Regional(Component):
    """Light in one `regime`, with F_ν ∝ ν^−β about that regime's reference frequency.

    `flux_range` [mJy] bounds the prior of its flux; by default it follows from the data. `number`
    tells several of a kind apart, and a sum sets it.
    """

    _: KW_ONLY
    regime: str = "xray"
    flux_range: Any = None
    number: int = 1

    #: What its label and its parameters' names start with.
    word: ClassVar[str]
    stem: ClassVar[str]

    def __post_init__(self) -> None:
        regime = "".join(filter(str.isalpha, str(self.regime).lower())).removesuffix("s")
        if regime not in REGIMES:
            raise InputError(f"regime must be {' or '.join(REGIMES)}, not {self.regime!r}.")
        if type(self.number) is not int or self.number < 1:
            raise InputError(f"number must be a whole number from 1 up, not {self.number!r}.")
        self.__dict__.update(regime=regime, flux_range=span(self.flux_range, "mJy", "flux_range"))

    @property
    def label(self) -> str:
        return self.word if self.number == 1 else f"{self.word} {self.number}"

    def name(self, quantity: str) -> str:
        """Return the name of one of its parameters.

        :meta private:
        """
        return f"{self.stem}{self.number if self.number > 1 else ''}_{quantity}"

    def symbol(self, letter: str) -> str:
        """Return the TeX symbol of one of its parameters.

        :meta private:
        """
        return rf"{letter}_\mathrm{{{self.name('')[:-1]}}}"

    def after(self, earlier: Sequence[Component]) -> Self:
        taken = {part.number for part in earlier if isinstance(part, type(self))}
        return replace(self, number=max(taken) + 1) if self.number in taken else self

    def window(self, nodes: Nodes) -> Window:
        """Return its nodes, with frequencies in units of the reference frequency.

        :meta private:
        """
        regime = REGIMES[self.regime]
        return Window(nodes, *regime.edges, unit=regime.reference)

    def rows(self, table: pd.DataFrame, beta: float) -> pd.DataFrame:
        """Return the rows in its regime. `ceiling` is the most flux that each allows at ν_0.

        :meta private:
        """
        regime = REGIMES[self.regime]
        rows = table[table["nu"].between(*regime.edges, inclusive="left")]
        if rows.empty:
            raise InputError(
                f"The {self.label} shines in the {self.regime} regime, where there are no data. "
                "Give it another regime."
            )
        most = rows["flux"].clip(lower=0) + 3 * rows["flux_err"]
        return rows.assign(ceiling=most * (rows["nu"] / regime.reference) ** beta)


def positive(given: Any, unit: str, name: str) -> float | None:
    """Return a setting as one positive number in `unit`, or None for none."""
    if given is None:
        return None
    return float(positive_arrays(**{name: (number(given, unit, name), unit)})[0])


def span(given: Any, unit: str, name: str) -> tuple[float, float] | None:
    """Return a range as two rising numbers in `unit`, or None for none."""
    if given is None:
        return None
    ends = numbers(given, unit, name)
    if ends.shape != (2,) or not 0 <= ends[0] < ends[1] < float("inf"):
        raise InputError(f"{name} must be two rising values in {unit}, not {given!r}.")
    return float(ends[0]), float(ends[1])
