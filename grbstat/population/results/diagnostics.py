"""What a reader of the result must be told."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from grbstat.arrays import Floats
from grbstat.population.estimators.bootstrap import Estimator
from grbstat.population.estimators.evolution import Root
from grbstat.population.estimators.lynden_bell import product_limit
from grbstat.population.results.threshold import ThresholdFit
from grbstat.population.sample.flux_limited import ROUNDING, Realisation, Sample
from grbstat.population.sample.predictions import lacks_own_predictions

_BREAK_GAIN = 6.0  # χ² for two more parameters, at 95%
_DOUBTFUL = 4.0  # a smooth threshold's gain in 2 ln L, which a sharp one seldom gives

NO_THRESHOLD_FIT = "There are too few bursts to fit the threshold, so the flux limit is untested."
NOWHERE_COMPLETE = (
    "The detection efficiency still rises where few bursts are left, so the sample may not be "
    "complete at any flux. Prefer the threshold fit's k and excess."
)
NO_MEASURED_RESULT = (
    "Too few bursts have a measured redshift for a measured-only result, or to calibrate the "
    "predictions. Taken as they are, those mostly repeat their model's training redshifts."
)


def prediction_remarks(sample: Sample, *, is_used: bool) -> tuple[list[str], list[str]]:
    """Return the notes and the warnings that say what became of the predictions."""
    if not is_used:
        return [], [
            "The predictions are not used, and weights make up for those bursts. Either they tell "
            "no more of the measured redshifts than the flux and UVOT's detection do, or they set "
            "the unmeasured bursts further apart than any plausible rate would."
        ]
    if not sample.is_calibrated:
        note = (
            "Raw predictions mostly repeat the redshift distribution that their model was trained "
            "on, and the errors here leave out the model's own. So agreement with the "
            "measured-only result shows little, and smaller errors are no real gain."
        )
        alert = "The predictions have no draws, so no error includes their uncertainty."
        return [note], [alert] * (sample.draws.shape[1] == 1)
    note = (
        "The predictions are calibrated on the measured bursts. That takes a burst's features to "
        "depend on its redshift in the same way whether or not that was measured, once its flux "
        "and any UVOT detection are allowed for."
    )
    alert = (
        "The measured bursts have no predictions, so they are taken to be the ones that the model "
        "was trained on. If they are not, predict them too."
    )
    return [note], [alert] * lacks_own_predictions(sample[sample.is_above])


def root_warnings(roots: Sequence[Root], chosen: Root, k: Floats, tau: Floats) -> Iterator[str]:
    """Explain a τ(k) that does not fall through zero exactly once."""
    span = f"for k from {k[0]:g} to {k[-1]:g}"
    if math.isnan(chosen.k):
        cause = (
            f"it runs from {np.nanmin(tau):.1f} to {np.nanmax(tau):.1f}"
            if np.isfinite(tau).any()
            else "no two bursts can be compared"
        )
        yield (
            f"τ does not fall through zero {span}: {cause}. So there is no k, and no corrected "
            "luminosity function or rate. Widen k_range, try the other evolution, or fix k."
        )
        return
    if len(roots) > 1:
        found = ", ".join(f"{root.k:.2f}" for root in roots)
        yield (
            f"τ has {len(roots)} roots, at k = {found}. The results are for {chosen.k:.2f}, the "
            "nearest to zero at which τ falls. Fix k to see another."
        )
    if math.isinf(chosen.upper - chosen.lower):
        yield f"τ does not reach both +1 and −1 {span}, so the interval of k is open."


def limit_warnings(sample: Sample) -> Iterator[str]:
    """Point out a limit that is far below every burst."""
    lowest = sample.margin.min()
    if 1 < lowest < math.inf:
        yield (
            f"The faintest burst is {10**lowest:.3g} times above the flux limit. A limit set too "
            "low fakes evolution: check its value and unit."
        )


def threshold_warnings(fit: ThresholdFit, *, is_stated: bool, is_kept: bool) -> Iterator[str]:
    """Say that the data reject the limit, and what was done about it."""
    limit = f"the stated flux limit, {fit.flux_limit:.3g}" if is_stated else "a sharp threshold"
    if not fit.is_rejected:
        if fit.gain > _DOUBTFUL:
            yield (
                f"The data disfavour {limit}, though not by enough to reject it. If it is too low, "
                f"k is nearer the threshold fit's, {fit.k:.2f}."
            )
        return
    if is_kept:
        yield (
            f"The data reject {limit}, and support {fit.supported_limit:.3g}. The limit is kept as "
            f"asked, but one set too low fakes evolution: the threshold fit gives k = {fit.k:.2f}."
        )
    elif is_stated:
        yield (
            f"The data reject {limit}: too few bursts lie just above it, which fakes evolution. "
            f"The results are for {fit.supported_limit:.3g}, with the stated limit's beside them. "
            "--threshold stated (threshold= in Python) keeps it."
        )


def hardness_notes(power: float) -> Iterator[str]:
    """Say that the limits follow the trend of the spectra with luminosity."""
    if power:
        yield f"The K-correction goes as L^{power:.2f}, and each burst's limit allows for that."


def bootstrap_warnings(k: Floats, k_range: tuple[float, float]) -> Iterator[str]:
    """Point out replicates whose k is only a bound."""
    share = np.isin(k, k_range).mean()
    if share > 0.05:
        yield f"{share:.0%} of the bootstrap replicates have no root, and take the end of k_range."


def curve_notes(estimator: Estimator, bursts: Realisation, fits: pd.DataFrame) -> Iterator[str]:
    """Say where the luminosity function rests on little."""
    values, limits = estimator.evolution.remove(bursts, estimator.root.k)
    kept = values >= estimator.floor - ROUNDING
    if not kept.all():
        yield f"Bursts fainter than luminosity_min, which count for k alone: {np.sum(~kept)}."
    sizes = product_limit(values[kept], limits[kept], np.ones(kept.sum())).brighter
    if empty := np.sum(sizes[:-1] == 0):
        yield f"Empty associated sets above luminosity_min, each counted as a set of one: {empty}."
    if len(sizes) > 10 and sizes[0] < 5:
        yield (
            f"The faintest burst has an associated set of {sizes[0]}, so the level of the rate is "
            "much less certain than its shape. A higher luminosity_min gives a firmer level."
        )
    if not fits.loc["corrected", "break_gain"] > _BREAK_GAIN:
        yield "The corrected luminosity function does not need a break: do not quote its position."
