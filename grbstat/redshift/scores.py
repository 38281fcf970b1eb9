"""The numbers of a validation, which its figures and report are made from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd


@dataclass(frozen=True, repr=False, eq=False)
class Scores:
    """What a cross-validation measured.

    Attributes
    ----------
    predictions
        A row for each long burst, predicted without its own redshift. The nested protocol gives
        the columns of `Model.predict`.
    metrics
        ``n``, ``r``, ``rmse``, ``bias`` and ``mad`` in z, and the last four in log10(1+z), ending
        in ``_log``. The nested protocol adds ``coverage68``, ``coverage95`` and ``rmse_log_mean``,
        the error of always predicting the mean. The paper's gives its last stage, with
        ``r_shuffled``, the r that this stage makes of shuffled predictions.
    weights, importance
        The learners' weights and the features' relative importance.
    groups
        For the nested protocol, the scores of all the bursts, of those that UVOT saw or missed,
        and of those marked ``no_better_than_mean``.
    stages, cones, lasso, missing, imputation
        For the paper's protocol: each stage's metrics and whether it used the true redshift; the
        cones' ``sigma``; LASSO's coefficients; the missing patterns; and the KS check.
    """

    predictions: pd.DataFrame
    metrics: Mapping[str, float]
    weights: pd.DataFrame
    importance: pd.DataFrame
    settings: Mapping[str, Any]
    notes: Sequence[str]
    groups: pd.DataFrame | None = None
    stages: pd.DataFrame | None = None
    cones: Mapping[str, float] | None = None
    lasso: pd.DataFrame | None = None
    missing: pd.DataFrame | None = None
    imputation: pd.DataFrame | None = None
