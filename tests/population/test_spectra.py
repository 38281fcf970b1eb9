"""Photon fluxes, fluences, K-corrections and horizons, against direct integrals and papers."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from astropy import units
from astropy.cosmology import FlatLambdaCDM
from scipy.integrate import quad

from grbstat import InputError, population

analyse = partial(population.efron_petrosian, threshold="stated", bootstraps=0, progress=False)
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "error::RuntimeWarning")
TABLE = population.simulate(300, beta=0.0).table
Z = np.array([0.1, 0.5, 1, 2, 4, 8])


def area(z):
    return 4 * np.pi * FlatLambdaCDM(70, 0.3).luminosity_distance(z).to_value("cm") ** 2


def integral(low, high, power, alpha, e_peak, beta):
    e_0 = e_peak / (2 + alpha)

    def photons(e):
        if e > (alpha - beta) * e_0:
            return ((alpha - beta) * e_0) ** (alpha - beta) * np.exp(beta - alpha) * e**beta
        return e**alpha * np.exp(-np.nan_to_num(e / e_0))

    return quad(lambda x: photons(np.exp(x)) * np.exp((power + 1) * x), np.log(low), np.log(high))[
        0
    ]


@pytest.mark.parametrize("spectrum", [(-1.6, np.nan, np.nan), (-1, 80, np.nan), (-0.7, 300, -2.3)])
@pytest.mark.parametrize("quantity", ["photon_flux", "flux", "fluence"])
def test_k_corrections_match_direct_integrals(spectrum, quantity):
    alpha, e_peak, beta = spectrum
    options = {"band": (15, 150), "rest_band": [1 * units.keV, 10 * units.MeV], quantity: 2.0}
    result = analyse(Z, flux_limit=1, photon_index=-alpha, e_peak=e_peak, band_beta=beta, **options)
    energy = np.array([integral(1 / (1 + z), 1e4 / (1 + z), 1, *spectrum) for z in Z])
    is_photons = quantity == "photon_flux"
    ratio = energy / integral(15, 150, 0 if is_photons else 1, *spectrum)
    ratio *= 1.602177e-9 if is_photons else 1 / (1 + Z) if quantity == "fluence" else 1
    np.testing.assert_allclose(result.bursts["luminosity"], 2 * area(Z) * ratio, rtol=1e-3)


def test_a_fluence_is_a_flux_with_one_more_power_of_time_dilation():
    z, fluence = TABLE["z"], TABLE["flux"]
    plain = analyse(z, flux=fluence, flux_limit=2e-8)
    for data in ({"fluence": fluence}, {"e_iso": fluence * area(z.to_numpy()) / (1 + z)}):
        result = analyse(z, flux_limit=2e-8, **data)
        assert result.k == pytest.approx(plain.k - 1, abs=0.01)
        assert "E_iso" in result.legend


def test_a_largest_redshift_is_the_limit_that_it_implies():
    grid = np.geomspace(0.01, 1000, 3000)
    faintest = 2e-8 * area(grid) / (1 + grid)
    table = TABLE[TABLE["luminosity"] < faintest[-1]]
    z_max = np.interp(np.log(table["luminosity"]), np.log(faintest), grid)
    result = analyse(table.drop(columns=["flux_limit", "flux"]).assign(zmax=z_max))
    np.testing.assert_allclose(result.bursts["flux_limit"], 2e-8, rtol=1e-4)


def test_k_corrected_luminosities_are_not_dropped_for_lack_of_their_index():
    table = TABLE[["z", "luminosity"]]
    with pytest.raises(InputError, match="--beta"):
        analyse(table, flux_limit=2e-8)
    assert analyse(table, flux_limit=2e-8, beta=0).n == 300
    assert analyse(table, flux_limit=2e-8, beta=1).n < 290


def test_a_luminosity_and_a_flux_that_disagree_are_a_question():
    table = TABLE.assign(flux=3.6 * TABLE["flux"])
    with pytest.raises(InputError, match=r"disagree by a factor of 3\.6"):
        analyse(table)
    assert analyse(population.read(table, quantity="luminosity")).k == pytest.approx(
        analyse(TABLE).k
    )


APPROXIMATE = pytest.mark.xfail(strict=True, reason="with K as one power of L, k comes out 0.64")


@pytest.mark.parametrize("power", [0, pytest.param(0.5, marks=APPROXIMATE)])
def test_spectra_that_harden_with_luminosity_do_not_bias_k(power, monkeypatch):
    deep = population.simulate(12_000, flux_limit=1e-8, k=0, seed=1).table
    z, truth = deep["z"].to_numpy(), deep["luminosity"].to_numpy()
    scatter = 10 ** np.random.default_rng(1).normal(0, 0.2, len(z))
    e_peak = 500 * (truth / 1e52) ** power * scatter / (1 + z)
    spectra = {"photon_index": 1, "e_peak": e_peak, "band_beta": -2.3, "band": (15, 150)}
    monkeypatch.setattr("grbstat.population.study.Threshold.fit", lambda *_, **__: None)
    monkeypatch.setattr("grbstat.population.study._POINTS", 13)
    scan = pd.DataFrame({"factor": [1.0], "k": 0.0, "k_lower": -1.0, "k_upper": 1.0})
    monkeypatch.setattr("grbstat.population.study.scan_limits", lambda *_, **__: scan)
    per_photon = analyse(z, photon_flux=1, flux_limit=0, k=0, **spectra).bursts["luminosity"]
    run = partial(analyse, z, photon_flux=truth / per_photon, flux_limit=0.15, **spectra)
    assert run().k == pytest.approx(0, abs=0.35)
    if power:
        monkeypatch.setattr("grbstat.population.sample.realisations.hardening", lambda _: (0, 0))
        assert run().k < -0.7


def test_ebat6_gives_the_published_luminosities_and_holds_their_k(real_data):
    rows = pd.read_csv(real_data / "population/eBAT6_cat.txt", sep="|", comment="#", header=None)
    published = pd.to_numeric(rows[16].str.strip(), errors="coerce").set_axis(rows[1].str.strip())
    result = analyse("ebat6", threshold="supported")
    ratios = result.bursts.set_index("grb")["luminosity"] / (1e51 * published)
    assert ratios.count() > 75
    assert abs(ratios - 1).median() < 0.01
    assert result.k_interval[0] < 2.5 < result.k_interval[1]


def test_shoals_runs_from_its_fluences(real_data):
    result = analyse("shoals", threshold="supported")
    assert (result.n, result.bursts["weight"].sum()) == (112, pytest.approx(119))
    [burst] = result.bursts.query("grb == '050315'").itertuples()
    assert burst.luminosity == pytest.approx(32e-7 * area(1.95) / 2.95)
