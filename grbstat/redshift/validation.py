"""Measuring what accuracy to expect, by nested cross-validation or as Dainotti et al. (2024) do."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from grbstat.parallel import Workers, parallel_map
from grbstat.redshift.bridge import Packed, call, call_quietly
from grbstat.redshift.catalog import Source, as_table, by_burst
from grbstat.redshift.model import Formulas
from grbstat.redshift.scores import Scores
from grbstat.storage import StrPath, claim

# A new worker spends some seconds loading R's packages, which a short job does not win back.
_WORTH_WORKERS = 1_600  # bursts, summed over the ensembles to fit


@dataclass(frozen=True, repr=False, eq=False)
class Validation(Scores):
    """What a cross-validation measured. `validate` returns one.

    Attributes
    ----------
    predictions
        A row for each long burst, predicted without its own redshift. The nested protocol gives the
        columns of `Model.predict`.
    metrics
        ``n``, ``r``, ``rmse``, ``bias`` and ``mad`` in z, and the last four in log10(1+z), ending
        in ``_log``. The nested protocol adds ``coverage68``, ``coverage95`` and ``rmse_log_mean``,
        the error of always predicting the mean. ``"paper"`` gives its last stage, with
        ``r_shuffled``, the r that this stage makes of shuffled predictions.
    weights, importance
        The learners' weights and the features' relative importance.
    settings, notes
        What it takes to repeat it, and sentences on the bursts that were left out.
    groups
        For the nested protocol, the scores of all the bursts, of those that UVOT saw or missed, and
        of those marked ``no_better_than_mean``.
    stages, cones, lasso, missing, imputation
        For ``"paper"``: each stage's metrics and whether it used the true redshift; the cones'
        ``sigma``; LASSO's coefficients; the missing patterns; and the KS check.

    Examples
    --------
    >>> from grbstat import redshift
    >>> options = {"features": ["log10_Fa"], "imputations": 1, "folds": 2, "progress": False}
    >>> validation = redshift.validate(redshift.simulate(40), **options)
    >>> len(validation.predictions)
    40
    >>> validation.save("validation")  # then open validation/report.html
    """

    _description: str = ""

    def save(self, folder: StrPath, *, overwrite: bool = False) -> None:
        """Write predictions.csv, the figures, report.html and summary.json.

        Parameters
        ----------
        folder
            It is made if need be.
        overwrite
            Replace a validation that it holds.
        """
        from grbstat.redshift.report import FILES, KIND, write_validation

        with claim(folder, KIND, FILES, overwrite=overwrite) as held:
            write_validation(self, held)

    def __repr__(self) -> str:
        return self._description


def validate(
    catalog: Source,
    *,
    protocol: str = "nested",
    features: Sequence[str] | None = None,
    include: Sequence[str] | None = None,
    formulas: Formulas | None = None,
    imputations: int | None = None,
    folds: int = 10,
    repeats: int | None = None,
    seed: int = 1,
    workers: Workers = None,
    progress: bool = True,
) -> Validation:
    """Cross-validate the redshift model on a catalogue.

    Parameters
    ----------
    catalog, features, include, formulas, imputations, seed
        As for `train`.
    protocol
        ``"nested"`` trains a whole model without each fold and scores every long burst: the
        accuracy to expect. ``"paper"`` follows Dainotti et al. (2024), whose last stages use the
        true redshift.
    folds
        The number of folds.
    repeats
        How many times ``"paper"`` repeats its cross-validation; 100 by default.
    workers
        A number of processes, a Dask address or a client. The result does not depend on it.
    progress
        Show progress on standard error.

    Returns
    -------
    Validation

    Examples
    --------
    >>> from grbstat import redshift
    >>> options = {"features": ["log10_Fa"], "imputations": 1, "folds": 2, "progress": False}
    >>> metrics = redshift.validate(redshift.simulate(60), **options).metrics
    >>> metrics["rmse_log"] < metrics["rmse_log_mean"]  # better than predicting the mean
    True
    """
    plan = call(
        "plan_validation",
        packed=True,
        catalog=as_table(catalog),
        protocol=protocol,
        features=features,
        include=include,
        formulas=formulas,
        imputations=imputations,
        folds=folds,
        repeats=repeats,
        seed=seed,
    )
    if workers is None and call("count_work", plan=plan) < _WORTH_WORKERS:
        workers = 1
    outcomes = parallel_map(
        partial(_run_job, plan),
        range(1, call("count_jobs", plan=plan) + 1),
        workers=workers,
        progress="Cross-validating" if progress else None,
    )
    for message in dict.fromkeys(message for _, messages in outcomes for message in messages):
        warnings.warn(message, stacklevel=2)
    packed = call("finish_validation", packed=True, plan=plan, results=[r for r, _ in outcomes])
    result = call("as_plain", validation=packed)
    result["predictions"] = by_burst(result["predictions"], like=catalog)
    result["notes"] = tuple(result["notes"])
    for name in ("weights", "importance", "groups", "stages", "lasso", "imputation"):
        if result.get(name) is not None:
            result[name] = result[name].set_index(result[name].columns[0])
    description = "\n".join(call("describe_validation", validation=packed))
    return Validation(**result, _description=description)


def _run_job(plan: Packed, job: int, _seed: int) -> tuple[Packed, list[str]]:
    # The plan holds each job's seed, so that R alone gives the same result.
    return call_quietly("run_job", packed=True, plan=plan, job=job)
