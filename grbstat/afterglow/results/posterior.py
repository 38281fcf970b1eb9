"""The numbers of a fit: its samples, and all that follows from them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self
from warnings import warn

import numpy as np
import pandas as pd

from grbstat.afterglow.data import Photometry
from grbstat.afterglow.inference.gp.kernels import KERNELS, Kernel
from grbstat.afterglow.inference.problem import Problem
from grbstat.afterglow.models.function import Model
from grbstat.afterglow.models.parameter import Parameter
from grbstat.afterglow.models.priors import Prior, parse_prior
from grbstat.afterglow.models.rebuilding import parts_of
from grbstat.afterglow.results import energetics, targets
from grbstat.afterglow.results.curves import Curves, light_curves
from grbstat.afterglow.results.prediction import DRAWS, Predictor, conversion
from grbstat.afterglow.results.residuals import residuals
from grbstat.afterglow.results.verdict import Verdict, judge
from grbstat.arrays import Floats
from grbstat.errors import InputError

#: A user's function of (t, nu, **parameters), a `Model` of one, or several in the model's order.
Functions = Callable[..., Any] | Model | Sequence[Callable[..., Any] | Model]

_NOT_JUDGED = "The model has not been judged, since its code was not saved with this older fit."


@dataclass(frozen=True, eq=False, repr=False)
class Posterior:
    """A posterior, with the data and settings that gave it. `Fit` adds its figures and files."""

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
    #: Whichever of `problem`, `curves`, `verdict` and `residuals` need not be worked out.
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
        return self.samples[list(self.problem.names)].to_numpy()

    @cached_property
    def problem(self) -> Problem:
        """The posterior that was sampled. A loaded fit rebuilds it from its settings."""
        return Problem.from_settings(self.data, self.settings)

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        """The unit and symbol of each column of `samples`, and whether it is a nuisance.

        ``is_log`` says whether it is best shown as a logarithm in this fit.
        """
        described, priors, found = self.problem.parameters.described, self.priors, {}
        for name, values in self.samples.items():
            own = described.get(str(name)) or Parameter(str(name))
            is_log = own.is_log or (own.name in priors and priors[own.name].is_log)
            found[own.name] = replace(own, is_log=is_log and bool((values > 0).all()))
        return found

    @cached_property
    def verdict(self) -> Verdict:
        """Whether the model itself describes the data: ``adequate``, and its ``findings``."""
        return judge(self.problem, self.x)

    @cached_property
    def residuals(self) -> pd.DataFrame:
        """A row for each point: the model, the residual, and its leave-one-out score."""
        return residuals(self.problem, self.x)

    @cached_property
    def curves(self) -> Curves:
        """The light curves of 100 samples and of the Gaussian process."""
        return light_curves(self.predictor)

    @cached_property
    def predictor(self) -> Predictor:
        """What `predict` uses, which keeps the Gaussian process's factorisations.

        :meta private:
        """
        return Predictor(self.problem, self.x[self._spread(DRAWS)])

    @property
    def has_code(self) -> bool:
        """Whether the model can be evaluated. A user's function or kernel is never saved."""
        model = self.settings["model"]
        is_own = any("function" in part for part in parts_of(model))
        is_own |= self.settings["kernel"] not in (None, *KERNELS)
        return "problem" in self.at_hand or not is_own

    @property
    def is_adequate(self) -> bool | None:
        """The verdict's ``adequate``, or None for a fit by 0.1.0 that lacks its user's code."""
        return self.verdict.adequate if "verdict" in vars(self) or self.has_code else None

    def verdict_lines(self) -> list[str]:
        """Return the verdict in a sentence, and then each finding."""
        if self.is_adequate is None:
            return [_NOT_JUDGED]
        verdict = (
            self.verdict.headline().partition(". ")[0].rstrip(".")
        )  # without its worst finding
        return [f"{verdict}.", *self.verdict.findings]

    def with_code(self, function: Functions | None = None, kernel: Kernel | None = None) -> Self:
        """Return a loaded fit with your own code, which was not saved.

        Parameters
        ----------
        function
            The function of your `Model`, or a list of them in the model's order.
        kernel
            Your `Kernel`.

        Raises
        ------
        InputError
            If they do not give the ln L that the fit recorded.
        """
        if function is None and kernel is None:
            return self
        listed = function if isinstance(function, Sequence) else [function] * (function is not None)
        functions: Any = [each.function if isinstance(each, Model) else each for each in listed]
        settings, model = self.settings, self.settings["model"]
        if kernel is not None and "function" in model:  # see `version_1.upgraded`
            own = [name for name in model["parameters"] if name not in kernel.priors]
            settings = settings | {"model": model | {"parameters": own}}
        problem = Problem.from_settings(self.data, settings, functions, kernel)
        some = self._spread(3)
        found = [
            problem.log_likelihood(row)
            for row in self.samples[list(problem.names)].to_numpy()[some]
        ]
        if not np.allclose(found, self.log_likelihood[some], rtol=1e-4, atol=0.01):
            raise InputError(
                f"This is not the code that was fitted: it gives ln L = {found[0]:.6g} where the "
                f"fit has {self.log_likelihood[0]:.6g}."
            )
        return replace(self, at_hand={**self.at_hand, "problem": problem})

    def __getstate__(self) -> dict[str, Any]:
        # What needs the model stands in for it, so that a fit pickles whatever its model was.
        judged = ("verdict", "residuals") * (self.is_adequate is not None)
        at_hand = {name: getattr(self, name) for name in ("curves", *judged)}
        state = {k: v for k, v in vars(self).items() if k not in ("problem", "predictor")}
        return state | at_hand | {"at_hand": at_hand}

    def summary(self, level: float = 0.95, *, xi_N: float | None = None) -> pd.DataFrame:
        """Return each parameter's ``median``, and the ends of its central interval.

        Parameters
        ----------
        level
            The probability between ``lower`` and ``upper``.
        xi_N
            Rescale the energies, the density, ε_e and ε_B to this ξ_N, which leaves every flux as
            it is. Most published values are for 1.
        """
        samples = self.samples if xi_N is None else self.samples_at(xi_N)
        return intervals(samples, level).rename_axis("parameter")

    def samples_at(self, xi_N: float = 1.0) -> pd.DataFrame:
        """Return `samples` rescaled to another fraction of accelerated electrons.

        Parameters
        ----------
        xi_N
            That fraction, ξ_N. Most published values are for 1.
        """
        energetics.jet_of(self.problem.whole)
        return energetics.rescaled(self.samples, xi_N)

    def efficiency(self, E_gamma_iso: Any, level: float = 0.95, *, xi_N: float = 1.0) -> pd.Series:
        """Return the radiative efficiency E_γ,iso / (E_γ,iso + E_iso), with E_iso before injection.

        Parameters
        ----------
        E_gamma_iso
            The prompt emission's isotropic energy, in erg or as a quantity.
        level, xi_N
            As for `summary`.

        Returns
        -------
        pandas.Series
            Its ``median``, ``lower`` and ``upper``.
        """
        energetics.jet_of(self.problem.whole)
        values = energetics.efficiency(self.samples, E_gamma_iso, xi_N)
        return intervals(values.to_frame(f"efficiency at xi_N = {float(xi_N):g}"), level).iloc[0]

    def breaks(self, t: Any, level: float = 0.95) -> pd.DataFrame:
        """Return the jet's observed ``nu_a``, ``nu_m``, ``nu_c`` [Hz] and ``peak_flux`` [mJy].

        There is a row for each time and quantity, with its ``median``, ``lower`` and ``upper``.

        Parameters
        ----------
        t, level
            As for `predict`.
        """
        jet, some = energetics.jet_of(self.problem.whole), self.samples.iloc[self._spread(DRAWS)]
        return intervals(energetics.breaks(jet, some, targets.in_seconds(t).ravel()), level)

    def predict(
        self,
        t: Any,
        nu: Any,
        *,
        level: float = 0.95,
        gp: bool | None = None,
        component: str | None = None,
        unit: str = "mJy",
        function: Functions | None = None,
        kernel: Kernel | None = None,
    ) -> pd.DataFrame:
        """Return the flux: ``t`` [s], ``nu`` [Hz], ``median``, ``lower`` and ``upper``.

        Like the data as fitted, it is free of Galactic dust and X-ray absorption.

        Parameters
        ----------
        t
            Times since the burst: seconds, quantities, or texts like ``"30 d"``.
        nu
            Hz, quantities, or texts like ``"6 GHz"``, ``"R"`` or ``"0.3-10 keV"``. It broadcasts
            against `t`.
        level
            The probability between ``lower`` and ``upper``. A measurement's own noise is not in it.
        gp
            Add the Gaussian process, for what a telescope will see. That is the default, except
            for one component.
        component
            The label of one part of the model, such as ``"jet"`` or ``"host"``.
        unit
            A flux density such as ``"uJy"``, ``"AB"`` for magnitudes, or ``"erg/cm2/s"`` for the
            flux in an energy band.
        function, kernel
            Your own, if the fit had them and was loaded.
        """
        if gp and component is not None:
            raise InputError("The Gaussian process belongs to the whole model, not to a component.")
        rows, chances = targets.target_rows(t, nu, self.data.table), _probabilities(level)
        convert, predictor = conversion(unit, rows), self.with_code(function, kernel).predictor
        if predictor.in_lyman_forest(rows).any():
            warn("Blueward of Lyman α, this is the flux before hydrogen absorbs it.", stacklevel=2)
        with_gp = component is None and (gp is None or bool(gp))
        median, *ends = convert(predictor.quantiles(rows, chances, with_gp, component))
        return rows[["t", "nu"]].assign(
            median=median, lower=np.minimum(*ends), upper=np.maximum(*ends)
        )

    def headline(self) -> str:
        """Return the name, the size of the data, the likelihood and the evidence on one line."""
        return (
            f"{self.name}: {len(self.data)} points, {self.settings['likelihood']} likelihood, "
            f"ln Z = {self.log_evidence:.2f} ± {self.log_evidence_error:.2f}"
        )

    def _spread(self, most: int) -> Any:
        count = len(self.samples)
        return np.linspace(0, count - 1, min(most, count)).astype(int)


def intervals(samples: pd.DataFrame, level: float = 0.95) -> pd.DataFrame:
    """Return a row for each column: its ``median``, ``lower`` and ``upper``."""
    table = samples.quantile(_probabilities(level)).T
    return table.set_axis(["median", "lower", "upper"], axis=1)


def _probabilities(level: float) -> list[float]:
    if not 0 < level < 1:
        raise InputError(f"level is a probability such as 0.95, not {level!r}.")
    return [0.5, (1 - level) / 2, (1 + level) / 2]
