"""The closed forms for one zone, against a numerical solution of its electrons and photons."""

import numba
import numpy as np
import pytest

from grbstat.afterglow.compiled.lanes import WIDTH, load, store
from grbstat.afterglow.models.jet import compton, high_energy, zones
from grbstat.afterglow.models.jet.radiation import EPS_B, EPS_E_BAR, P
from grbstat.afterglow.models.jet.spectrum import NU_C
from grbstat.afterglow.models.jet.state import FIELD, GAMMA_M

from .one_zone import Solution, Zone, random_zone

N = 3 * WIDTH


@numba.njit
def _evaluate(rows, p, gammas, out):
    zone = zones.zone_of(rows, 0, p)
    for j in range(0, N, WIDTH):
        gamma = load(gammas, j)
        store(out, j, compton.cooling(zone, gamma))
        bound = high_energy._most_scattered(zone, gamma)
        store(out, N + j, min(high_energy._scattered(zone, gamma, 0.0), bound))
        store(out, 2 * N + j, high_energy._pair_depth(zone, gamma))


def closed_form(zone, energies):
    """Return 1 + Y, the scattered ν F_ν over ν_m F_peak, and the depth to pairs."""
    rows, burst = np.zeros((zones.N_ZONE_ROWS, WIDTH), np.float32), np.ones(8)
    rows[FIELD], rows[GAMMA_M] = np.log2(zone.field), np.log2(zone.gamma_m)
    rows[NU_C] = 2 * np.log2(zone.gamma_c / zone.gamma_m)
    burst[[P, EPS_E_BAR, EPS_B]] = zone.p, zone.ratio, 1.0
    zones.settle(rows, burst, zones.switches("ism", is_full=False, scatters=True))
    gammas, out = np.float32(0.5 * np.log2(energies / zone.energy_m)), np.empty((3, N), np.float32)
    _evaluate(rows, zone.p, gammas, out)
    return 2.0 ** out.astype(float)


def shape(zone, energies, cooling):
    """A smoothly broken synchrotron ν F_ν over ν_m F_peak, for this 1 + Y."""
    x, x_c = energies / zone.energy_m, (zone.gamma_c / zone.gamma_m / cooling) ** 2
    rise = x / (1 + x_c / (1 + x_c) / x) ** (1 / 3)
    return rise / (1 + x) ** ((zone.p - 1) / 2) / (1 + np.sqrt(x / x_c))


@pytest.fixture(scope="module")
def errors():
    """Errors in log10 where each effect matters, for zones that set no constant."""
    rng, found = np.random.default_rng(11), {"cooling": [], "none": [], "light": [], "pairs": []}
    while len(found["light"]) < 100:
        zone = random_zone(rng)
        if not 30 < zone.gamma_c < 1e9:
            continue
        exact, plain = Solution(zone), Solution(zone, scatters=False)
        lowest = min(zone.gamma_c / zone.gamma_m / (1 + exact.y[0]), 1)
        low = zone.energy_m * np.geomspace(lowest, exact.gamma_max / zone.gamma_m / 4, N) ** 2
        wanted = np.log10(exact.synchrotron(low) / plain.synchrotron(low))
        ours = shape(zone, low, closed_form(zone, low)[0])
        matters = np.abs(wanted) > 0.1
        found["cooling"].append((np.log10(ours / shape(zone, low, 1.0)) - wanted)[matters])
        found["none"].append(wanted[matters])

        unit = np.median(exact.synchrotron(low) / ours)
        high = np.geomspace(1e-6, min(exact.gamma_max, 2e5), N)
        _, light, pairs = closed_form(zone, high)
        scattered, depth = exact.scattered(high), exact.pair_depth(high)
        shows = scattered > 0.1 * exact.synchrotron(high)
        found["light"].append(np.log10(unit * light[shows] / scattered[shows]))
        found["pairs"].append(np.log10(pairs[depth > 0.03] / depth[depth > 0.03]))
    return {name: np.percentile(np.abs(np.concatenate(e)), [50, 90]) for name, e in found.items()}


def test_cooling_follows_the_numerical_solution(errors):
    assert (errors["cooling"] < [0.05, 0.16]).all()
    assert errors["none"][0] > 0.3  # leaving the cooling out would fail


def test_scattered_light_follows_the_numerical_solution(errors):
    assert (errors["light"] < [0.11, 0.3]).all()


def test_depth_to_pairs_follows_the_numerical_solution(errors):
    assert (errors["pairs"] < [0.07, 0.2]).all()


@pytest.mark.parametrize("ratio", [0.1, 10, 1000])
def test_both_give_the_textbook_y_for_fast_cooling_in_the_thomson_limit(ratio):
    zone = Zone(gamma_m=1000.0, gamma_c=10.0, field=1e-5, p=2.6, ratio=ratio)
    wanted = (np.sqrt(1 + 4 * ratio * 1.6 / 0.6) - 1) / 2
    assert Solution(zone).y[0] == pytest.approx(wanted, rel=0.07)
    assert closed_form(zone, np.full(N, zone.energy_m))[0, 0] - 1 == pytest.approx(wanted, rel=0.07)


def test_the_numerical_solution_conserves_energy():
    """What the electrons lose by scattering is what the scattered photons carry."""
    zone = Zone(gamma_m=1e4, gamma_c=1e6, field=0.1, p=2.3, ratio=1e3)
    exact, energies = Solution(zone), np.geomspace(1e-7, 1e9, 200)
    lost = exact.electrons @ (exact.gamma**2 * exact.y) * zone.ratio / zone.gamma_m / zone.gamma_c
    assert np.trapezoid(exact.scattered(energies), np.log(energies)) == pytest.approx(
        lost, rel=0.03
    )


@pytest.mark.parametrize("p", [2.0, 3.0])
def test_y_is_continuous_in_p(p):
    energies = np.geomspace(1e-9, 1e-3, N)
    below, at, above = (
        closed_form(Zone(100.0, 1e5, 0.01, p + step, 100.0), energies)[0]
        for step in (-2e-3, 0, 2e-3)
    )
    np.testing.assert_allclose(at, np.sqrt(below * above), rtol=0.01)
