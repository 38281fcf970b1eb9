"""The image's centroid and sizes, against geometry and against jetsimpy."""

import numpy as np
import pandas as pd
import pytest

from grbstat.afterglow import Jet

each_method = pytest.mark.parametrize("method", ["table", "direct"])
MERGER = {"E_iso": 5e52, "n_0": 1e-3, "p": 2.15, "eps_B": 1e-6, "eps_e_bar": 0.013, "xi_N": 1.0}
MAS = np.degrees(3.6e6)


@each_method
def test_a_fast_jet_seen_from_the_side_is_a_point_that_moves_faster_than_light(method):
    jet = Jet(1.0, distance=1e28, method=method, physics="boxfit")
    image = jet.image(3e6, 1e15, theta_0=0.01, theta_obs=0.5, **MERGER | {"E_iso": 1e60})
    cm = 3e6 / 2 * 2.998e10 / np.tan(0.25)
    assert image.offset == pytest.approx(cm / (1e28 / 4) * MAS, rel=0.12)


@each_method
def test_a_jet_seen_head_on_is_round_and_still(method):
    jet, t = Jet(1.0, method=method, physics="boxfit"), np.array([1e3, 1e4])
    image = jet.image(t, 1e15, theta_0=0.3, theta_obs=0.0, **MERGER)
    np.testing.assert_allclose(image.offset / image.size_along, 0, atol=1e-6)
    np.testing.assert_allclose(image.size_across, image.size_along, rtol=0.02)
    assert np.diff(np.log10(image.size_along)) == pytest.approx([5 / 8], abs=0.01)
    # The radius of Granot, Piran & Sari (1999). Between a disc and a ring, σ is 0.5 to 0.71 of it.
    radius = 3.91e16 * (5 / 1e-3) ** (1 / 8) * (t / 86400 / 2) ** (5 / 8)
    np.testing.assert_allclose(
        image.size_along / MAS * jet.luminosity_distance / 4 / radius, 0.6, 0.1
    )


@pytest.mark.parametrize("medium", ["ism", "wind"])
@pytest.mark.parametrize("structure", ["tophat", "gaussian", "powerlaw"])
def test_table_agrees_with_direct(medium, structure):
    t, nu = np.geomspace(1e5, 3e8, 12)[:, None], [1e8, 1e15, 1e22]
    given = MERGER | {"theta_0": 0.08, "theta_obs": 0.3, "Gamma_0": 200.0}
    given |= {"slope": 5.0} if structure == "powerlaw" else {}
    options = {"medium": medium, "structure": structure, "physics": "boxfit", "coasting": True}
    fast, direct = (
        Jet(0.01, method=m, **options).image(t, nu, **given) for m in ("table", "direct")
    )
    assert (np.quantile(np.abs(np.divide(fast, direct) - 1), [0.5, 0.9]) < [0.05, 0.22]).all()


def test_against_jetsimpy(real_data):
    curves = pd.read_csv(real_data / "boxfit" / "jetsimpy_curves.csv").fillna({"s": 0})
    errors, seen = [], curves.query("theta_obs > theta_c and t_day < 500")
    for (structure, core, slope, angle), rows in seen.groupby(list(curves)[:4]):
        jet = Jet(0.0098, distance="40.7 Mpc", structure=structure, physics="boxfit")
        given = MERGER | {"theta_0": core, "theta_obs": angle} | ({"slope": slope} if slope else {})
        image = jet.image(rows.t_day * 86400, 1e15, **given)
        # The file's sizes are full widths, 2√3 σ: on the axis they exceed the image's radius.
        theirs = rows[["offset_mas", "sigma_x_mas", "sigma_y_mas"]] / np.sqrt([1, 12, 12])
        errors.append(np.transpose(image) / theirs - 1)
    assert (pd.concat(errors).abs().median() < [0.04, 0.22, 0.04]).all()  # as in the manual


@each_method
@pytest.mark.parametrize("theta_obs", [0.34, 0.6])
def test_an_early_image_is_that_of_independent_thin_shells(method, theta_obs):
    """Each direction has its own Blandford-McKee shock here, and no gas flows sideways."""
    theta, phi = np.linspace(0.1, 0.7, 500)[:, None], np.linspace(0.001, 1.999, 1000)
    sine, cosine, arrival = np.sin(theta_obs), np.cos(theta_obs), 3 * 86400 * 2.998e10
    away = 1 - np.cos(theta) * cosine - np.sin(theta) * sine * np.cos(phi)
    energy = 5e52 * np.exp(-0.5 * (theta / 0.1) ** 2)
    cube = 17 * energy / (16 * np.pi * 1e-3 * 1.503e-3)  # Γ² R³
    r = np.minimum(arrival / away, (16 * cube * arrival) ** 0.25)
    for _ in range(30):
        r -= (r * away + r**4 / (16 * cube) - arrival) / (away + r**3 / (4 * cube))
    u = np.sqrt(cube / r**3)
    doppler = 1 / (np.hypot(1, u) - u * (1 - away))
    light = np.sin(theta) * r**3 * doppler**2 * (doppler * u**3) ** 0.575 / (away + 0.25 / u**2)
    x = r * (np.cos(theta) * sine - np.sin(theta) * cosine * np.cos(phi))
    y = r * np.sin(theta) * np.sin(phi)
    first, second, across = (np.average(each, weights=light) for each in (x, x * x, y * y))
    wanted = np.array([first, np.sqrt(second - first**2), np.sqrt(across)]) / 1e26 * MAS
    jet = Jet(distance=1e26, structure="gaussian", method=method, physics="boxfit")
    image = jet.image(3 * 86400, 1e15, theta_0=0.1, theta_obs=theta_obs, **MERGER)
    assert image.offset == pytest.approx(wanted[0], rel=0.04)
    np.testing.assert_allclose(image[1:], wanted[1:], rtol=0.2)
