"""The power-law jet: its energy, and its limits."""

import numpy as np
import pytest
from scipy.integrate import quad

from grbstat.afterglow import Jet
from grbstat.afterglow.models.jet.structure import energy_fraction


@pytest.mark.parametrize("theta_0", [0.01, 0.2, 1.6])
@pytest.mark.parametrize("slope", [2.0, 3.5, 10.0])
def test_energy_of_a_power_law(theta_0, slope):
    exact = quad(lambda x: np.sin(x) * (1 + (x / theta_0) ** 2) ** (-slope / 2), 0, np.pi / 2)[0]
    found = energy_fraction("powerlaw", np.array([theta_0]), np.array([slope]))
    assert found == pytest.approx([exact], rel=1e-4)


@pytest.mark.parametrize("method", ["table", "direct"])
@pytest.mark.parametrize("medium", ["ism", "wind"])
@pytest.mark.parametrize("slope", [2.5, 7.0])
def test_early_light_is_that_of_the_energy_along_the_line_of_sight(method, medium, slope, burst):
    options = {"medium": medium, "method": method, "physics": "boxfit"}
    burst |= {"theta_obs": 0.2, "n_0": 1e-3}
    flux = Jet(1.0, structure="powerlaw", **options).flux(1.0, 1e24, **burst, slope=slope)
    sphere = burst | {"theta_0": 1.6, "E_iso": burst["E_iso"] * 5 ** (-slope / 2)}
    assert flux == pytest.approx(Jet(1.0, **options).flux(1.0, 1e24, **sphere), rel=0.12)
