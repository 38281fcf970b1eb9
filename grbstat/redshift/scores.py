"""The numbers of a validation, which its figures and report are made from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd


@dataclass(frozen=True, repr=False, eq=False)
class Scores:
    """What a cross-validation measured. `Validation` lists the attributes."""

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
