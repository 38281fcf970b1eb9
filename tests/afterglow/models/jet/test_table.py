"""The tables match the direct method and BOXFIT, and are finite and smooth."""

import numpy as np
import pandas as pd
import pytest

from grbstat.afterglow import Jet
from grbstat.afterglow.models.jet import archive

each_medium = pytest.mark.parametrize("medium", ["ism", "wind"])
each_structure = pytest.mark.parametrize("structure", ["tophat", "gaussian"])


@each_medium
@each_structure
def test_table_agrees_with_direct(medium, structure, draw):
    jets = [
        Jet(1.0, medium=medium, structure=structure, method=m, physics="boxfit")
        for m in ("table", "direct")
    ]
    errors = []
    for _ in range(40):
        t, nu, parameters = draw(20)
        errors.append(np.log10(np.divide(*(jet.flux(t, nu, **parameters) for jet in jets))))
    assert np.median(np.abs(errors)) < 0.03
    assert np.quantile(np.abs(errors), 0.9) < 0.15


@each_medium
def test_held_out_boxfit_jets(medium, real_data):
    curves = pd.read_csv(real_data / "boxfit" / "emulated_curves.csv.gz").assign(xi_N=1.0)
    jet, errors = Jet(distance=50 * 3.0857e24, medium=medium, physics="boxfit"), []
    for _, rows in curves[(curves.medium == medium) & (curves.jet % 2 == 1)].groupby("jet"):
        flux = jet.flux(rows.t_s, rows.nu_Hz, **rows.iloc[0][list(jet.parameters)])
        errors.extend(np.abs(np.log10(flux / rows.flux_mJy)))
    documented = {"ism": (0.043, 0.126), "wind": (0.048, 0.170)}[medium]
    assert (np.quantile(errors, [0.5, 0.9]).round(3) <= documented).all()


def test_boxfit_at_all_angles(real_data):
    rows = pd.read_csv(real_data / "boxfit" / "one_jet_all_angles.csv")
    burst = {"theta_0": 0.2, "E_iso": 1e50, "n_0": 0.01, "p": 2.5, "eps_B": 0.01, "xi_N": 1}
    errors = []
    for (angle, nu), curve in rows.groupby(["theta_obs", "nu_Hz"]):
        bright = curve[curve.flux_mJy > curve.flux_mJy.max() / 100]
        flux = Jet(distance=1e28, physics="boxfit").flux(
            bright.t_s, nu, theta_obs=angle, eps_e_bar=0.1 / 3, **burst
        )
        errors.extend(np.abs(np.log10(flux / bright.flux_mJy)))
    assert (np.quantile(errors, [0.5, 0.9]).round(3) <= (0.072, 0.222)).all()


def test_the_counter_jet_makes_a_late_bump(burst):
    t = np.geomspace(1e7, 3e9, 80)
    slope = np.diff(np.log(Jet(distance=1e27, physics="boxfit").flux(t, 1e10, **burst))) / np.diff(
        np.log(t)
    )
    assert slope[0] < -1.5
    assert slope.max() > 0
    assert slope[-1] < -1


@each_medium
@each_structure
def test_finite_over_the_prior_and_the_limits(medium, structure, draw):
    jet, rng = (
        Jet(1.0, medium=medium, structure=structure, physics="boxfit"),
        np.random.default_rng(3),
    )
    for _ in range(300):
        t, nu, parameters = draw(20)
        assert (np.abs(np.log10(jet.flux(t, nu, **parameters))) < 100).all()
        corner = np.array([rng.choice(each.bounds) for each in jet.parameters.values()])
        corner[4] = max(corner[4], 1.001)
        assert np.isfinite(jet.at(t, nu)(corner)).all()


@each_medium
@each_structure
@pytest.mark.parametrize("name", ["theta_0", "theta_obs", "E_iso", "p", "eps_B"])
def test_no_kinks(medium, structure, name, burst):
    """Across a kink, the largest second difference would only halve when the step is halved."""
    jet = Jet(1.0, medium=medium, structure=structure, physics="boxfit")
    t, nu = np.meshgrid(np.geomspace(1e4, 1e8, 5), [1e9, 1e11, 1e15, 1e18])
    log10_flux, values = jet.at(t.ravel(), nu.ravel()), np.array(list(burst.values()))
    curves = []
    for factor in np.geomspace(0.7, 1.2, 2001) if name == "p" else np.geomspace(0.2, 8, 8001):
        values[list(jet.parameters).index(name)] = burst[name] * factor
        curves.append(log10_flux(values).copy())
    fine, coarse = (np.abs(np.diff(curves[::n], 2, axis=0)).max(axis=0) for n in (1, 2))
    assert (fine < 0.35 * coarse + 1e-11).all()


@each_medium
def test_no_ripples_where_the_viewing_angle_hardly_matters(medium, burst):
    """Noise from node to node would become false modes in a posterior."""
    jet, ratios = Jet(1.0, medium=medium, physics="boxfit"), np.linspace(0, 2, 100)
    burst["theta_0"] = 0.024
    t, nu = 300 * jet.jet_break(**burst) * np.array([[1], [5], [25]]), [5e9, 5e14, 1e18]
    flux = [jet.flux(t, nu, **burst | {"theta_obs": 0.024 * r}).ravel() for r in ratios]
    powers = np.vander(ratios, 7)
    ripples = np.log10(flux) - powers @ np.linalg.lstsq(powers, np.log10(flux))[0]
    assert np.abs(ripples).max() < 0.002


@pytest.mark.parametrize(
    ("medium", "t", "expected"),
    [("ism", 1e-9, -1.3), ("wind", 1e-14, -1.3), ("ism", 1e16, -1.6), ("wind", 1e18, -22 / 15)],
)
def test_power_laws_go_on_outside_the_table(medium, t, expected, burst):
    flux = Jet(1.0, medium=medium, physics="boxfit").flux([t, 10 * t], 1e50, **burst)
    assert np.log10(flux[1] / flux[0]) == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize("n", [1, 7, 8, 9, 300])
def test_a_point_does_not_depend_on_the_others(n, draw):
    jet = Jet(1.0, physics="boxfit")
    t, nu, parameters = draw(n)
    t[::3] *= 1e-9
    alone = [jet.flux(*point, **parameters) for point in zip(t, nu, strict=True)]
    np.testing.assert_allclose(jet.flux(t, nu, **parameters), alone, rtol=1e-8)


def test_the_shipped_tables_are_small():
    assert sum(path.stat().st_size for path in archive.FOLDER.iterdir()) < 25e6
