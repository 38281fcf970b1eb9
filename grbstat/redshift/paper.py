"""The steps of Dainotti et al. (2024), one by one. ``validate(protocol="paper")`` joins them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from grbstat.arrays import Floats, Mask
from grbstat.redshift.bridge import call
from grbstat.redshift.catalog import Source, as_table, by_burst
from grbstat.redshift.model import Formulas


@dataclass(frozen=True, eq=False)
class Imputation:
    """A catalogue with its gaps filled, from `impute`, whose example shows it in use.

    Attributes
    ----------
    catalog, tables
        The catalogue with each gap at its mean imputation, and the features of each imputation.
    check
        Kolmogorov-Smirnov tests of each feature's observed values against its completed ones
        (``p_completed``) and against the imputed ones alone (``p_imputed``).
    """

    catalog: pd.DataFrame
    tables: list[pd.DataFrame]
    check: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Search:
    """The formulas that were tried by `search_formulas`, whose example shows it in use.

    Attributes
    ----------
    scores
        A row for each formula, with its r and RMSE in log10(1+z).
    best
        The best formulas, for ``train(formulas=)``.
    min_r, max_rmse
        The thresholds that they passed.
    """

    scores: pd.DataFrame
    best: Formulas
    min_r: float
    max_rmse: float


@dataclass(frozen=True, eq=False)
class Cones:
    """The scatter of predicted redshifts, from `cones`, whose example shows it in use.

    Attributes
    ----------
    sigma
        The residuals' standard deviation in log10(1+z).
    outside_1sigma, catastrophic
        Which bursts lie outside one and two of it.
    """

    sigma: float
    outside_1sigma: Mask
    catastrophic: Mask


def formulas() -> Formulas:
    """Give Eqs. A1-A3 of Dainotti et al. (2024).

    Returns
    -------
    dict
        Each formula as a list of terms; a term lists the features that it multiplies.

    Examples
    --------
    >>> from grbstat.redshift import paper
    >>> list(paper.formulas())
    ['A1', 'A2', 'A3']
    """
    return _as_formulas(call("paper_formulas"))


def missing_pattern(catalog: Source, *, features: Sequence[str] | None = None) -> pd.DataFrame:
    """Count which features are missing together.

    Parameters
    ----------
    catalog
        Anything that `grbstat.redshift.read` takes.
    features
        The columns to look at; by default, every known feature.

    Returns
    -------
    pandas.DataFrame
        A row for each pattern: True where a feature is missing, and the number of ``bursts``.

    Examples
    --------
    >>> from grbstat import redshift
    >>> print(redshift.paper.missing_pattern(redshift.simulate(60))["bursts"].sum())
    60
    """
    return call("missing_pattern", catalog=as_table(catalog), features=features)


def impute(
    catalog: Source, *, features: Sequence[str] | None = None, imputations: int = 20, seed: int = 1
) -> Imputation:
    """Fill the gaps with mice's midastouch, which never sees the redshift.

    Parameters
    ----------
    catalog, features
        As for `missing_pattern`.
    imputations, seed
        How many times the gaps are filled, and the seed of the draws.

    Returns
    -------
    Imputation

    Examples
    --------
    >>> from grbstat import redshift
    >>> filled = redshift.paper.impute(redshift.simulate(60), imputations=2)
    >>> len(filled.tables), bool(filled.tables[0].isna().any(axis=None))
    (2, False)
    """
    result = call(
        "impute_features",
        catalog=as_table(catalog),
        features=features,
        imputations=imputations,
        seed=seed,
    )
    completed = by_burst(result["catalog"], like=catalog)
    tables = [table.set_axis(completed.index) for table in result["tables"]]
    return Imputation(completed, tables, result["check"].set_index("feature"))


def sample(catalog: Source, *, imputations: int = 20, seed: int = 1) -> pd.DataFrame:
    """Impute the long bursts, split them 90:10, cut them, and mark the M-estimator's outliers.

    Parameters
    ----------
    catalog, imputations, seed
        As for `impute`.

    Returns
    -------
    pandas.DataFrame
        The catalogue, whose ``subset`` is ``"training"``, ``"test"``, ``"cut"`` or ``"outlier"``.

    Examples
    --------
    >>> from grbstat import redshift
    >>> bursts = redshift.paper.sample(redshift.simulate(100), imputations=1)
    >>> print((bursts["subset"] == "test").sum())
    10
    """
    result = call("paper_sample", catalog=as_table(catalog), imputations=imputations, seed=seed)
    return by_burst(result["catalog"], like=catalog)


def passes_cuts(catalog: Source) -> Mask:
    """Apply the cuts log10 Fa ≤ −10, alpha ≤ 2.5 and log10 NH ≥ 20.5.

    Parameters
    ----------
    catalog
        Bursts with Fa in erg/cm²/s and NH in cm⁻².

    Returns
    -------
    numpy.ndarray
        True for each burst that passes.

    Examples
    --------
    >>> from grbstat.redshift import paper
    >>> paper.passes_cuts({"log10_Fa": [-11, -9], "alpha": [1.2, 1.2], "log10_NH": [21, 21]})
    array([ True, False])
    """
    return np.atleast_1d(call("passes_cuts", catalog=as_table(catalog)))


def select_features(
    catalog: Source, *, features: Sequence[str] | None = None, seed: int = 1
) -> pd.DataFrame:
    """Choose features by LASSO, at lambda.1se.

    Parameters
    ----------
    catalog
        Bursts without gaps, as from `impute`.
    features, seed
        The columns to choose among (by default, every known feature), and the seed of the folds.

    Returns
    -------
    pandas.DataFrame
        Each feature's ``coefficient`` per standard deviation, and whether it is ``selected``.

    Examples
    --------
    >>> from grbstat import redshift
    >>> features = ["log10_Fa", "log10_Ta"]
    >>> table = redshift.paper.select_features(redshift.simulate(100), features=features)
    >>> bool(table.loc["log10_Fa", "coefficient"] < 0)  # fainter plateaus are farther
    True
    """
    table = call("select_features", catalog=as_table(catalog), features=features, seed=seed)
    return table.set_index("feature")


def search_formulas(
    catalog: Source,
    *,
    features: Sequence[str] | None = None,
    min_r: float = 0.55,
    max_rmse: float = 0.22,
    folds: int = 10,
    seed: int = 1,
) -> Search:
    """Cross-validate every formula (16,510 for seven features) on the bursts of `sample`.

    Of those that pass the thresholds, ``best`` holds the ones with the highest r, lowest RMSE and
    lowest MAD on the test set. Pass it to `train` or `validate` as ``formulas``.

    Parameters
    ----------
    catalog
        Bursts without gaps. A column ``subset``, as from `sample`, gives the test set.
    features
        Up to eight; by default, the seven of Dainotti et al. (2024).
    min_r, max_rmse
        The thresholds on the cross-validated r and RMSE, in log10(1+z).
    folds, seed
        The number of folds, and their seed.

    Returns
    -------
    Search

    Examples
    --------
    >>> from grbstat import redshift
    >>> features = ["log10_Fa", "log10_Ta"]
    >>> found = redshift.paper.search_formulas(redshift.simulate(100), features=features, min_r=0)
    >>> list(found.best)
    ['r', 'rmse', 'mad']
    """
    result = call(
        "search_formulas",
        catalog=as_table(catalog),
        features=features,
        min_r=min_r,
        max_rmse=max_rmse,
        folds=folds,
        seed=seed,
    )
    return Search(result["scores"], _as_formulas(result["best"] or {}), **result["thresholds"])


def outlier_weights(catalog: Source, *, formula: Sequence[Sequence[str]] | None = None) -> Floats:
    """Weigh bursts by an M-estimator. Dainotti et al. (2024) drop those of weight 0.5 or less.

    Parameters
    ----------
    catalog
        Bursts without gaps, as from `impute`.
    formula
        A list of terms, as in `formulas`; by default Eq. A1.

    Returns
    -------
    numpy.ndarray
        Each burst's Huber weight, from 0 to 1.

    Examples
    --------
    >>> from grbstat import redshift
    >>> weights = redshift.paper.outlier_weights(redshift.simulate(60), formula=[["log10_Fa"]])
    >>> print(len(weights), weights.max())
    60 1.0
    """
    return call("outlier_weights", catalog=as_table(catalog), formula=formula)


def cones(z: ArrayLike, z_pred: ArrayLike) -> Cones:
    """Fit the residuals' Gaussian. The kσ cone is 1 + z_pred = (1 + z) 10^(±kσ).

    Parameters
    ----------
    z, z_pred
        Measured and predicted redshifts.

    Returns
    -------
    Cones

    Examples
    --------
    >>> from grbstat.redshift import paper
    >>> paper.cones([1, 2, 3, 1, 2, 3], [1.1, 1.9, 3.1, 0.9, 2.1, 9.0]).catastrophic.tolist()
    [False, False, False, False, False, True]
    """
    return Cones(**call("redshift_cones", z=z, z_pred=z_pred))


def correct_bias(
    z: ArrayLike,
    z_pred: ArrayLike,
    *,
    breaks: Sequence[float] = (2, 3.5),
    new: ArrayLike | None = None,
) -> Floats:
    """Correct predictions by optimal transport: a line between the two sorted samples.

    Parameters
    ----------
    z, z_pred
        Measured and predicted redshifts.
    breaks
        Each region of the *measured* redshift between these gets its own line, as published. ``()``
        gives one global line.
    new
        With one global line, other predictions to correct in place of `z_pred`.

    Returns
    -------
    numpy.ndarray
        The corrected redshifts.

    Examples
    --------
    >>> from grbstat.redshift import paper
    >>> paper.correct_bias([1, 3, 7], [0.5, 2, 5], breaks=()).round(3)  # 1 + z was 25% too low
    array([1., 3., 7.])
    """
    return np.atleast_1d(call("correct_bias", z=z, z_pred=z_pred, breaks=breaks, new=new))


def metrics(z: ArrayLike, z_pred: ArrayLike) -> dict[str, float]:
    """Score predicted redshifts.

    Parameters
    ----------
    z, z_pred
        Measured and predicted redshifts.

    Returns
    -------
    dict
        ``n``, ``r``, ``rmse``, ``bias`` and ``mad`` in z, and the last four in log10(1+z), ending
        in ``_log``.

    Examples
    --------
    >>> from grbstat.redshift import paper
    >>> round(paper.metrics([1, 2, 3], [1.5, 2.5, 3.5])["bias"], 6)
    0.5
    """
    return call("redshift_metrics", z=z, z_pred=z_pred)


def _as_formulas(found: dict[str, list]) -> Formulas:
    return {
        name: [tuple(np.atleast_1d(term).tolist()) for term in terms]
        for name, terms in found.items()
    }
