"""A validation's folder: its tables, figures, report and summary."""

from __future__ import annotations

from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from grbstat.figures import save_figure
from grbstat.redshift import plots
from grbstat.redshift.scores import Scores
from grbstat.report import Report
from grbstat.storage import SUMMARY, write_csv, write_summary

_TABLES = ("weights", "importance", "groups", "stages", "lasso", "imputation")
_PAPER_FIGURES = ("corrections", "training_and_test", "features", "missing", "lasso")

#: Everything that `write_validation` replaces or removes.
KIND = "redshift validation"
FILES = (
    "predictions.csv",
    "report.html",
    *(f"{name}.{kind}" for name in ("predictions", *_PAPER_FIGURES) for kind in ("png", "pdf")),
)
_NESTED = (
    "Each burst was predicted by a model trained, imputed and calibrated without it, and every "
    "long burst is scored. Expect this accuracy for bursts like these whose redshift is unknown. "
    "rmse_log is in log10(1+z), and rmse_log_mean is what always predicting the mean would give."
)
_PAPER = (
    "The stages marked uses_true_z drop or move each prediction according to the burst's measured "
    "redshift, so a burst without one cannot have their accuracy. r_shuffled is what the same "
    "stage makes of predictions dealt out at random. For the accuracy to expect, use the nested "
    "protocol."
)


def write_validation(validation: Scores, folder: Path) -> None:
    """Write everything into a folder that the caller holds; summary.json goes last."""
    (folder / SUMMARY).unlink(missing_ok=True)
    for stale in (f"{name}.{kind}" for name in _PAPER_FIGURES for kind in ("png", "pdf")):
        (folder / stale).unlink(missing_ok=True)
    write_csv(folder / "predictions.csv", validation.predictions, index=True)
    _report(validation, folder).write(folder / "report.html")
    tables = {
        name: table.reset_index().to_dict("list")
        for name in _TABLES
        if (table := getattr(validation, name)) is not None
    }
    content = {name: getattr(validation, name) for name in ("metrics", "settings", "notes")}
    write_summary(folder, KIND, content | tables)


def _report(validation: Scores, folder: Path) -> Report:
    report = Report(f"Redshift validation: {validation.settings['protocol']} protocol")

    def show(name: str, figure: Figure, caption: str) -> None:
        report.figure(save_figure(figure, folder / name), caption)

    report.heading("Accuracy")
    if validation.stages is None:
        report.text(_NESTED)
        report.table(pd.DataFrame([validation.metrics]), index=False)
        if validation.groups is not None:
            report.table(validation.groups.reset_index(), index=False)
    else:
        report.warning(_PAPER)
        columns = ["uses_true_z", "n", "r", "r_shuffled", "rmse", "rmse_log", "bias", "mad"]
        report.table(validation.stages[columns].reset_index(), index=False)
    caption = "Predicted against measured redshift, and what the predictions depend on."
    show("predictions", plots.predictions(validation), caption)

    if validation.missing is not None and validation.imputation is not None:
        caption = "Before and after the 2σ cut and the regional bias correction."
        show("corrections", plots.corrections(validation), caption)
        caption = "The ensemble on the bursts that it was fitted to, and on the other 10%."
        show("training_and_test", plots.training_and_test(validation), caption)
        report.heading("The sample")
        matrix = plots.scatter_matrix(
            validation.predictions, features=list(validation.missing.columns[:-1])
        )
        show("features", matrix, "The imputed features. Stars mark r at 10%, 5% and 1%.")
        show("missing", plots.missing(validation.missing), "Features that are missing together.")
        report.text("Kolmogorov-Smirnov tests of the observed values against the imputed ones:")
        report.table(validation.imputation.reset_index(), index=False)
    if validation.lasso is not None:
        show("lasso", plots.lasso(validation.lasso), "LASSO at lambda.1se.")

    report.heading("The ensemble")
    report.table(validation.weights.reset_index(), index=False)
    report.text(f"Features: {', '.join(validation.settings['features'])}.")
    report.text(f"Folds: {validation.settings['folds']}. Seed: {validation.settings['seed']:.0f}.")
    for note in validation.notes:
        report.text(note)
    return report
