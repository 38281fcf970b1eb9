"""One thing that the verdict found: where, by how much, and what to try."""

from __future__ import annotations

import math
from dataclasses import dataclass

DAY = 86_400.0
#: What a finding may suggest, and the words for it.
SUGGESTIONS = {
    "unit": "checking the unit of these fluxes",
    "calibration": "checking their calibration",
    "compton": "Compton cooling",
    "coasting": "a finite Γ0 (coasting)",
    "reverse_shock": "a reverse shock",
    "injection": "energy injection",
    "flare": "a flare",
    "steep_decay": "a steep decay",
    "supernova": "a supernova",
    "kilonova": "a kilonova",
    "host_light": "the host's light",
    "host_dust": "host dust",
    "medium": "another medium",
    "structure": "another jet structure",
}
_REGIMES = {"radio": "Radio", "optical": "Optical", "xray": "X-rays"}


@dataclass(frozen=True)
class Finding:
    """Some data that the model misses. ``str`` gives the sentence.

    Attributes
    ----------
    kind
        ``"misfit"``, for a stretch of time; ``"offset"``, for a regime that is off throughout,
        from the model that fits the others; ``"rival"``, for another regime whose offset would
        explain that as well; ``"motion"`` or ``"size"``, for astrometry; or ``"outlier"``, for a
        lone row, which the fit discounted and which does not count against the model.
    regime, band, source
        ``"radio"``, ``"optical"`` or ``"xray"``, and the band or file, if it is only that one.
    t_start, t_stop, points
        The first and the last time [s], and the number of rows.
    dex
        The mean of log10 of the data over the model; for an outlier, over its neighbours.
    dex_error
        For an offset, how well the other data fix it.
    peak_dex, t_peak, sigma
        For a misfit: its size and time [s] where it is largest, and how far its mean is beyond
        what a sound model would give.
    are_limits
        The rows are all non-detections, so the misfit is at least this large.
    row
        An outlier's index in the fit's ``data.table`` and ``residuals``.
    suggestions
        Keys of `SUGGESTIONS`, likeliest first, and without what the model has already.
    """

    kind: str
    regime: str
    t_start: float
    t_stop: float
    points: int
    dex: float
    band: str | None = None
    source: str | None = None
    dex_error: float | None = None
    peak_dex: float | None = None
    t_peak: float | None = None
    sigma: float | None = None
    are_limits: bool = False
    row: int | None = None
    suggestions: tuple[str, ...] = ()

    @property
    def factor(self) -> float:
        """How many times brighter or fainter the data are: at least 1."""
        return 10 ** abs(self.dex)

    @property
    def sign(self) -> int:
        """+1 where the data are brighter than the model, and -1 where they are fainter."""
        return 1 if self.dex > 0 else -1

    def brief(self) -> str:
        """Return where and by how much, without the advice."""
        subject = f"Band {self.band}" if self.band else _REGIMES[self.regime]
        subject += f" in {self.source}" if self.source else ""
        size = f"{_rounded(self.factor)} times {'above' if self.dex > 0 else 'below'}"
        start, stop = _time(self.t_start), _time(self.t_stop)
        if self.kind in ("motion", "size"):
            return f"Astrometry: the image's {self.kind} is {size} the model's"
        if self.kind == "outlier":
            return f"{subject}: row {self.row}, at {start}, is {size} its neighbours"
        if self.kind == "offset":
            return f"{subject}: about {size} the model that fits the other data, at all times"
        if self.kind == "rival":
            return (
                f"Or, about as likely, the {self.regime.replace('xray', 'X-rays')}: about {size} it"
            )
        when = f"at {start}" if start == stop else f"from {start} to {stop}"
        return f"{subject}: {'limits ' * self.are_limits}{size} the model {when}"

    def __str__(self) -> str:
        if self.kind == "outlier":
            return f"{self.brief()}. It was given almost no weight."
        detail = f"{self.points} point{'s' * (self.points != 1)}"
        if self.dex_error:
            low, high = (_rounded(self.factor * 10 ** (k * self.dex_error)) for k in (-2, 2))
            detail += f"; the factor is {low} to {high}"
        if self.peak_dex and self.t_peak and abs(self.peak_dex) > abs(self.dex) + 0.1:
            detail += f"; {_rounded(10 ** abs(self.peak_dex))} times at {_time(self.t_peak)}"
        *others, last = [SUGGESTIONS.get(key, key) for key in self.suggestions] or [""]
        advice = f" Try {', '.join(others)}{' or ' * bool(others)}{last}." if last else ""
        return f"{self.brief()} ({detail}).{advice}"


def _rounded(value: float, digits: int = 2) -> str:
    if not 1e-3 < value < 1e7:
        return f"{value:.0e}"
    return f"{round(value, digits - 1 - math.floor(math.log10(value))):,.10g}"


def _time(seconds: float) -> str:
    return (
        f"{_rounded(seconds / DAY, 3)} d" if seconds >= 0.1 * DAY else f"{_rounded(seconds, 3)} s"
    )
