"""Both methods obey the exact scalings and the closure relations (Granot & Sari 2002)."""

import numpy as np
import pytest

from grbstat.afterglow import Jet

pytestmark = pytest.mark.parametrize("method", ["table", "direct"])

SPHERE = {"theta_0": 1.6, "theta_obs": 0.0, "E_iso": 1e54, "xi_N": 1.0}
# Conditions in which the breaks are far apart at 100 s, in the order that each name gives.
CONDITIONS = {
    ("ism", "amc"): {"n_0": 1e-3, "eps_B": 1e-6, "eps_e_bar": 0.1},
    ("wind", "amc"): {"n_0": 1e-4, "eps_B": 1e-7, "eps_e_bar": 1e-2},
    ("ism", "mac"): {"n_0": 1.0, "eps_B": 1e-6, "eps_e_bar": 1e-9},
    ("wind", "mac"): {"n_0": 0.01, "eps_B": 1e-7, "eps_e_bar": 1e-8},
    ("ism", "acm"): {"n_0": 1.0, "eps_B": 1.0, "eps_e_bar": 100.0},
    ("wind", "acm"): {"n_0": 2e-4, "eps_B": 1.0, "eps_e_bar": 100.0},
}


def segments(p):
    """Each segment's order of breaks, place among them, spectral slope, and two time slopes."""
    return {
        "B": ("amc", 0, 2, 1 / 2, 1),
        "D": ("amc", 1, 1 / 3, 1 / 2, 0),
        "G": ("amc", 2, (1 - p) / 2, 3 * (1 - p) / 4, (1 - 3 * p) / 4),
        "H": ("amc", 3, -p / 2, (2 - 3 * p) / 4, (2 - 3 * p) / 4),
        "A": ("mac", 1, 5 / 2, 5 / 4, 7 / 4),
        "E": ("acm", 1, 1 / 3, 1 / 6, -2 / 3),
        "F": ("acm", 2, -1 / 2, -1 / 4, -1 / 4),
    }


def slopes(jet, t, nu, parameters):
    """Return the slopes in frequency and in time."""
    flux = np.log(jet.flux([t, t, t / 3, t * 3], [nu / 1.5, nu * 1.5, nu, nu], **parameters))
    return (flux[1] - flux[0]) / np.log(2.25), (flux[3] - flux[2]) / np.log(9)


@pytest.mark.parametrize("medium", ["ism", "wind"])
@pytest.mark.parametrize("p", [1.5, 2.5])
@pytest.mark.parametrize("segment", "ABDEFGH")
def test_relativistic_closure(method, medium, p, segment):
    order, place, spectral, *temporal = segments(p)[segment]
    jet = Jet(distance=1e27, medium=medium, method=method, physics="boxfit")
    parameters = SPHERE | CONDITIONS[medium, order] | {"p": p}
    breaks = [getattr(jet.breaks(100.0, **parameters), f"nu_{name}") for name in order]
    edges = np.log10([breaks[0] / 1e12, *breaks, breaks[2] * 1e6])
    assert edges[place + 1] - edges[place] > 3
    measured = slopes(jet, 100.0, 10 ** edges[place : place + 2].mean(), parameters)
    assert measured == pytest.approx((spectral, temporal[medium == "wind"]), abs=0.03)


@pytest.mark.parametrize(
    ("medium", "nu", "temporal"),
    [
        ("ism", 1e5, (21 - 15 * 2.5) / 10),
        ("ism", 1e27, (4 - 3 * 2.5) / 2),
        ("wind", 1e5, (5 - 7 * 2.5) / 6),
        ("wind", 1e35, (8 - 7 * 2.5) / 6),
    ],
)
def test_newtonian_closure(method, medium, nu, temporal, burst):
    """Long after any jet is a sphere (Frail, Waxman & Kulkarni 2000; Livio & Waxman 2000)."""
    burst |= {"p": 2.5, "E_iso": 1e48, "eps_B": 1e-6, "eps_e_bar": 1e-3}
    jet = Jet(distance=1e27, medium=medium, method=method, physics="boxfit")
    assert slopes(jet, 1e11, nu, burst)[1] == pytest.approx(temporal, abs=0.03)


@pytest.mark.parametrize("medium", ["ism", "wind"])
@pytest.mark.parametrize("structure", ["tophat", "gaussian"])
def test_xi_degeneracy(method, medium, structure, draw):
    """Eichler & Waxman (2005): no observation tells these two bursts apart."""
    jet = Jet(1.0, medium=medium, structure=structure, method=method, physics="boxfit")
    t, nu, one = draw(30)
    other = one | {name: 7 * one[name] for name in ("E_iso", "n_0")}
    other |= {name: one[name] / 7 for name in ("eps_B", "eps_e_bar", "xi_N")}
    flux = jet.flux(t, nu, **one)
    np.testing.assert_allclose(jet.flux(t, nu, **other), flux, rtol=1e-8)
    assert not np.allclose(jet.flux(t, nu, **other | {"xi_N": one["xi_N"]}), flux, 0.1, 0)


def test_redshift_stretches_time_and_frequency(method, burst):
    t, nu = np.geomspace(1e2, 1e8, 7)[:, None], np.array([1e9, 1e14, 1e18])
    near, far = (Jet(z, distance=1e28, method=method, physics="boxfit") for z in (0.0, 2.0))
    np.testing.assert_allclose(far.flux(3 * t, nu / 3, **burst), 3 * near.flux(t, nu, **burst))


@pytest.mark.parametrize("medium", ["ism", "wind"])
def test_a_sphere_looks_the_same_from_everywhere(method, medium, burst):
    jet, t = Jet(1.0, medium=medium, method=method, physics="boxfit"), np.geomspace(10, 1e9, 9)
    views = [(np.pi / 2, 0.0), (1.6, 0.7), (1.6, np.pi / 2), (3.0, 3.2)]
    flux = [jet.flux(t, 1e15, **burst | {"theta_0": a, "theta_obs": b}) for a, b in views]
    np.testing.assert_allclose(flux[1:], [flux[0]] * 3, rtol=0.02)


@pytest.mark.parametrize("structure", ["tophat", "gaussian"])
def test_the_viewing_angle_reflects(method, structure, burst):
    jet, t = (
        Jet(1.0, structure=structure, method=method, physics="boxfit"),
        np.geomspace(1e3, 1e9, 7),
    )
    flux = [jet.flux(t, 1e10, **burst | {"theta_obs": a}) for a in (0.4, np.pi - 0.4, np.pi + 0.4)]
    np.testing.assert_allclose(flux[1:], [flux[0]] * 2, rtol=1e-6)
