"""The result of a fit, with its figures and files."""

from __future__ import annotations

import shutil
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grbstat import storage
from grbstat.afterglow.results import closure, plateau, saving
from grbstat.afterglow.results.curves import spectrum
from grbstat.afterglow.results.posterior import Functions, Posterior
from grbstat.afterglow.results.targets import in_seconds
from grbstat.afterglow.results.typesetting import of_interest
from grbstat.errors import InputError, MissingDependencyError
from grbstat.storage import StrPath

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from grbstat.afterglow.inference.gp.kernels import Kernel


class Fit(Posterior):
    """A posterior, with the data and settings that gave it. `fit` and `load` return one.

    Attributes
    ----------
    name
        The burst's name.
    data
        The photometry as fitted. Its ``notes`` count the rows that were cut or changed.
    samples
        Equally weighted samples of the free, fixed and derived parameters, in linear units.
    log_likelihood
        ln L of each sample.
    log_evidence, log_evidence_error
        ln Z and its standard error.
    verdict, residuals
        Whether the model describes the data, and how it meets each point.
    seed, settings, versions
        What it takes to repeat the fit.
    diagnostics
        ``effective_samples``, ``calls``, ``seconds``, ``resumed`` and ``nested_log_evidence``.
    warnings
        Reasons for care in quoting the result.
    at_hand
        For grbstat's own use: results that need not be worked out again.

    Examples
    --------
    >>> from grbstat import afterglow
    >>> data = afterglow.simulate(seed=1).select(bands="1 keV", t_min="3 d")  # after the jet break
    >>> curve = afterglow.models.BrokenPowerLaw(breaks=0)
    >>> fit = afterglow.fit(data, curve, priors={"beta": 1.2}, seed=1, progress=False)
    >>> median, lower, upper = fit.summary().loc["alpha_1"]
    >>> 2 < median < 3
    True
    >>> fit.predict(["30 d", "60 d"], "1 keV", unit="uJy").columns.tolist()
    ['t', 'nu', 'median', 'lower', 'upper']
    >>> fit.plot().savefig("light_curve.png")
    """

    def closure(self) -> pd.DataFrame:
        """Return a row for each closure relation on each segment of a `BrokenPowerLaw`.

        The segment has its ``t_start``, ``t_stop``, ``alpha`` and ``beta``, and the relation its
        ``phase``, ``medium`` and ``spectrum``. ``holds`` says whether the two agree, and ``p``,
        ``p_lower`` and ``p_upper`` (95%) for what electron index.
        """
        return closure.closure(self)

    def plateau(self, regime: str | None = None, *, segment: int | None = None) -> pd.DataFrame:
        """Return the end of a `BrokenPowerLaw`'s plateau, as a row that ``redshift.read`` takes.

        Parameters
        ----------
        regime
            ``"xray"`` for the flux in 0.3-10 keV, or ``"optical"`` for νF_ν in the R band. By
            default, that of the best-observed band.
        segment
            The plateau's number, from 1. By default, the flattest that ends in a steeper decay.
        """
        return plateau.plateau(self, regime, segment)

    def plot(
        self,
        bands: Sequence[str] | None = None,
        *,
        ax: Axes | None = None,
        offsets: Mapping[str, float] | bool = True,
        gp: bool = False,
        components: bool = True,
    ) -> Figure:
        """Draw the light curves on one pair of axes, in days and mJy.

        Parameters
        ----------
        bands
            Those to draw; by default all, up to the 36 with the most points.
        ax
            Your own axes to draw on.
        offsets
            A factor for each band. True chooses them to part the bands, and False uses none.
        gp
            Draw the model plus the Gaussian process as well.
        components
            Draw each component of the model, if it has several.

        Returns
        -------
        matplotlib.figure.Figure
        """
        from grbstat.afterglow.results.plots.overview import plot_overview

        if isinstance(offsets, Mapping):
            offsets = {self.data.find_band(band): factor for band, factor in offsets.items()}
        factors = None if offsets is True else offsets or {}
        table, has_gp = self.data.table, gp and self.settings["likelihood"] == "gp"
        return plot_overview(
            table, self.curves, self._bands(bands), ax, factors, has_gp, components
        )

    def plot_sed(
        self,
        t: Any,
        *,
        ax: Axes | None = None,
        window: float = 3.0,
        function: Functions | None = None,
        kernel: Kernel | None = None,
    ) -> Figure:
        """Draw the spectrum at one or more times, in Hz and mJy.

        Parameters
        ----------
        t, function, kernel
            As for `predict`.
        ax
            Your own axes to draw on.
        window
            Each band's point nearest in time, if within this factor, is moved to that time along
            the model, and loses the host's light.

        Returns
        -------
        matplotlib.figure.Figure
        """
        from grbstat.afterglow.results.plots.spectra import plot_spectra

        if not window >= 1:
            raise InputError(f"window is a factor in time, of at least 1, not {window!r}.")
        predictor = self.with_code(function, kernel).predictor
        return plot_spectra([spectrum(predictor, each, window) for each in in_seconds(t).flat], ax)

    def plot_corner(
        self,
        names: Sequence[str] | None = None,
        *,
        truths: Mapping[str, float] | None = None,
        **options: Any,
    ) -> Figure:
        """Draw the posterior in pairs of parameters.

        Parameters
        ----------
        names
            The parameters; by default, the free ones but for nuisances.
        truths
            Values to mark, by name, in linear units.
        **options
            For ``corner.corner``.

        Returns
        -------
        matplotlib.figure.Figure
            The panels of n parameters are ``np.reshape(figure.axes, (n, n))``.
        """
        from grbstat.afterglow.results.plots.corner import plot_corner

        if names is None:
            names = of_interest(self.parameters[name] for name in self.names)
        if not len(names) or not set(names) <= set(self.samples):
            raise InputError(f"Choose parameters among {', '.join(self.samples)}; got {names}.")
        chosen = [self.parameters[name] for name in names]
        return plot_corner(self.samples, chosen, truths or {}, options)

    def plot_light_curves(self, bands: Sequence[str] | None = None) -> Figure:
        """Draw a panel for each band: the data, posterior draws, Gaussian process and residuals.

        Parameters
        ----------
        bands
            As for `plot`.

        Returns
        -------
        matplotlib.figure.Figure
        """
        from grbstat.afterglow.results.plots.light_curves import plot_light_curves

        has_gp = self.settings["likelihood"] == "gp"
        return plot_light_curves(self.data.table, self.curves, self._bands(bands), has_gp)

    def _bands(self, bands: Sequence[str] | None) -> list[str]:
        from grbstat.afterglow.results.plots.light_curves import MOST_BANDS

        if bands is None:
            fullest = self.data.table["band"].value_counts().index[:MOST_BANDS]
            return [band for band in self.data.bands if band in fullest]
        if not len(bands):
            raise InputError(f"Choose bands among {', '.join(self.data.bands)}.")
        return list(
            dict.fromkeys(map(self.data.find_band, [bands] if isinstance(bands, str) else bands))
        )

    def save(self, folder: StrPath, *, overwrite: bool = False) -> None:
        """Write the samples, data, figures and report.html to a folder that `load` reads.

        Parameters
        ----------
        folder
            It is made if need be.
        overwrite
            Replace a fit that it holds.
        """
        with storage.claim(folder, saving.KIND, saving.FILES, overwrite=overwrite) as claimed:
            write_fit(self, claimed)

    def to_arviz(self) -> Any:
        """Return the samples as one chain of ArviZ data, with ln L as ``total_log_likelihood``."""
        try:
            import arviz
        except ImportError:
            raise MissingDependencyError("Install ArviZ first: pip install arviz") from None
        varying = self.samples.loc[:, self.samples.nunique() > 1]
        groups: dict[str, Any] = {
            "posterior": {name: column.to_numpy()[None] for name, column in varying.items()},
            "sample_stats": {"total_log_likelihood": self.log_likelihood[None]},
        }
        old = arviz.__version__.startswith("0.")
        result = arviz.from_dict(**groups) if old else arviz.from_dict(groups)
        result.posterior.attrs.update(log_evidence=self.log_evidence, name=self.name)
        return result

    def __repr__(self) -> str:
        return f"<Fit of {self.headline()}>"

    def __str__(self) -> str:
        verdict, *findings = self.verdict_lines()
        table = self.summary().rename_axis(None).to_string(float_format="{:.4g}".format)
        head = [verdict, *(f"- {text}" for text in findings), self.headline()]
        warnings = (f"Warning: {warning}" for warning in self.warnings)
        return "\n".join([*head, "Medians and 95% intervals:", table, *warnings])

    def _repr_html_(self) -> str:
        from grbstat.report import html_table

        verdict, *findings = map(escape, self.verdict_lines())
        head = f"<p><b>{verdict}</b></p>" + "".join(f"<p>{text}</p>" for text in findings)
        head += f"<p>{escape(self.headline())}. Medians and 95% intervals:</p>"
        warnings = "".join(f"<p><b>Warning.</b> {escape(text)}</p>" for text in self.warnings)
        return head + html_table(self.summary().rename_axis(None)) + warnings


def write_fit(fit: Fit, folder: Path) -> None:
    """Write a fit to a claimed folder. What was there stays whole until the new files are."""
    from grbstat.afterglow.results import report

    staging = folder / ".writing"
    try:
        saving.write_data(fit, staging)
        figures = fit.plot(), fit.plot_light_curves(), fit.plot_corner(report.corner_names(fit))
        report.write_report(
            fit, dict(zip(saving.FIGURES, figures, strict=True)), staging / saving.REPORT
        )
        (folder / storage.SUMMARY).unlink(missing_ok=True)
        for name in (*saving.FILES, storage.SUMMARY):
            if (staging / name).exists():
                (staging / name).replace(folder / name)
            else:
                (folder / name).unlink(missing_ok=True)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def load(
    folder: StrPath, *, function: Functions | None = None, kernel: Kernel | None = None
) -> Fit:
    """Read a saved fit. No code in the folder runs, and the original files are not needed.

    Parameters
    ----------
    folder
        Where ``fit(out=)``, `Fit.save` or the command line saved it.
    function, kernel
        Your own, if the fit had them. They are needed again only to predict.

    Returns
    -------
    Fit

    Examples
    --------
    >>> from grbstat import afterglow
    >>> data = afterglow.simulate(seed=1).select(bands="1 keV", t_min="3 d")
    >>> curve = afterglow.models.BrokenPowerLaw(breaks=0)
    >>> fit = afterglow.fit(data, curve, priors={"beta": 1.2}, out="fit", progress=False)
    >>> afterglow.load("fit").log_evidence == fit.log_evidence
    True
    """
    return saving.read_fit(storage.as_path(folder), Fit).with_code(function, kernel)
