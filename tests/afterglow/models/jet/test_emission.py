"""The radiation of ``physics="full"``: closure relations, limits, and table against direct."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from grbstat.afterglow import Jet, Photometry, Problem, Uniform
from grbstat.afterglow.models.jet import ebl

METHODS = pytest.mark.parametrize("method", ["table", "direct"])
MEDIA = pytest.mark.parametrize("medium", ["ism", "wind"])
SPHERE = {"theta_0": 1.6, "theta_obs": 0.0, "E_iso": 1e54, "xi_N": 1.0, "p": 2.5}
TEV = 2.418e26


def nearby(**options):
    return Jet(distance=1e27, coasting=False, **options)


def slopes(jet, t, nu, parameters):
    """Return the slopes in frequency and in time."""
    flux = np.log(jet.flux([t, t, t / 2, t * 2], [nu / 2, nu * 2, nu, nu], **parameters))
    return (flux[1] - flux[0]) / np.log(4), (flux[3] - flux[2]) / np.log(4)


@METHODS
@pytest.mark.parametrize(
    ("medium", "n_0", "nu_c", "sharpness"),
    [("ism", 1.0, 7.15e18, 1.0), ("wind", 29.9, 1.29e17, 0.725)],
)
def test_the_cooling_break_is_granot_and_saris(method, medium, n_0, nu_c, sharpness):
    """Their Table 2 at p = 2.5, 0.01 d, E_iso = 1e54 erg and ε_B = 1e-4; A* is 1."""
    burst = SPHERE | {"n_0": n_0, "eps_B": 1e-4, "eps_e_bar": 3e-4}
    nu = nu_c * np.array([1e-3, 1, 300])
    wanted = nu**-0.75 * (1 + (nu / nu_c) ** (sharpness / 2)) ** (-1 / sharpness)
    jet = nearby(medium=medium, method=method, compton=False)
    assert np.ptp(np.log10(jet.flux(864, nu, **burst) / wanted)) < 0.12
    assert np.ptp(np.log10(replace(jet, physics="boxfit").flux(864, nu, **burst) / wanted)) > 0.25
    assert np.log10(jet.breaks(864, **burst).nu_c / nu_c) == pytest.approx(0, abs=0.15)


@METHODS
@MEDIA
def test_scattering_shares_out_the_same_power_in_fast_cooling(method, medium):
    """In the Thomson limit ν_c falls by (1 + Y)² (Sari & Esin 2001), and energy is conserved."""
    burst = SPHERE | {"n_0": 1e4, "eps_B": 0.03, "eps_e_bar": 0.3, "p": 2.8, "E_iso": 1e55}
    y = (np.sqrt(1 + 4 * 10 * 1.8 / 0.8) - 1) / 2
    jet, nu = nearby(medium=medium, method=method), np.geomspace(1e8, 1e26, 73)
    plain = replace(jet, compton=False)
    slow = burst | {"n_0": 1e8, "eps_B": 1e-3, "eps_e_bar": 1e-2}  # γ_m is in the Thomson limit
    cooled, alone = jet.breaks(1e4, **slow), plain.breaks(1e4, **slow)
    assert alone.nu_c < 0.01 * alone.nu_m
    assert np.sqrt(alone.nu_c / cooled.nu_c) == pytest.approx(1 + y, rel=0.1)
    shared, whole = (nu * each.flux(1e5, nu, **burst) for each in (jet, plain))
    assert shared[nu < 1e16].sum() < 0.4 * whole[nu < 1e16].sum()
    assert np.log10(shared.sum() / whole.sum()) == pytest.approx(0, abs=0.15)


@METHODS
@pytest.mark.parametrize(("medium", "t", "fall"), [("ism", 1e4, 1 / 6), ("wind", 1e3, 1 / 3)])
def test_compton_cooling_closure(method, medium, t, fall):
    """In slow cooling a large Y falls as t^(−(p−2)/2(4−p)), or twice as fast in a wind."""
    burst = SPHERE | {"n_0": 1e4, "eps_B": 1e-6, "eps_e_bar": 1e-3, "E_iso": 1e58}
    jet = nearby(medium=medium, method=method)
    alone, cooled = (j.breaks([t, 10 * t], **burst) for j in (replace(jet, compton=False), jet))
    y = np.sqrt(alone.nu_c / cooled.nu_c)
    assert y.min() > 20
    assert np.log10(y[0] / y[1]) == pytest.approx(fall, abs=0.06)


@METHODS
@pytest.mark.parametrize(("medium", "temporal"), [("ism", (11 - 9 * 2.5) / 8), ("wind", -2.5)])
def test_self_compton_closure(method, medium, temporal):
    """Between the scattered ν_m and ν_c, but for a logarithm (Sari & Esin 2001)."""
    burst = SPHERE | {"n_0": 10, "eps_B": 1e-11, "eps_e_bar": 1e-3}
    found = slopes(nearby(medium=medium, method=method), 1e5, 1e26, burst)
    assert found == pytest.approx((-0.75, temporal), abs=0.15)


@METHODS
@pytest.mark.parametrize(("medium", "temporal"), [("ism", -3 * 3.5 / 10), ("wind", -3.5 / 2)])
def test_deep_newtonian_closure(method, medium, temporal, burst):
    """Sironi & Giannios (2013): t^(−3(p+1)/10), or t^(−(p+1)/2) in a wind, for ν_m < ν < ν_c."""
    burst |= {"p": 2.5, "E_iso": 1e48, "eps_B": 1e-6, "eps_e_bar": 1e-3}
    found = slopes(nearby(medium=medium, method=method), 1e11, 1e8, burst)
    assert found == pytest.approx((-0.75, temporal), abs=0.04)


@METHODS
@pytest.mark.parametrize("p", [1.4, 1.8])
def test_a_hard_spectrum_loses_no_light_with_its_slowest_electrons(method, p, burst):
    """Below p = 2 they hold no energy, so the floor on γ_m leaves the fast ones as they were."""
    burst |= {"p": p, "E_iso": 1e48, "eps_B": 1e-6, "eps_e_bar": 1e-4}
    floored, plain = nearby(method=method, compton=False), nearby(method=method, physics="boxfit")
    assert floored.breaks(1e9, **burst).nu_m > 1e4 * plain.breaks(1e9, **burst).nu_m
    assert floored.flux(1e9, 1e10, **burst) == pytest.approx(plain.flux(1e9, 1e10, **burst), 0.05)


@METHODS
def test_synchrotron_light_ends_at_burn_off(method):
    """That is at 240 MeV times the Doppler factor, which is 80 here, whatever the field."""
    jet, nu = nearby(method=method, compton=False), 80 * 5.7e22 * np.array([1e-3, 1, 30])
    for eps_b in (1e-4, 0.1):
        flux = jet.flux(1e3, nu, **SPHERE | {"n_0": 1, "eps_B": eps_b, "eps_e_bar": 0.01})
        left = flux / flux[0] * (nu / nu[0]) ** 1.25
        assert 0.2 < left[1] < 0.6
        assert left[2] < 1e-6


@METHODS
@MEDIA
def test_the_plain_model_returns_as_the_effects_vanish(method, medium, burst):
    t, nu = np.geomspace(1e3, 1e7, 9)[:, None], np.array([1e9, 1e12, 1e15, 1e17])
    burst |= {"eps_B": 0.5, "eps_e_bar": 1e-5, "xi_N": 1e-3}
    plain = Jet(1.0, medium=medium, method=method, physics="boxfit")
    flux = plain.flux(t, nu, **burst)
    np.testing.assert_allclose(replace(plain, compton=True).flux(t, nu, **burst), flux, rtol=0.03)
    # Far below ν_c, with γ_m ≫ 1, nothing is left of the full physics.
    burst |= {"eps_B": 1e-6, "eps_e_bar": 1e-8, "xi_N": 1e-7, "n_0": 0.01}
    full = Jet(1.0, medium=medium, method=method)
    np.testing.assert_allclose(full.flux(t, nu[:2], **burst), plain.flux(t, nu[:2], **burst), 0.03)


@METHODS
@MEDIA
def test_xi_degeneracy(method, medium, burst):
    """Eichler & Waxman (2005): it holds with scattering, pairs and deep-Newtonian electrons."""
    jet = Jet(0.3, medium=medium, method=method)
    t, nu = np.geomspace(100, 1e9, 6)[:, None], np.geomspace(1e9, TEV / 10, 7)
    one = burst | {"eps_B": 1e-4, "Gamma_0": 200}
    other = one | {name: 7 * one[name] for name in ("E_iso", "n_0")}
    other |= {name: one[name] / 7 for name in ("eps_B", "eps_e_bar", "xi_N")}
    flux = jet.flux(t, nu, **one)
    np.testing.assert_allclose(jet.flux(t, nu, **other), flux, rtol=2e-3)
    assert not np.allclose(jet.flux(t, nu, **other | {"xi_N": 1.0}), flux, 0.1, 0)


@MEDIA
def test_the_table_follows_the_direct_method(medium, draw):
    """Gamma rays are rougher, and from outside the cone they need the direct method."""
    jet, errors, hard = Jet(1.0, medium=medium), [], []
    while len(errors) < 24:
        t, nu, burst = draw(24)
        t, nu[:6] = np.clip(t, 100, 1e8), np.geomspace(1e20, TEV / 10, 6)
        if len(errors) % 3 == 0:
            burst["theta_obs"] = np.pi / 2 * (len(errors) + 3) / 24
        if burst["eps_e_bar"] < 0.1 and burst["p"] > 1.7:
            values = jet.vector(burst | {"Gamma_0": 30 * (1 + len(errors))})
            error = jet.at(t, nu)(values) - replace(jet, method="direct").at(t, nu)(values)
            errors.append(error[6:])
            hard += [error[:6]] * int(burst["theta_obs"] < burst["theta_0"])
    assert (np.percentile(np.abs(errors), [50, 90]) < [0.05, 0.2]).all()
    assert (np.percentile(np.abs(hard), [50, 90]) < [0.08, 0.8]).all()


def test_any_burst_within_the_limits_has_a_flux():
    rng, t, nu = np.random.default_rng(0), np.geomspace(1, 1e11, 40), np.geomspace(1e6, 1e29, 40)
    for medium in ("ism", "wind"):
        jet = Jet(1.0, medium=medium, coasting=False)
        flux = jet.at(t, rng.permutation(nu))
        low, high = np.log(np.maximum([each.bounds for each in jet.parameters.values()], 1e-15)).T
        for values in np.exp(rng.uniform(low, high, (2000, len(low)))):
            assert np.isfinite(flux(values)).all(), values


def test_a_flux_does_not_depend_on_the_other_points(burst):
    """Blocks of points skip what cannot matter to any of them."""
    jet, nu = Jet(1.0), np.geomspace(1e12, 1e25, 40)
    burst |= {"eps_B": 1e-4}
    alone = [jet.flux(1e5, each, **burst) for each in nu]
    np.testing.assert_allclose(jet.flux(1e5, nu, **burst), alone, rtol=1e-4)


def test_the_ebl_is_as_opaque_as_gamma_ray_telescopes_find():
    """MAGIC (2019) quote a factor of 300 at 1 TeV from z = 0.4245."""
    depth = ebl.optical_depth(TEV * np.array([1e-3, 1.0]), np.array([0.0, 0.4245]))
    np.testing.assert_allclose(depth, [[0, 0], [0, np.log(300)]], rtol=0.15, atol=1e-3)


@pytest.mark.parametrize("z", [0.4245, Uniform(0.1, 8)])
def test_rows_that_are_corrected_for_the_ebl_are_not_absorbed(z, burst):
    rows = {"t": [100, 100.01], "nu": TEV, "flux": 1e-9, "flux_err": 1e-10}
    data = Photometry(pd.DataFrame(rows | {"ebl_corrected": [False, True]}))
    problem = Problem(data, Jet(z), "chi2")
    values = burst | {"theta_obs_ratio": 0.3, "Gamma_0": 500, "z": 0.4245}
    ((seen, intrinsic),) = problem.log10_flux(
        problem.data.table, [values[n] for n in problem.names]
    )
    wanted = ebl.optical_depth(np.array([TEV]), np.array([0.4245])).item()
    assert (intrinsic - seen) * np.log(10) == pytest.approx(wanted, rel=0.01)


@pytest.mark.parametrize(
    ("p", "eps_e_bar", "eps_b", "is_allowed"),
    [
        (2.5, 0.2, 0.3, True),
        (2.5, 0.2, 0.45, False),
        (2.0, 0.03, 0.1, True),
        (1.5, 0.03, 0.1, False),
    ],
)
def test_a_fit_keeps_to_the_energy_that_there_is(p, eps_e_bar, eps_b, is_allowed, burst):
    data = Photometry(pd.DataFrame({"t": [1e4, 1e5], "nu": 1e15, "flux": 1.0, "flux_err": 0.1}))
    values = burst | {"theta_obs_ratio": 0.3, "Gamma_0": 300}
    values |= {"p": p, "eps_e_bar": eps_e_bar, "eps_B": eps_b}
    for physics, wanted in (("full", is_allowed), ("boxfit", True)):
        problem = Problem(data, Jet(1.0, physics=physics), "chi2")
        assert np.isfinite(problem.log_likelihood([values[n] for n in problem.names])) == wanted


@pytest.mark.parametrize(("physics", "floor"), [("full", 0.005), ("boxfit", 0.001)])
def test_the_process_allows_for_the_errors_of_compton_cooling(physics, floor):
    data = Photometry(pd.DataFrame({"t": [1e4, 1e5], "nu": 1e18, "flux": 1.0, "flux_err": 0.1}))
    prior = Problem(data, Jet(1.0, physics=physics)).priors["gp_amplitude_xray"]
    assert prior.low == pytest.approx(floor)
