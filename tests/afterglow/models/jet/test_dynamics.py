"""The solver conserves energy and reaches both exact solutions."""

import numpy as np
import pytest

from grbstat.afterglow.models.jet.dynamics import solve
from grbstat.afterglow.models.jet.flow import ENERGY, LAG, MASS
from grbstat.afterglow.models.jet.medium import MEDIA
from grbstat.afterglow.models.jet.sphere import speed_squared

each_medium = pytest.mark.parametrize("medium", MEDIA.values(), ids=MEDIA)


def radius(blast):
    return blast.t[:, None] / (1 + 2 ** blast.state[:, LAG])


def total_energy(blast):
    solid_angles = -4 * np.pi * np.diff(np.cos(blast.faces))
    return (2 ** blast.state[:, ENERGY] * solid_angles).sum(axis=1)


@each_medium
@pytest.mark.parametrize("structure", ["tophat", "gaussian"])
@pytest.mark.parametrize("theta_0", [0.01, 0.2, 1.2])
def test_energy_is_conserved(medium, structure, theta_0):
    theta = np.linspace(0, np.pi / 2, 200_001)
    profile = theta < theta_0 if structure == "tophat" else np.exp(-0.5 * (theta / theta_0) ** 2)
    energy = total_energy(solve(medium, structure, theta_0))
    assert energy[0] == pytest.approx(np.trapezoid(profile * np.sin(theta), theta), rel=0.01)
    np.testing.assert_allclose(energy, energy[0], rtol=1e-5)


@each_medium
def test_the_axis_follows_blandford_mckee(medium):
    blast, k = solve(medium, "tophat", 0.5), medium.k
    shock_squared = (17 - 4 * k) / (8 * np.pi * blast.t ** (3 - k))  # their Eq. 69
    early = shock_squared > 2 * 40**2
    state = blast.state[early, :, 0]
    u2 = speed_squared(2 ** (state[:, ENERGY] - state[:, MASS]), blast.medium)
    assert early.sum() > 10
    np.testing.assert_allclose(u2, shock_squared[early] / 2, rtol=0.02)
    np.testing.assert_allclose(
        2 ** state[:, LAG], 1 / (2 * (4 - k) * shock_squared[early]), rtol=0.02
    )


@pytest.mark.parametrize(
    ("name", "constant"), [("ism", 1.15167), ("wind", (3 / (2 * np.pi)) ** (1 / 3))]
)
@pytest.mark.parametrize("theta_0", [0.05, 0.5, np.pi / 2])
def test_every_jet_ends_as_a_sedov_taylor_sphere(name, constant, theta_0):
    blast = solve(MEDIA[name], "tophat", theta_0)
    sedov = constant * ((1 - np.cos(theta_0)) * blast.t[-1] ** 2) ** (1 / (5 - blast.medium.k))
    np.testing.assert_allclose(radius(blast)[-1], sedov, rtol=0.02)


@each_medium
def test_a_jet_spreads_only_once_its_edge_is_in_causal_contact(medium):
    blast = solve(medium, "tophat", 0.05)
    on_axis = 4 * np.pi * 2 ** blast.state[:, ENERGY, 0]
    u = np.sqrt(speed_squared(2 ** (blast.state[:, ENERGY, 0] - blast.state[:, MASS, 0]), medium))
    np.testing.assert_allclose(on_axis[u * 0.05 > 3], 1, rtol=0.01)
    assert on_axis[u < 1].max() < 0.2
