"""The reverse shock in a jet: its scalings, its limits, and the fast sum beside the fine one."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grbstat import afterglow
from grbstat.afterglow import Jet
from grbstat.afterglow.models import Calibration
from grbstat.afterglow.models.component import Sum, record
from grbstat.afterglow.models.rebuilding import rebuild
from grbstat.errors import InputError

BURST = {
    "theta_0": 1.5,
    "E_iso": 1e53,
    "n_0": 0.1,
    "theta_obs": 0.0,
    "p": 2.4,
    "eps_B": 1e-3,
    "eps_e_bar": 0.03,
    "xi_N": 0.1,
    "Gamma_0": 300.0,
    "eps_B_reverse": 1e-2,
    "R_e": 1.0,
    "g": 2.2,
    "duration": 50.0,
    "slope": 4.0,
    "t_injection_start": 1e3,
    "t_injection_stop": 1e4,
    "injection_index": 1.0,
}
T, NU = np.geomspace(10, 1e7, 25)[:, None], np.array([5e9, 1e11, 5e14, 1e18])


def flux(model, t=T, nu=NU, **changes):
    values = BURST | changes
    return model.flux(t, nu, **{name: values[name] for name in model.parameters})


def ejecta(z=1.0, **options):
    return Sum([Jet(z, reverse_shock=True, **options)]).only("reverse shock")


def crossing(model, **changes):
    samples = {name: np.array([value]) for name, value in (BURST | changes).items()}
    return model.derive(samples, model.frame)["t_cross"][0]


def index(model, t, nu, **changes):
    """Return the slopes in time and in frequency."""
    found = np.log(flux(model, t * np.array([1, 2, 1]), nu * np.array([1, 1, 2]), **changes))
    return (found[1:] - found[0]) / np.log(2)


P = BURST["p"]
# So extreme that each limit is reached, with the breaks far apart.
THICK = {"Gamma_0": 1e5, "duration": 100.0, "eps_B_reverse": 1e-9, "n_0": 1e-6, "R_e": 0.01}
THIN = {"Gamma_0": 1e3, "duration": 1e-4, "eps_B_reverse": 1e-9, "n_0": 1e-3, "R_e": 30.0}


@pytest.mark.parametrize(
    ("medium", "shell", "g", "when", "nu", "slopes"),
    [
        # Kobayashi (2000), and Zou, Wu & Dai (2005) for a wind.
        ("ism", THICK, 3.5, 0.1, 1e17, (0.5, (1 - P) / 2)),
        ("ism", THICK, 3.5, 1e3, 1e15, (-(73 * P + 21) / 96, (1 - P) / 2)),
        ("ism", THICK | {"R_e": 100.0}, 3.5, 1e3, 1e9, (-17 / 36, 1 / 3)),
        ("ism", THIN, 2.0, 1e3, 1e14, (-(27 * P + 7) / 35, (1 - P) / 2)),
        (
            "ism",
            THIN | {"R_e": 1e4, "eps_e_bar": 100.0},
            2.0,
            0.005,
            1e16,
            (3 * P - 1.5, (1 - P) / 2),
        ),
        ("wind", THICK | {"n_0": 1e-3}, 1.5, 0.1, 1e17, ((1 - P) / 2, (1 - P) / 2)),
        ("wind", THICK | {"n_0": 1e-3}, 1.5, 1e3, 1e14, (-3 * (5 * P + 1) / 16, (1 - P) / 2)),
        ("wind", THIN, 1.0, 1e3, 1e14, (-(39 * P + 7) / 42, (1 - P) / 2)),
    ],
)
def test_closure_relations(medium, shell, g, when, nu, slopes):
    model = ejecta(medium=medium, method="direct")
    found = index(model, when * crossing(model, **shell), nu, g=g, **shell)
    assert found == pytest.approx(slopes, abs=0.04)


@pytest.mark.parametrize(("R_e", "nu", "slope"), [(100.0, 1e7, 2.0), (1e-4, 2e8, 2.5)])
def test_absorbed_spectra(R_e, nu, slope):
    assert index(ejecta(), 1e3, nu, R_e=R_e)[1] == pytest.approx(slope, abs=0.03)


def test_a_thick_shell_is_crossed_as_the_burst_ends_and_a_thin_one_as_it_slows():
    assert crossing(ejecta(), Gamma_0=2000, duration=500) == pytest.approx(500, rel=0.3)
    radius = (3e53 / (4 * np.pi * 0.1 * 1.503e-3 * 100**2)) ** (1 / 3)
    slowing = 2 * radius / (2 * 100**2 * 3e10)
    assert crossing(ejecta(), Gamma_0=100, duration=0.1) == pytest.approx(slowing, rel=0.5)


def test_above_the_cut_off_only_light_from_high_latitudes_is_left():
    """It falls as t^(−2−β) until the edge comes into view, and then there is none."""
    fast_cooling = {"eps_B_reverse": 0.5, "n_0": 100.0, "Gamma_0": 1000.0}
    model = ejecta(method="direct")
    assert index(model, 5e3, 1e18, **fast_cooling) == pytest.approx((-2 - P / 2, -P / 2), abs=0.1)
    wide, narrow = (flux(model, 5e4, 1e18, theta_0=edge, **fast_cooling) for edge in (1.5, 0.05))
    assert narrow < 1e-6 * wide


def test_past_the_jet_break_the_decline_steepens_by_the_missing_area():
    # With Γ ∝ t^(−g/(2g+1)), the share of the beam that is filled falls as Γ².
    model, shell = ejecta(method="direct"), THIN | {"Gamma_0": 1e4, "g": 2.0}
    t = 1e6 * crossing(model, **shell)
    wide, narrow = (index(model, t, 1e12, theta_0=edge, **shell)[0] for edge in (1.5, 0.01))
    assert narrow - wide == pytest.approx(-0.8, abs=0.12)


@pytest.mark.parametrize("medium", ["ism", "wind"])
def test_the_share_of_accelerated_electrons_is_degenerate(medium):
    scaled = {name: BURST[name] * 0.2 for name in ("eps_B_reverse", "eps_e_bar", "xi_N")}
    scaled |= {name: BURST[name] / 0.2 for name in ("E_iso", "n_0")}
    model = ejecta(medium=medium)
    np.testing.assert_allclose(flux(model, **scaled), flux(model), rtol=2e-3, atol=1e-30)


def test_the_shocks_add_and_a_weak_field_leaves_the_forward_one():
    both, forward = Jet(1.0, reverse_shock=True), flux(Jet(1.0, coasting=True))
    np.testing.assert_allclose(flux(both), forward + flux(ejecta()), rtol=1e-9)
    assert (flux(both) / forward).max() > 3
    np.testing.assert_allclose(flux(both, eps_B_reverse=1e-15, R_e=1e-4), forward, rtol=1e-3)


def test_injected_energy_does_not_light_the_first_ejecta():
    np.testing.assert_allclose(flux(ejecta(injection=True)), flux(ejecta(), E_iso=1e52), rtol=1e-4)


def test_a_wide_structured_jet_is_a_top_hat_and_a_sphere_has_no_axis():
    t, nu = T[:12], NU[:3]
    sphere = flux(ejecta(method="direct"), t, nu, theta_0=3.0)
    aside = flux(ejecta(method="direct"), t, nu, theta_0=3.0, theta_obs=1.2)
    np.testing.assert_allclose(aside, sphere, rtol=0.02)
    for structure in ("gaussian", "powerlaw"):
        model = ejecta(structure=structure, method="direct")
        np.testing.assert_allclose(flux(model, t, nu, theta_obs=0.02), sphere, rtol=0.04)


@pytest.mark.parametrize("structure", ["tophat", "gaussian", "powerlaw"])
@pytest.mark.parametrize("medium", ["ism", "wind"])
def test_the_fast_sum_follows_the_fine_one_at_every_angle(medium, structure):
    fast, fine = (ejecta(medium=medium, structure=structure, method=m) for m in ("table", "direct"))
    errors = []
    for view in (0.0, 0.07, 0.15, 0.4, np.pi / 2):
        found, wanted = (flux(model, theta_0=0.1, theta_obs=view) for model in (fast, fine))
        errors += [*np.abs(np.log10(found / wanted))[wanted > 1e-12]]
    assert (np.quantile(errors, [0.5, 0.9]) < [0.05, 0.2]).all()


@given(st.data())
def test_the_flux_is_finite_within_the_bounds(data):
    options = {"medium": ["ism", "wind"], "structure": ["tophat", "gaussian", "powerlaw"]}
    jet = Jet(
        1.0, reverse_shock=True, **{k: data.draw(st.sampled_from(v)) for k, v in options.items()}
    )
    values = {}
    for name, parameter in jet.parameters.items():
        low, high = max(parameter.bounds[0], 1e-15), parameter.bounds[1]
        share = data.draw(st.floats(1e-6, 1 - 1e-6))
        values[name] = low * (high / low) ** share
    assert np.isfinite(flux(Sum([jet]).only("reverse shock"), **values)).all()


def test_a_fitted_redshift_is_read_at_each_call():
    free = ejecta(z=afterglow.Uniform(0.1, 8))
    for z in (0.5, 4.0):
        np.testing.assert_allclose(flux(free, z=z), flux(ejecta(z)), rtol=2e-3, atol=1e-20)


def test_a_given_duration_is_no_parameter_and_is_recorded():
    jet = Jet(1.0, reverse_shock=True, duration="2 min")
    assert "duration" not in jet.parameters
    expected = flux(Jet(1.0, reverse_shock=True), duration=120.0)
    for model in (jet, rebuild(record(jet)), rebuild(record(jet + Calibration("a")))):
        np.testing.assert_allclose(flux(model, offset_a=0.0), expected)
    with pytest.raises(InputError, match="duration must be between"):
        Jet(1.0, reverse_shock=True, duration=-1)
    with pytest.raises(InputError, match="Gamma_0 must be"):
        flux(jet, Gamma_0=np.inf)


def test_a_problem_gives_its_light_alone_and_takes_a_prior_on_the_ratio_of_fields():
    table = pd.DataFrame({"t": [100.0, 1e3, 1e5], "nu": 5e14, "flux": 1.0, "flux_err": 0.1})
    jet = Jet(1.0, reverse_shock=True)
    fixed = {name: BURST[name] for name in jet.parameters if name != "eps_B_reverse"}
    priors = fixed | {"R_B": afterglow.LogUniform(0.1, 100)}
    problem = afterglow.Problem(table, jet, "chi2", priors=priors)
    found = problem.log10_flux(table, [10**0.5], part="reverse shock")[0]
    np.testing.assert_allclose(10**found, flux(ejecta(), table["t"], 5e14), rtol=1e-4)
    assert problem.describe([[10**0.5]])["eps_B_reverse"][0] == pytest.approx(1e-2)
    assert problem.log_likelihood([90.0]) == -np.inf


def test_a_simulated_burst_has_one_reverse_shock_whatever_the_noise():
    jet = Jet(1.0, reverse_shock=True)
    first, second = (afterglow.simulate(jet, seed=seed).notes for seed in (1, 2))
    assert first == second
    assert "eps_B_reverse = 0.1" in first[0]
