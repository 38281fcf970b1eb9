"""One burst's redshift, from its features and its afterglow's colours together."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from grbstat.errors import InputError
from grbstat.redshift import bridge
from grbstat.redshift.cached import swift_model
from grbstat.redshift.catalog import Source, is_header, read
from grbstat.redshift.model import Model, load
from grbstat.storage import StrPath

#: The columns by which colours reach the R model.
COLOURS = ["z_photometry_draws", "uvot_in_photometry"]
_QUANTILES = ["z_median", "z_lower68", "z_upper68", "z_lower95", "z_upper95"]
_COLUMNS = [*_QUANTILES, "p_z_above_4", "p_z_above_5", "p_z_above_6"]


@dataclass(frozen=True, eq=False, repr=False)
class Estimate:
    """A burst's redshift, from `estimate`, whose example shows it in use.

    Attributes
    ----------
    table
        A row for each of ``colours``, ``features`` and ``together`` that there is; the last is the
        answer. It has ``z_median``, ``z_lower68`` to ``z_upper95``, and ``p_z_above_4``, 5 and 6.
    notes
        Sentences: first which evidence drove the answer, then what was used and left out.
    """

    table: pd.DataFrame
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        lines = [f"{'':9}{'median':>7}{'68%':>13}{'95%':>13}  P(z>4)  P(z>5)  P(z>6)"]
        for name, (z, *ends, p4, p5, p6) in zip(self.table.index, self.table.values, strict=True):
            spans = "".join(f"{ends[i]:.2f}-{ends[i + 1]:.2f}".rjust(13) for i in (0, 2))
            lines.append(f"{name:9}{z:7.2f}{spans}{p4:8.3f}{p5:8.3f}{p6:8.3f}")
        return "\n".join([*lines, "", *self.notes])


def estimate(
    features: Mapping[str, Any] | None = None,
    colours: Mapping[str, Any] | None = None,
    *,
    catalog: Source = None,
    burst: str | None = None,
    model: Model | StrPath | None = None,
) -> Estimate:
    """Estimate one burst's redshift from its features, its colours, or both.

    No evidence counts twice: the colours enter as a likelihood, without their own prior, and
    ``uvot_band`` is left out if UVOT's magnitudes were among them. Without R, it uses the colours.

    Parameters
    ----------
    features
        Values by name, as a catalogue's headers spell them: ``{"T90": 45, "fluence": 2e-6}``.
    colours
        What ``afterglow.photometric_redshift(data).as_row()`` returns.
    catalog, burst
        A catalogue, and the name of its row to take the features from. `features` go on top.
    model
        A trained model, or its file. The default is that of Swift's table, which is trained on
        first use and cached.

    Returns
    -------
    Estimate
        Its ``table`` has the median, the intervals and P(z > 4, 5, 6), and its ``notes`` say why.

    Examples
    --------
    A toy model stands in here for that of Swift's table, which takes a download.

    >>> from grbstat import redshift
    >>> model = redshift.train(redshift.simulate(40), features=["log10_T90"], imputations=1)
    >>> found = redshift.estimate({"T90": 45}, model=model)
    >>> found.notes[:2]
    ('This is from the features alone.', 'Features used: log10_T90.')
    >>> answer = found.table.iloc[-1]
    >>> bool(answer["z_lower68"] < answer["z_median"] < answer["z_upper68"])
    True
    """
    has_features = bool(features) or catalog is not None
    if not has_features and colours is None:
        raise InputError("An estimate needs features, a catalogue's row, or photometry.")
    if colours is not None and not (isinstance(colours, Mapping) and set(COLOURS) <= set(colours)):
        raise InputError("colours must be what photometric_redshift(data).as_row() returns.")
    rows = {} if colours is None else {"colours": pd.Series(colours)[_COLUMNS]}
    if not has_features:
        return _result(rows, ["This is from the colours alone."])
    if rows and (absent := bridge.missing()):
        return _result(rows, ["This is from the colours alone: the features need R.", *absent])
    if not isinstance(model, Model):
        model = swift_model() if model is None else load(model)
    with bridge.uncompiled():
        row = _row(catalog, burst) if catalog is not None else pd.DataFrame(index=["burst"])
        row = _with_features(row, features or {}, model.features)
        return _with_model(rows, row, colours, model)


def _with_model(
    rows: dict[str, pd.Series], row: pd.DataFrame, colours: Mapping[str, Any] | None, model: Model
) -> Estimate:
    # A row's own colours stand unless new ones are given.
    given = {name: (row.iloc[0] if colours is None else colours).get(name) for name in COLOURS}
    has_colours = isinstance(given["z_photometry_draws"], str)
    missing = [name for name in model.features if name not in row]
    row = row.drop(columns=COLOURS, errors="ignore").assign(**dict.fromkeys(missing, np.nan))
    has_uvot = has_colours and str(given["uvot_in_photometry"]).lower() in ("true", "yes", "1")
    alone = model.predict(row.assign(uvot_in_photometry=has_uvot)).iloc[0]
    used = [name for name in model.features if pd.notna(alone[name])]
    notes = []
    if has_uvot and "uvot_band" in used:
        used.remove("uvot_band")
        notes.append("uvot_band was left out, since UVOT's magnitudes are in the photometry.")
    if alone["reason"] or not used:
        why = alone["reason"] or f"The model uses only these features: {', '.join(model.features)}."
        if not rows:
            raise InputError(why)
        return _result(rows, ["This is from the colours alone.", why, *notes])

    rows["features"] = _summary(alone)
    if has_colours:
        rows["together"] = _summary(model.predict(row.assign(**given)).iloc[0])
    return _result(rows, [*_drivers(rows), *_on_features(alone, used, model), *notes])


def _result(rows: Mapping[str, pd.Series], notes: list[str]) -> Estimate:
    return Estimate(pd.DataFrame(rows).T.astype(float).rename_axis("evidence"), tuple(notes))


def _row(catalog: Source, burst: str | None) -> pd.DataFrame:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about other bursts' cells
        table = read(catalog)
    if burst is None and len(table) > 1:
        raise InputError(f"The catalogue has {len(table):,} bursts: name one, with --burst.")
    if burst is not None:
        *keys, key = bridge.call("burst_key", names=[*map(str, table.index), burst])
        if key not in keys:
            raise InputError(f"The catalogue has no burst {burst}.")
        table = table.iloc[[keys.index(key)]]
    for cell in table.attrs["rejected"]:
        if cell["grb"] == table.index[0]:
            warnings.warn("{column}: {cell!r} is {reason}.".format(**cell), stacklevel=3)
    return table


def _with_features(
    row: pd.DataFrame, features: Mapping[str, Any], own: tuple[str, ...]
) -> pd.DataFrame:
    """Return the row with these values. One that cannot be used is refused, not passed over."""
    if not features:
        return row
    if unknown := [name for name in features if name not in own and not is_header([name])]:
        raise InputError(
            f"{unknown[0]} is not a feature. The usual ones are T90, fluence, peak_flux, "
            "photon_index, gamma, F11h and uvot_band."
        )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        given = read(pd.DataFrame([{"grb": "1", **features}]))
    for cell in given.attrs["rejected"]:
        raise InputError("{column} = {cell} is {reason}.".format(**cell))
    values = given.iloc[0].dropna().to_dict()
    stale = [f"{name}_err" for name in values]
    return row.drop(columns=stale, errors="ignore").assign(**values)


def _summary(prediction: pd.Series) -> pd.Series:
    median = prediction.filter(like="z_draw_").median()
    return pd.Series({"z_median": median, **prediction[_COLUMNS[1:]]})


def _drivers(rows: Mapping[str, pd.Series]) -> list[str]:
    """Say which evidence the answer follows, by how far its quantiles are from each one's."""
    if "colours" not in rows:
        return [
            "This is from the features"
            + (" and the row's colours." if "together" in rows else " alone.")
        ]
    colours, features, together = (np.log1p(row[_QUANTILES].astype(float)) for row in rows.values())
    weights = [4, 2, 2, 1, 1]
    from_colours, from_features = (np.abs(together - row) @ weights for row in (colours, features))
    if from_features > 2 * from_colours:
        found = ["The colours drove the answer."]
    elif from_colours > 2 * from_features:
        found = ["The features drove the answer."]
    else:
        found = ["The colours and the features both shaped the answer."]
    lows, highs = ([row[end] for row in (colours, features)] for end in ("z_lower95", "z_upper95"))
    if max(lows) > min(highs):
        found.append("Their 95% intervals do not overlap: the burst is unusual, or an input wrong.")
    return found


def _on_features(alone: pd.Series, used: list[str], model: Model) -> list[str]:
    notes = [f"Features used: {', '.join(used)}."]
    if lacking := [name for name in model.features if pd.isna(alone[name])]:
        notes[0] += f" Imputed: {', '.join(lacking)}."
    if alone["no_better_than_mean"]:
        notes.append("These features alone do no better than the mean redshift.")
    if alone["outside_training"]:
        notes.append(f"Outside the training range: {alone['outside_features']}.")
    if pd.notna(alone["z_out_of_fold"]):
        notes.append(
            "The model was trained on this burst, so the features look better than they are."
        )
    return notes
