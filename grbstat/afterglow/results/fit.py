"""The result of a fit."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any

import pandas as pd

from grbstat.afterglow.inference.problem import Problem
from grbstat.afterglow.models.parameter import Parameter
from grbstat.afterglow.models.priors import Prior, parse_prior
from grbstat.afterglow.results.curves import Curves, light_curves
from grbstat.arrays import Floats
from grbstat.errors import InputError, MissingDependencyError

if TYPE_CHECKING:
    from collections.abc import Sequence

    from matplotlib.figure import Figure

    from grbstat.afterglow.data import Photometry
    from grbstat.storage import StrPath

_CURVE_DRAWS = 100


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """A posterior, with the data and settings that gave it.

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
    seed, settings, versions
        What it takes to repeat the fit.
    diagnostics
        ``effective_samples``, ``calls``, ``seconds``, ``resumed`` and ``nested_log_evidence``.
    warnings
        Reasons for care in quoting the result.
    at_hand
        Whichever of `problem` and `curves` need not be worked out again.
    """

    name: str
    data: Photometry
    samples: pd.DataFrame
    log_likelihood: Floats
    log_evidence: float
    log_evidence_error: float
    seed: int
    settings: dict[str, Any]
    diagnostics: dict[str, Any]
    warnings: tuple[str, ...]
    versions: dict[str, str]
    at_hand: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        vars(self).update(self.at_hand)

    @property
    def names(self) -> tuple[str, ...]:
        """The free parameters."""
        return tuple(self.settings["priors"])

    @property
    def priors(self) -> dict[str, Prior]:
        """The prior of each free parameter."""
        parsed = {name: parse_prior(prior) for name, prior in self.settings["priors"].items()}
        return {name: prior for name, prior in parsed.items() if isinstance(prior, Prior)}

    @property
    def x(self) -> Floats:
        """The samples of the free parameters, as rows for `problem`."""
        return self.samples[list(self.names)].to_numpy()

    @cached_property
    def problem(self) -> Problem:
        """The posterior that was sampled. A loaded fit rebuilds it from its settings."""
        return Problem.from_settings(self.data, self.settings)

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        """The unit and symbol of each column of `samples`, and whether it is a nuisance."""
        described = self.problem.parameters.described
        return {name: described.get(name) or Parameter(name) for name in self.samples}

    @cached_property
    def curves(self) -> Curves:
        """The light curves of 100 samples and of the process, computed when first needed."""
        return light_curves(self.problem, self.x[:_CURVE_DRAWS])

    def __getstate__(self) -> dict[str, Any]:
        # The curves stand in for the model, so that a fit pickles whatever its model was.
        at_hand = {"curves": self.curves}
        state = {name: value for name, value in vars(self).items() if name != "problem"}
        return state | at_hand | {"at_hand": at_hand}

    def summary(self, level: float = 0.95) -> pd.DataFrame:
        """Return each parameter's ``median``, and the ends of its central interval.

        Parameters
        ----------
        level
            The probability between ``lower`` and ``upper``.
        """
        if not 0 < level < 1:
            raise InputError(f"level is a probability such as 0.95, not {level!r}.")
        table = self.samples.quantile([0.5, (1 - level) / 2, (1 + level) / 2]).T
        return table.set_axis(["median", "lower", "upper"], axis=1).rename_axis("parameter")

    def plot_corner(
        self, names: Sequence[str] | None = None, *, truths: dict[str, float] | None = None
    ) -> Figure:
        """Draw the posterior in pairs of `names`: by default, the model's free parameters."""
        from grbstat.afterglow.results.plots.corner import plot_corner

        return plot_corner(self, names, truths or {})

    def plot_light_curves(self, bands: Sequence[str] | None = None) -> Figure:
        """Draw each band's data, posterior draws, process and residuals."""
        from grbstat.afterglow.results.plots.light_curves import plot_light_curves

        return plot_light_curves(self, bands)

    def save(self, folder: StrPath, *, overwrite: bool = False) -> None:
        """Write the samples, data, figures and report.html to a folder that `load` reads."""
        from grbstat import storage
        from grbstat.afterglow.results import saving

        with storage.claim(folder, saving.KIND, saving.FILES, overwrite=overwrite) as claimed:
            saving.write_fit(self, claimed)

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

    def headline(self) -> str:
        """Return the name, the size of the data, the likelihood and the evidence on one line."""
        return (
            f"{self.name}: {len(self.data)} points, {self.settings['likelihood']} likelihood, "
            f"ln Z = {self.log_evidence:.2f} ± {self.log_evidence_error:.2f}"
        )

    def __repr__(self) -> str:
        return f"<Fit of {self.headline()}>"

    def __str__(self) -> str:
        table = self.summary().rename_axis(None).to_string(float_format="{:.4g}".format)
        warnings = (f"Warning: {warning}" for warning in self.warnings)
        return "\n".join([self.headline(), "Medians and 95% intervals:", table, *warnings])

    def _repr_html_(self) -> str:
        from grbstat.report import html_table

        warnings = "".join(f"<p><b>Warning.</b> {escape(text)}</p>" for text in self.warnings)
        head = f"<p>{escape(self.headline())}. Medians and 95% intervals:</p>"
        return head + html_table(self.summary().rename_axis(None)) + warnings
