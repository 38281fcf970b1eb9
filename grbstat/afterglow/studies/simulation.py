"""Synthetic bursts: the design of Aksulu et al. (2020, Section 3), or a user's own sampling."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from grbstat.afterglow.data import Photometry, read
from grbstat.afterglow.inference.gp.points import DETECTION_SIGMA, is_faint
from grbstat.afterglow.inference.mean import Mean
from grbstat.afterglow.inference.motion import Motion, imaged
from grbstat.afterglow.inference.parameters import Parameters, in_use
from grbstat.afterglow.models.absorption import needed_hydrogen
from grbstat.afterglow.models.component import Component, Sum
from grbstat.afterglow.models.jet import Jet
from grbstat.afterglow.models.jet.reverse import ReverseShock
from grbstat.afterglow.models.priors import LogUniform, Uniform
from grbstat.afterglow.models.regimes import regime_of
from grbstat.arrays import Floats, Mask
from grbstat.errors import InputError
from grbstat.seeds import require_seed

#: The fiducial burst of Aksulu et al. (2020). Its ε_e of 0.1 is this ε̄_e at p = 2.4.
FIDUCIAL = {
    "theta_0": 0.1,
    "E_iso": 1e53,
    "n_0": 1.0,
    "theta_obs_ratio": 0.3,
    "p": 2.4,
    "eps_B": 0.01,
    "eps_e_bar": 0.1 * 0.4 / 1.4,
    "xi_N": 0.1,
}
#: Their jet has no initial Lorentz factor. This one's afterglow peaks within a minute.
_LORENTZ_FACTOR = {"Gamma_0": 300.0}
_REVERSE_SHOCK = {"eps_B_reverse": 0.1, "R_e": 1.0, "g": 2.2, "duration": 30.0}
#: Where their Table 1, for synthetic bursts, differs from the default priors.
SYNTHETIC_PRIORS = {
    "E_iso": LogUniform(1e50, 1e55),
    "p": Uniform(1.5, 3.0),
    "eps_e_bar": LogUniform(1e-4, 10.0),
}
SYSTEMATICS = ("scintillation", "flare", "offset")
DEFAULT_Z = 1.0

# They give the errors and the number of epochs, but no frequencies or times.
_ERRORS = {8.5e9: 0.10, 4.5e14: 0.02, 2.4e17: 0.10}
_EPOCHS = np.geomspace(1e4, 1e7, 10)
_BRIGHTNESS_RANGE = 1.0  # dex
_MOST_DRAWS = 200_000


def simulate(
    jet: Component | None = None,
    parameters: Mapping[str, Any] | None = None,
    *,
    like: Any = None,
    systematics: Iterable[str] = (),
    random: bool = False,
    seed: int = 0,
) -> Photometry:
    """Observe a jet with noise. The result's ``notes`` give the true parameters.

    Parameters
    ----------
    jet
        The model; by default a top hat in a uniform medium, at the redshift of `like` or z = 1.
    parameters
        Values, or priors to draw them from, in the units of `Jet`. The others are those of the
        fiducial burst of Aksulu et al. (2020). Give ``theta_obs`` or ``theta_obs_ratio``.
    like
        Photometry, or a file, whose times, bands and errors to use, with those of any astrometry
        that it has. The default is ten epochs from 10⁴ to 10⁷ s at 8.5 GHz, 4.5 × 10¹⁴ Hz and 1
        keV, with errors of 10%, 2% and 10%.
    systematics
        Any of ``"scintillation"`` (40% in the radio until 10 days, and less after), ``"flare"`` (a
        factor of 2 to 5 in X-rays) and ``"offset"`` (0.05 dex in each band's calibration).
    random
        Draw the other parameters from Table 1 of Aksulu et al. (2020). With `like`, only a burst of
        about that brightness is kept.
    seed
        The same seed gives the same burst and noise.

    Returns
    -------
    Photometry

    Examples
    --------
    >>> from grbstat import afterglow
    >>> jet = afterglow.Jet(z=2.0, medium="wind")
    >>> data = afterglow.simulate(jet, {"p": 2.2}, systematics=["flare"], seed=1)
    >>> len(data), len(data.bands)
    (30, 3)
    """
    like = like if like is None or isinstance(like, Photometry) else read(like)
    jet = jet or default_jet(like)
    chosen = dict(parameters or {})
    if random:
        chosen = synthetic_priors(jet, chosen) | chosen
    elif any(isinstance(part, Jet) for part in jet.parts):
        angle = {} if "theta_obs" in chosen else {"theta_obs_ratio": None}
        usual = FIDUCIAL | _LORENTZ_FACTOR | _REVERSE_SHOCK
        chosen = {k: usual[k] for k in in_use(jet, angle | chosen) if k in usual} | chosen
    return Simulator(jet, chosen, like, systematics).draw(seed)[0]


def default_jet(like: Photometry | None) -> Jet:
    """Return the jet of a simulation that names none."""
    return Jet(z=(like and like.z) or DEFAULT_Z)


def synthetic_priors(model: Component, chosen: Mapping[str, Any]) -> dict[str, Any]:
    """Return what Table 1 changes in a jet's priors; a user's model keeps its own."""
    if not any(isinstance(part, Jet) for part in model.parts):
        return {}
    return {k: prior for k, prior in SYNTHETIC_PRIORS.items() if k in in_use(model, chosen)}


def with_method(model: Component, method: str) -> Component:
    """Return a model whose jet, if it has one, is computed by this method."""
    parts = [
        replace(p, method=method) if isinstance(p, Jet | ReverseShock) else p for p in model.parts
    ]
    return Sum(parts) if len(parts) > 1 else parts[0]


class Simulator:
    """Draws bursts from a model's priors, with `priors` on top, and observes them.

    The default plan has only fractional errors, so brightness makes no difference to it and
    every draw is kept. A user's errors and limits suit bursts about as bright as their own, so with
    `like` a burst is kept only if its measured fluxes are, at the median detection, within a factor
    of ten of those. A selection on the data alone changes no posterior, so intervals from the whole
    prior stay calibrated.
    """

    def __init__(
        self,
        model: Component,
        priors: Mapping[str, Any],
        like: Photometry | None = None,
        systematics: Iterable[str] = (),
    ) -> None:
        self._plan = schedule(like)
        self._model = model = model.suited_to(self._plan)
        self._systematics = (systematics,) if isinstance(systematics, str) else tuple(systematics)
        self._parameters = Parameters.of(model, priors)
        if hydrogen := needed_hydrogen(model, self._plan):
            model = Sum([model, *hydrogen])
        self._mean = Mean.of(model, self._plan).program(self._parameters)
        # Most draws are far too bright or faint, which the table shows in microseconds.
        self._quick = Mean.of(with_method(model, "table"), self._plan).program(self._parameters)
        self._astrometry = like.astrometry if like is not None and imaged(model) else None
        selects = like is not None and bool(self._parameters.priors)
        self._matched = ~is_faint(self._plan) & selects
        self._level = np.log10(self._plan["flux"].to_numpy()[self._matched])

    def draw(self, seed: int) -> tuple[Photometry, dict[str, float]]:
        """Return a burst's photometry and its true parameters."""
        require_seed(seed)
        parameters, rng = self._parameters, np.random.default_rng([seed, 1])
        (quick, rough), (exact, log10_flux) = self._quick, self._mean
        for attempt in range(_MOST_DRAWS):
            x = parameters.prior_transform(rng.random(len(parameters.priors)))
            if quick(x) < 0 or not self._resembles(rough[self._matched], 2 * _BRIGHTNESS_RANGE):
                continue
            noise = int(rng.integers(2**31)) if attempt else seed
            exact(x)
            flux = 10**log10_flux
            table = observe(self._plan, flux, systematics=self._systematics, seed=noise)
            if self._resembles(np.log10(table["flux"].to_numpy()[self._matched])):
                break
        else:
            raise InputError(
                f"None of {_MOST_DRAWS:,} bursts from these priors is within a factor of ten of "
                "the schedule's fluxes. Check the redshift, the fluxes' unit and the priors."
            )
        given = dict(zip(parameters.names, parameters.values(x)[0].tolist(), strict=True))
        truth = {name: given[name] for name in parameters.stated}
        listed = ", ".join(f"{name} = {value:.6g}" for name, value in truth.items())
        added = f" Systematics: {', '.join(self._systematics)}." if self._systematics else ""
        note = f"Simulated with {listed}.{added}"
        z = truth["z"] if self._model.frame.is_fitted else self._model.frame.z
        data = Photometry(table, (note,), name="Simulated burst", z=z)
        if plan := self._astrometry:
            image = Motion.of(self._model, plan).evaluate(parameters, x)
            data = replace(data, astrometry=plan.observing(*image, rng))
        return data, truth

    def _resembles(self, log10_flux: Floats, dex: float = _BRIGHTNESS_RANGE) -> bool:
        return not len(log10_flux) or bool(np.median(np.abs(log10_flux - self._level)) < dex)


def schedule(like: Any = None) -> pd.DataFrame:
    """Return the photometry table whose sampling a simulation copies."""
    if like is None:
        nu, error = np.repeat(list(_ERRORS.items()), len(_EPOCHS), axis=0).T
        t = np.tile(_EPOCHS, len(_ERRORS))
        like = Photometry(pd.DataFrame({"t": t, "nu": nu, "flux": 1.0, "flux_err": error}))
    table = (like if isinstance(like, Photometry) else read(like)).table
    return table.drop(columns="is_corrected")


def observe(
    plan: pd.DataFrame, flux: Floats, *, systematics: Iterable[str] = (), seed: int = 0
) -> pd.DataFrame:
    """Add systematics and Gaussian noise to the true `flux` at the rows of `plan`.

    A detection keeps its fractional error. A faint row keeps its absolute error, but never becomes
    more precise than the plan's best detection. A limit stays one unless the new flux is above it.

    - ``"scintillation"`` scatters radio points, independently, by 40% until 10 days and by less
      (∝ t^-0.6) as the source then outgrows the scattering scale.
    - ``"flare"`` raises the X-rays by a factor of 2 to 5 for about 0.35 dex (FWHM), at a random
      time in the first half of their light curve.
    - ``"offset"`` miscalibrates each band by 0.05 dex (rms).
    """
    kinds = {systematics} if isinstance(systematics, str) else set(systematics)
    if unknown := kinds - set(SYSTEMATICS):
        raise InputError(f"Systematics are {', '.join(SYSTEMATICS)}, not {unknown.pop()!r}.")
    # Separate streams, so that adding one effect leaves the others and the noise as they were.
    noise, *streams = np.random.default_rng(seed).spawn(1 + len(SYSTEMATICS))
    for kind, effect, rng in zip(
        SYSTEMATICS, (_scintillation, _flare, _offset), streams, strict=True
    ):
        if kind in kinds:
            flux = flux * effect(plan, rng)

    faint = is_faint(plan)
    sigma, planned = plan["flux_err"].to_numpy(), plan["flux"].to_numpy()
    fraction = sigma / np.where(faint, 1.0, planned)
    finest = fraction[~faint].min() if not faint.all() else 0.0
    fraction = np.where(faint, finest, fraction)
    faint = faint & (finest * flux < sigma)
    draw = noise.standard_normal(len(plan))
    # Errors are quoted from the measured flux, as an observer must; so that flux stays positive.
    bright = flux * np.maximum(1 + fraction * draw, 0.1 / DETECTION_SIGMA)
    measured = np.where(faint, flux + sigma * draw, bright)
    is_limit = plan["is_limit"].to_numpy() & (measured < planned)
    return plan.assign(
        flux=np.where(is_limit, planned, measured),
        flux_err=np.where(faint, sigma, fraction * measured),
        is_limit=is_limit,
        source="simulation",
    )


def _in_regime(plan: pd.DataFrame, regime: str) -> Mask:
    return np.array([regime_of(nu) == regime for nu in plan["nu"]])


def _scintillation(plan: pd.DataFrame, rng: np.random.Generator) -> Floats:
    spread = (
        0.4 * np.minimum(1.0, (plan["t"].to_numpy() / 864e3) ** -0.6) * _in_regime(plan, "radio")
    )
    return np.exp(spread * rng.standard_normal(len(plan)) - spread**2 / 2)


def _flare(plan: pd.DataFrame, rng: np.random.Generator) -> Floats:
    xray, time = _in_regime(plan, "xray"), np.log10(plan["t"].to_numpy())
    if not xray.any():
        raise InputError("A flare is added to the X-rays, and this schedule has none.")
    peak = time[xray].min() + rng.uniform(0, 0.5) * np.ptp(time[xray])
    width = 0.35 / math.sqrt(8 * math.log(2))
    return 1 + xray * rng.uniform(1, 4) * np.exp(-0.5 * ((time - peak) / width) ** 2)


def _offset(plan: pd.DataFrame, rng: np.random.Generator) -> Floats:
    number, bands = pd.factorize(plan["band"])
    return 10 ** rng.normal(0, 0.05, len(bands))[number]
