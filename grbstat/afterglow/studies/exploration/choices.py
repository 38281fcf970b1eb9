"""The models among which `explore` chooses, their prior, and which of them the data can show."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from grbstat import keys
from grbstat.afterglow.data import Photometry
from grbstat.afterglow.inference.gp.points import is_faint
from grbstat.afterglow.models.component import Component
from grbstat.afterglow.models.flare import NEAR
from grbstat.afterglow.models.host import Host
from grbstat.afterglow.models.jet.parameters import RATIO, TOP_HAT
from grbstat.afterglow.models.regimes import regime_of
from grbstat.afterglow.results.verdict import Verdict
from grbstat.afterglow.studies.assembly import make_model

_DAY = 86_400.0
MOST_FLARES = 3
#: The rest-frame days after which a host may show.
_HOST_DAYS = {"radio": 100, "optical": 3, "xray": math.inf}
#: The words for each medium and structure, and its prior probability.
ALTERNATIVES = {
    "medium": {"ism": ("uniform medium", 0.5), "wind": ("wind", 0.5)},
    "structure": {
        "tophat": ("top hat", 0.5),
        "gaussian": ("Gaussian jet", 0.25),
        "powerlaw": ("power-law jet", 0.25),
    },
}
#: The words for each part that can be added, and the prior odds that it is there.
ADDITIONS = {
    "reverse_shock": ("reverse shock", 1 / 3),
    "injection": ("injection", 1 / 3),
    "supernova": ("supernova", 1.0),
    "kilonova": ("kilonova", 1 / 3),
    "steep_decay": ("steep decay", 1 / 3),
    "host_dust": ("host dust", 1.0),
    "host_light": ("host light", 1.0),
}
FLARE_ODDS = 1 / 3
_OF_THE_JET = ("reverse_shock", "injection")
_COMPONENTS = ("supernova", "kilonova", "steep_decay")
RIVALS = {"supernova": "kilonova", "kilonova": "supernova"}


@dataclass(frozen=True)
class Choice:
    """One model: a jet, the `ADDITIONS` that it has, and each flare's regime and rough time [s]."""

    medium: str
    structure: str
    parts: frozenset[str] = frozenset()
    flares: tuple[tuple[str, float], ...] = ()

    @property
    def label(self) -> str:
        """Its name in tables, and its folder's."""
        medium, structure = (ALTERNATIVES[key][getattr(self, key)][0] for key in ALTERNATIVES)
        parts = [words for key, (words, _) in ADDITIONS.items() if key in self.parts]
        parts += [f"{regime} flare at {t:.0f} s".removeprefix("xray ") for regime, t in self.flares]
        return " + ".join([f"{structure} in a {medium}", *parts])

    def toggled(self, part: str) -> Choice:
        """Return it with this part added or removed. A supernova excludes a kilonova."""
        return replace(self, parts=(self.parts ^ {part}) - {RIVALS.get(part)})

    def changes(self, origin: Choice) -> frozenset[Any]:
        """Return the parts and flares that it has and `origin` lacks."""
        return self.parts - origin.parts | set(self.flares) - set(origin.flares)

    def difference(self, other: Choice) -> frozenset[Any]:
        """Return each medium, structure, part and flare that only one of the two has."""
        ours, theirs = ({c.medium, c.structure, *c.parts, *c.flares} for c in (self, other))
        return frozenset(ours ^ theirs)

    def joined(self, other: Choice, origin: Choice) -> Choice:
        """Return it with the changes that `other` made to `origin`."""
        moved = {k: v for k in ALTERNATIVES if (v := getattr(other, k)) != getattr(origin, k)}
        result = replace(self, **moved)
        for part in sorted(other.parts ^ origin.parts):
            if (part in result.parts) != (part in other.parts):
                result = result.toggled(part)
        flares = set(self.flares) ^ (set(other.flares) ^ set(origin.flares))
        return replace(result, flares=tuple(sorted(flares))[:MOST_FLARES])


@dataclass(frozen=True)
class Space:
    """The models that are open, given the data and what the user has settled.

    Attributes
    ----------
    settings, host
        The user's, which every model has.
    open
        The `ALTERNATIVES`, `ADDITIONS` and ``"flare"`` that are searched.
    skipped
        Those that the data cannot show.
    """

    settings: Mapping[str, Any]
    host: Host
    rows: pd.DataFrame
    open: tuple[str, ...]
    skipped: tuple[str, ...]
    host_bands: tuple[str, ...]

    @classmethod
    def of(
        cls,
        data: Photometry,
        settings: Mapping[str, Any],
        host: Host,
        settled: Iterable[str],
        without: Iterable[str],
    ) -> Space:
        """Return the space for data as they are fitted."""
        every, without = (*ALTERNATIVES, *ADDITIONS, "flare"), set(without)
        for key in without:
            keys.require_known(key, (*ADDITIONS, "flare"), "part")
        model = make_model(settings, None)
        z = float(model.frame.redshifts[0])
        rows = data.table[~is_faint(data.table)]
        rows = rows.assign(day=rows["t"] / _DAY / (1 + z), regime=rows["nu"].map(regime_of))
        given = {*settings, *settled, *(part.label.replace(" ", "_") for part in model.parts)}
        given |= {"host_dust"} if host.A_V != 0 else set()
        given |= {"host_light"} if host.flux else set()
        given |= {RIVALS[key] for key in given & RIVALS.keys()}
        free = [key for key in every if key not in (given - {"flare"}) | without]
        bands = _levelling_bands(rows)
        shown = _can_show(rows, z) | {"host_light": bool(bands)}
        is_open = {key: shown.get(key, True) for key in free}
        skipped = tuple(key for key in free if not is_open[key])
        return cls(settings, host, rows, tuple(filter(is_open.get, free)), skipped, bands)

    def first(self) -> list[Choice]:
        """Return the plain jet in each open medium."""
        jet: Any = make_model(self.settings, None).parts[0]
        media = ALTERNATIVES["medium"] if "medium" in self.open else [jet.medium]
        return [Choice(medium, jet.structure) for medium in media]

    def neighbours(self, choice: Choice) -> Iterator[Choice]:
        """Yield every model that differs from `choice` in one respect, but for a new flare."""
        for key in self.open:
            yield from self._changed(choice, key)
        for flare in choice.flares:
            yield replace(choice, flares=tuple(each for each in choice.flares if each != flare))

    def suggested(self, choice: Choice, verdict: Verdict) -> Iterator[Choice]:
        """Yield what to add: the parts that most bursts have, then the verdict's ideas by rank."""
        for key, (_, odds) in ADDITIONS.items():
            if odds >= 1 and key in self.open and key not in choice.parts:
                yield choice.toggled(key)
        ideas = [(*pair, each) for each in verdict.details for pair in enumerate(each.suggestions)]
        for _, key, finding in sorted(ideas, key=lambda idea: idea[0]):
            if key == "flare" and key in self.open and len(choice.flares) < MOST_FLARES:
                # On a grid, so that the same flare is the same model whichever fit showed it.
                peak = finding.t_peak or math.sqrt(finding.t_start * finding.t_stop)
                flare = finding.regime, float(round(10 ** (round(8 * math.log10(peak)) / 8)))
                if flare not in choice.flares:
                    yield replace(choice, flares=tuple(sorted((*choice.flares, flare))))
            elif key in self.open and key in ADDITIONS and key not in choice.parts:
                yield choice.toggled(key)

    def _changed(self, choice: Choice, key: str) -> list[Choice]:
        if key in ALTERNATIVES:
            others: list[Any] = [v for v in ALTERNATIVES[key] if v != getattr(choice, key)]
            return [replace(choice, **{key: value}) for value in others]
        return [choice.toggled(key)] if key in ADDITIONS else []

    def log_prior(self, choice: Choice) -> float:
        """Return ln of a model's prior probability, up to a constant.

        A flare is fitted only near where the data suggest one, so its odds are scaled by that
        stretch's share of the light curve.
        """
        odds = [ALTERNATIVES[key][getattr(choice, key)][1] for key in ALTERNATIVES]
        odds += [ADDITIONS[part][1] for part in sorted(choice.parts)]
        if self._is_seen_near_axis and choice.structure == "tophat":
            # Half of its viewing angles are outside the cone, from where no burst would be seen.
            odds.append(2.0)
        for regime, _ in choice.flares:
            span = np.ptp(np.log(self.rows.loc[self.rows["regime"] == regime, "t"]))
            odds.append(FLARE_ODDS / (1 + span / (2 * math.log(NEAR))))
        return float(np.log(odds).sum())

    def model(self, choice: Choice) -> tuple[Component, Host, dict[str, Any]]:
        """Return a choice's model and host, and the priors that it changes."""
        settings = {**self.settings, "medium": choice.medium, "structure": choice.structure}
        settings |= {key: True for key in _OF_THE_JET if key in choice.parts}
        added: list[Any] = [key for key in _COMPONENTS if key in choice.parts]
        added += [{"kind": "flare", "regime": regime, "t": t} for regime, t in choice.flares]
        if "host_light" in choice.parts:
            added.append({"kind": "host_spectrum", "bands": list(self.host_bands)})
        settings["components"] = [*settings.get("components", []), *added]
        host, priors = self.host, {}
        if "host_dust" in choice.parts:
            host = replace(host, A_V="fit")
        if self._is_seen_near_axis:
            # An isotropic prior would charge a structured jet for that, and a top hat not.
            priors = {each.name: each.prior for each in (RATIO, TOP_HAT["n_0"])}
        return make_model(settings, None), host, priors

    @property
    def _is_seen_near_axis(self) -> bool:
        """Whether structures are compared on light so early that it comes from near the axis."""
        return "structure" in self.open and bool((self.rows["day"] < 0.5).any())


def _can_show(rows: pd.DataFrame, z: float) -> dict[str, bool]:
    """Say which parts could leave a mark on these detections. Days are in the rest frame."""
    radio, optical, xray = (rows[rows["regime"] == key] for key in ("radio", "optical", "xray"))
    red, early = optical[optical["nu"] * (1 + z) < 1e15], rows.loc[rows["day"] < 10, "day"]
    return {
        "reverse_shock": (radio["day"] < 10).any() or (optical["day"] < 0.03).any(),
        "injection": len(early) >= 6 and early.max() > 10 * early.min(),
        "supernova": z < 1.5 and red["day"].between(3, 150).any(),
        "kilonova": z < 0.6 and optical["day"].between(0.3, 15).any(),
        "steep_decay": (xray["day"] < 0.01).sum() >= 3,
        "host_dust": optical["band"].nunique() + bool(len(xray)) >= 2,
        "flare": max(len(xray), len(optical)) >= 8,
    }


def _levelling_bands(rows: pd.DataFrame) -> tuple[str, ...]:
    """Return bands in which to fit the host's light, spread over those that may have reached it.

    Those end late, and fade slower than 1/t there.
    """
    ends = []
    for _, own in rows.sort_values("t").groupby("band"):
        last, before = own.iloc[-1], own[own["t"] < own["t"].max() / 2].tail(1)
        is_flat = (before["flux"] * before["t"] < last["flux"] * last["t"]).all()
        if is_flat and last["day"] > _HOST_DAYS[last["regime"]] * (10 if before.empty else 1):
            ends.append(last)
    if not ends:
        return ()
    # Of the bands within a factor of 1.5 in frequency, the one followed longest stands for all.
    late = pd.DataFrame(ends).sort_values("t")
    cell = np.where(late["regime"] == "radio", 0, np.log(late["nu"]) // math.log(1.5))
    return tuple(late.groupby(cell)["band"].last())
