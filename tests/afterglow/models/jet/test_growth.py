"""The fast coasting and injection follow the direct method, and the break times follow them."""

import numpy as np
import pytest

from grbstat.afterglow import Jet

each_medium = pytest.mark.parametrize("medium", ["ism", "wind"])
ALL = {"physics": "boxfit", "coasting": True, "injection": True}


def engine(rng):
    start = 10 ** rng.uniform(1, 4)
    return {
        "Gamma_0": 10 ** rng.uniform(1, 3.3),
        "t_injection_start": start,
        "t_injection_stop": start * 10 ** rng.uniform(0.5, 2),
        "injection_index": rng.uniform(0, 2),
    }


@each_medium
@pytest.mark.parametrize("structure", ["tophat", "gaussian", "powerlaw"])
def test_table_agrees_with_direct(medium, structure, draw):
    """Over the whole prior, with both effects: the harshest of the manual's cases."""
    rng, errors = np.random.default_rng(1), []
    jets = [
        Jet(1, medium=medium, structure=structure, method=m, **ALL) for m in ("table", "direct")
    ]
    for i in range(16):
        t, nu, given = draw(20)
        given |= engine(rng) | ({"slope": rng.uniform(2, 10)} if structure == "powerlaw" else {})
        given |= {"theta_obs": rng.uniform(0, np.pi / 2)} if i % 2 else {}
        errors.append(np.log10(np.divide(*(jet.flux(t, nu, **given) for jet in jets))))
    assert (np.quantile(np.abs(errors), [0.5, 0.9]) < [0.06, 0.35]).all()


@each_medium
@pytest.mark.parametrize("structure", ["tophat", "gaussian", "powerlaw"])
def test_finite_at_the_limits(medium, structure, draw):
    jet, rng = Jet(1.0, medium=medium, structure=structure, **ALL), np.random.default_rng(3)
    t, nu, _ = draw(40)
    log10_flux = jet.at(t, nu)
    for _ in range(500):
        corner = np.array([rng.choice(each.bounds) for each in jet.parameters.values()])
        corner[4], corner[-3:-1] = max(corner[4], 1.001), np.sort(corner[-3:-1])
        assert np.isfinite(log10_flux(corner)).all()


@each_medium
@pytest.mark.parametrize("name", ["Gamma_0", "t_injection_stop", "injection_index", "theta_obs"])
def test_no_jumps(medium, name, burst):
    jet, given = Jet(1.0, medium=medium, **ALL), burst | engine(np.random.default_rng(0))
    varied = given[name] * np.geomspace(0.4, 4, 4000)[:, None]
    flux = jet.flux(np.geomspace(30, 1e8, 20), 1e15, **given | {name: varied})
    assert np.abs(np.diff(np.log10(flux), 2, axis=0)).max() < 0.005


@pytest.mark.parametrize("n", [1, 7, 9, 300])
def test_a_point_does_not_depend_on_the_others(n, draw):
    jet, (t, nu, given) = Jet(1.0, **ALL), draw(n)
    given |= engine(np.random.default_rng(n))
    alone = [jet.flux(*point, **given) for point in zip(t, nu, strict=True)]
    np.testing.assert_allclose(jet.flux(t, nu, **given), alone, rtol=2e-4)


def derived(jet, given):
    found = jet.derive({name: np.array([float(value)]) for name, value in given.items()}, jet.frame)
    return {name: values[0] for name, values in found.items()}


def test_the_light_peaks_at_the_deceleration_time(burst):
    jet, t = Jet(1.0, physics="boxfit", coasting=True), np.geomspace(10, 1e5, 400)
    burst |= {"Gamma_0": 100, "eps_B": 1e-6, "eps_e_bar": 1e-3}
    peak = t[jet.flux(t, 1e15, **burst).argmax()]
    assert peak == pytest.approx(derived(jet, burst)["t_dec"], rel=0.3)


@each_medium
def test_the_jet_break_follows_the_energy_of_its_time(medium, burst):
    jet, plain = Jet(1.0, medium=medium, **ALL), Jet(1.0, medium=medium, physics="boxfit")
    for start, stop in ((10, 100), (10, 1e7), (5e6, 1e7)):
        episode = {"t_injection_start": start, "t_injection_stop": stop, "injection_index": 0.3}
        t = jet.jet_break(**burst, **episode)
        energy = burst["E_iso"] * (np.clip(t, start, stop) / stop) ** 0.3
        assert t == pytest.approx(plain.jet_break(**burst | {"E_iso": energy}))
    slow = burst | episode | {"Gamma_0": 5}
    assert jet.jet_break(**slow) == pytest.approx(derived(jet, slow)["t_dec"])


@pytest.mark.parametrize("method", ["table", "direct"])
def test_the_breaks_of_a_coasting_jet(method, burst):
    jet = Jet(1.0, physics="boxfit", coasting=True, method=method)
    _, *changing = jet.breaks([1.0, 10.0], **burst | {"eps_B": 1e-6}, Gamma_0=50)
    np.testing.assert_allclose(np.diff(np.log10(changing)).ravel(), [0, -2, 3], atol=0.02)


@pytest.mark.parametrize("lorentz", [44, 1200])
def test_a_steep_wing_that_coasts_far_slower_than_the_axis(lorentz, burst):
    burst |= {"theta_0": 0.06, "theta_obs": 1.48, "slope": 7.5, "Gamma_0": lorentz}
    options, t = {"structure": "powerlaw", "physics": "boxfit"}, np.geomspace(1, 1e8, 17)
    jets = (Jet(1.0, coasting=True, method=method, **options) for method in ("table", "direct"))
    assert abs(np.log10(np.divide(*(jet.flux(t, 1e15, **burst) for jet in jets)))).max() < 0.5
