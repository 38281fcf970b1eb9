"""Coasting and injection: closure relations, energy, and the return to the plain jet."""

import numpy as np
import pytest
from scipy.integrate import trapezoid

from grbstat.afterglow import Jet
from grbstat.afterglow.models.jet.dynamics import solve
from grbstat.afterglow.models.jet.engine import Engine
from grbstat.afterglow.models.jet.flow import ENERGY, LAG, MASS
from grbstat.afterglow.models.jet.medium import MEDIA
from grbstat.afterglow.models.jet.sphere import speed_squared
from grbstat.errors import InputError

each_method = pytest.mark.parametrize("method", ["table", "direct"])
each_medium = pytest.mark.parametrize("medium", MEDIA)

INJECTION = {"t_injection_start": 300.0, "t_injection_stop": 1e4, "injection_index": 0.8}
SPHERE = {"theta_0": 1.6, "theta_obs": 0.0, "E_iso": 1e55, "n_0": 1e-3, "p": 2.4, "xi_N": 1.0}
#: A frequency and conditions on each segment, its spectral slope, and whether it is cooled.
SEGMENTS = {
    "below nu_m": (1e13, {"eps_B": 1e-14, "eps_e_bar": 100.0}, -1 / 3, False),
    "between": (1e16, {"eps_B": 1e-14, "eps_e_bar": 1e-4}, 0.7, False),
    "above nu_c": (1e32, {"eps_B": 1e-2, "eps_e_bar": 1e-4}, 0.7, True),
}


def jet(**options):
    return Jet(**{"distance": 1e28, "physics": "boxfit"} | options)


def temporal_slope(k, m, spectral, is_cooled):
    """For Γ² ∝ R^−m, from the scalings of the peak flux, ν_m and ν_c with R."""
    peak, nu_m, nu_c = 3 - 1.5 * k - m, -2 * m - k / 2, 1.5 * k - 2
    return (peak + spectral * nu_m + is_cooled * nu_c / 2) / (m + 1)


@each_method
@each_medium
@pytest.mark.parametrize("segment", SEGMENTS)
def test_coasting_closure(method, medium, segment):
    nu, conditions, *slopes = SEGMENTS[segment]
    model = jet(medium=medium, method=method, coasting=True)
    flux = model.flux([10, 100], nu, **SPHERE, **conditions, Gamma_0=50)
    expected = temporal_slope(MEDIA[medium].k, 0, *slopes)
    assert np.log10(flux[1] / flux[0]) == pytest.approx(expected, abs=0.04)


@each_method
@each_medium
@pytest.mark.parametrize("segment", SEGMENTS)
def test_injection_closure(method, medium, segment):
    """With E ∝ t^e, Γ² falls as R^−(3 − k − e)/(1 + e) (Zhang et al. 2006)."""
    (nu, conditions, *slopes), k = SEGMENTS[segment], MEDIA[medium].k
    episode = {"t_injection_start": 0.1, "t_injection_stop": 1e5, "injection_index": 0.6}
    model = jet(medium=medium, method=method, injection=True)
    flux = model.flux([100, 1000], nu, **SPHERE, **conditions, **episode)
    expected = temporal_slope(k, (2.4 - k) / 1.6, *slopes)
    assert np.log10(flux[1] / flux[0]) == pytest.approx(expected, abs=0.04)


@each_medium
@pytest.mark.parametrize("structure", ["tophat", "gaussian", "powerlaw"])
@pytest.mark.parametrize("theta_0", [0.02, 0.3])
def test_shock_and_ejecta_hold_all_that_was_supplied(medium, structure, theta_0):
    engine = Engine(lorentz=80.0, start=1e-8, stop=1e-6, power=0.7)
    blast = solve(MEDIA[medium], structure, theta_0, engine=engine, slope=4.0)
    theta = np.linspace(0, np.pi / 2, 400_001)
    square = (theta / theta_0) ** 2
    profiles = {
        "tophat": square < 1,
        "gaussian": np.exp(-square / 2),
        "powerlaw": (1 + square) ** -2,
    }
    total = trapezoid(profiles[structure] * np.sin(theta), theta)
    shock = -4 * np.pi * (2 ** blast.state[:, ENERGY] * np.diff(np.cos(blast.faces))).sum(axis=1)
    axis = blast.state[:, :, 0]
    lorentz = np.sqrt(1 + speed_squared(2 ** (axis[:, ENERGY] - axis[:, MASS]), blast.medium))
    supplied = (np.clip(blast.t / (1 + 2 ** -axis[:, LAG]), 1e-8, 1e-6) / 1e-6) ** 0.7
    ejecta = supplied * (lorentz - 1) / 79
    np.testing.assert_allclose(shock / total + ejecta, supplied, rtol=0.005)
    assert lorentz[0] == pytest.approx(80, rel=0.05)
    assert shock[0] < 0.1 * supplied[0] * total


@each_medium
def test_the_wings_coast_more_slowly(medium):
    blast = solve(MEDIA[medium], "gaussian", 0.2, engine=Engine(lorentz=500.0))
    theta, state = (blast.faces[0, 1:] + blast.faces[0, :-1]) / 2, blast.state[0]
    speed = np.sqrt(speed_squared(2 ** (state[ENERGY] - state[MASS]), blast.medium))
    wanted = 500 * np.exp(-0.25 * (theta / 0.2) ** 2)
    np.testing.assert_allclose(speed[theta < 0.6], wanted[theta < 0.6], rtol=0.03)


@each_method
@each_medium
@pytest.mark.parametrize("theta_obs", [0.03, 0.5])
@pytest.mark.parametrize(
    "vanishing",
    [
        {"Gamma_0": 5e4, "injection_index": 0.0},
        {"injection_index": 1e-3},
        {"t_injection_start": 1e4},
        {"t_injection_start": 1e-3, "t_injection_stop": 2e-3},
    ],
)
def test_each_effect_can_vanish(method, medium, theta_obs, vanishing, burst):
    burst |= {"theta_obs": theta_obs}
    # From the side, the first light is the skirt's, which depends on when the solver starts.
    t, nu = np.geomspace(1e4 if theta_obs < 0.1 else 2e6, 3e7, 9)[:, None], [1e10, 1e15, 1e18]
    model = jet(medium=medium, method=method, coasting=True, injection=True)
    plain = jet(medium=medium, method=method).flux(t, nu, **burst)
    assert abs(np.log10(model.flux(t, nu, **burst, **INJECTION | vanishing) / plain)).max() < 0.06
    late = INJECTION | {"t_injection_stop": 1e9}
    assert abs(np.log10(model.flux(t, nu, **burst, **late) / plain)).max() > 0.4


@each_method
@each_medium
def test_injection_starts_with_less_energy_and_ends_with_all(method, medium, burst):
    burst |= {"theta_0": 0.5, "n_0": 0.01}
    model, plain = (jet(medium=medium, method=method, injection=on) for on in (True, False))
    before, after = model.flux([30, 1e6], 1e18, **burst, **INJECTION)
    assert before == pytest.approx(
        plain.flux(30, 1e18, **burst | {"E_iso": 1e53 * 0.03**0.8}), 0.03
    )
    assert after == pytest.approx(plain.flux(1e6, 1e18, **burst), 0.03)


@each_method
@each_medium
def test_xi_degeneracy(method, medium, draw):
    model = jet(z=1.0, medium=medium, method=method, coasting=True, injection=True)
    t, nu, one = draw(30)
    one |= INJECTION | {"Gamma_0": 150.0}
    other = one | {name: 7 * one[name] for name in ("E_iso", "n_0")}
    other |= {name: one[name] / 7 for name in ("eps_B", "eps_e_bar", "xi_N")}
    np.testing.assert_allclose(model.flux(t, nu, **other), model.flux(t, nu, **one), rtol=1e-3)


@each_method
def test_injection_times_are_the_observers(method, burst):
    near, far = (jet(z=z, method=method, injection=True) for z in (0.0, 2.0))
    t, stretched = np.geomspace(30, 1e5, 9), {"t_injection_start": 900, "t_injection_stop": 3e4}
    flux = far.flux(3 * t, 1e15, **burst, **INJECTION | stretched)
    np.testing.assert_allclose(flux, 3 * near.flux(t, 3e15, **burst, **INJECTION), rtol=0.05)


def test_injection_that_stops_before_it_starts_is_refused(burst):
    with pytest.raises(InputError, match="must not be later"):
        jet(injection=True).flux(1e4, 1e15, **burst, **INJECTION | {"t_injection_stop": 10})
