"""Photometric redshifts of simulated and real bursts."""

import numpy as np
import pandas as pd
import pytest
from astropy.cosmology import Planck18
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from grbstat import InputError
from grbstat.afterglow import Photometry, Uniform, photometric_redshift, read
from grbstat.afterglow.data.filters import FILTERS
from grbstat.afterglow.photoz.luminosity import DISTANCE
from grbstat.afterglow.photoz.spectra import REDSHIFTS
from grbstat.figures import png_bytes

SWIFT = "uvw2,uvm2,uvw1,UVOT u,UVOT b,UVOT v,r,i,J"
FLAT = Uniform(0.5, 10)


@pytest.mark.parametrize("z", [3.6, 4.5, 5.3, 6.3, 9.0])
def test_a_break_gives_the_redshift(observe, z):
    found = photometric_redshift(observe(z), FLAT)
    low, high = found.quantile([0.16, 0.84])
    assert low - 0.1 < z < high + 0.1
    assert high - low < 0.2 * (1 + z)
    assert "Lyman break that dims" in found.notes[0]


def test_the_ranks_of_true_redshifts_are_uniform(observe):
    rng = np.random.default_rng(1)
    z = rng.uniform(0.5, 10, 60)
    ranks = []
    for seed, true in enumerate(z):
        A_V = 0.08 * (3 / (1 + true)) ** 1.5 * rng.lognormal(0, 1.2)
        slope, column = rng.normal([0.7, 21.5], [0.3, 0.8])
        table = observe(true, slope=slope, A_V=A_V, seed=seed, column=column).table
        table[["flux", "flux_err"]] *= np.tile(rng.lognormal(0, 0.1, 7), 2)[:, None]
        ranks.append(photometric_redshift(Photometry(table), FLAT).cdf([true, 1.1 * true + 0.1]))
    right, shifted = np.transpose(ranks)
    assert stats.kstest(right, "uniform").pvalue > 0.01 > stats.kstest(shifted, "uniform").pvalue


def test_dust_does_not_pose_as_a_break(observe):
    assert photometric_redshift(observe(1.5, A_V=1.5, depth=2e-5)).cdf(4) > 0.95


def test_a_source_still_bright_after_weeks_is_near(observe):
    table = observe(4.0, depth=2e-5).table  # as red as a supernova, and 19th magnitude
    late = table.assign(**{name: 200 * table[name] for name in ("t", "t_start", "t_stop")})
    assert photometric_redshift(Photometry(table)).cdf(1) < 0.02
    assert "too bright" in str(photometric_redshift(Photometry(late)))
    assert photometric_redshift(Photometry(late)).cdf(1) > 0.3


def test_the_distances_are_plancks():
    expected = Planck18.luminosity_distance(REDSHIFTS).to_value("pc") / 10
    np.testing.assert_allclose(DISTANCE, expected, rtol=3e-3)


def test_the_ultraviolet_bounds_a_near_burst(observe):
    found = photometric_redshift(observe(0.5, SWIFT, depth=2e-5))
    assert found.cdf(1.2) > 0.95
    assert "shows in uvw2" in found.notes[0]
    assert found.as_row()["uvot_in_photometry"]


def test_uvots_vega_magnitudes_labelled_ab_still_give_the_redshift(observe):
    table = observe(2.3, SWIFT, depth=2e-5).table
    wrong = [3631 / FILTERS[x].vega if x.lower()[:2] == "uv" else 1 for x in table["filter"]]
    table[["flux", "flux_err"]] *= np.array(wrong)[:, None]
    found = photometric_redshift(Photometry(table))
    assert found.quantile(0.5) == pytest.approx(2.3, abs=0.25)
    assert "Vega" in found.notes[1]
    assert photometric_redshift(Photometry(table), trust_uvot=True).quantile(0.5) < 2


def test_a_marginal_detection_does_not_veto_a_break(observe):
    table = observe(6.3).table
    cdfs = []
    for sigma in (2.2, 20):
        table.loc[0, ["flux", "flux_err", "is_limit"]] = 1e-2, 1e-2 / sigma, False
        cdfs.append(photometric_redshift(Photometry(table.drop(index=7))).cdf(5))
    assert cdfs[0] < 0.05
    assert cdfs[1] > cdfs[0]


def test_forced_fluxes_serve_as_limits(observe):
    table = observe(6.3).table
    forced = table.assign(flux=table["flux"].mask(table["is_limit"], -1e-4), is_limit=False)
    assert photometric_redshift(Photometry(forced)).quantile(0.5) == pytest.approx(6.3, abs=0.2)


def test_x_rays_constrain_the_slope(observe):
    table = observe(1.0, "r i").table
    slopes = []
    for index in (0.4, 1.3):
        flux = table["flux"][0] * (2.4e17 / table["nu"][0]) ** -index
        x_ray = pd.DataFrame([{"t": 3e3, "nu": 2.4e17, "flux": flux, "flux_err": flux / 10}])
        slopes.append(photometric_redshift(read(Photometry(table).table, x_ray)).spectrum.slope)
    assert slopes[0] < 0.5 < 0.8 < slopes[1]


@pytest.mark.parametrize(("z", "names"), [(1.0, "r"), (9.0, "g r i")])
def test_one_filter_or_limits_alone_give_the_prior(observe, z, names):
    found, grid = photometric_redshift(observe(z, names)), np.array([0.5, 2, 5])
    np.testing.assert_allclose(found.cdf(grid), stats.weibull_min(1.4, 0, 2.4).cdf(grid), atol=1e-3)
    draws = stats.gamma(3).ppf(np.arange(0.005, 1, 0.01))
    own = photometric_redshift(observe(z, names), draws).quantile([0.16, 0.5, 0.84])
    np.testing.assert_allclose(own, np.quantile(draws, [0.16, 0.5, 0.84]), rtol=0.04)
    assert png_bytes(found.plot(), dpi=30)


def test_the_draws_for_r_do_not_depend_on_the_prior(observe):
    rows = [photometric_redshift(observe(4.5), prior).as_row() for prior in (None, FLAT)]
    assert rows[0]["z_photometry_draws"] == rows[1]["z_photometry_draws"]
    blank = photometric_redshift(observe(1.0, "r")).as_row()["z_photometry_draws"].split()
    flat = stats.loguniform(1.01, 13).cdf(1 + np.array(blank, dtype=float))
    np.testing.assert_allclose(flat, np.arange(0.0005, 1, 0.001), atol=1e-4)


ROW = st.tuples(
    st.sampled_from(["uvw1", "white", "UVOT u", "UVOT v", "r", "clear", "J", "", "X"]),
    *(st.floats(*ends) for ends in ((0, 8), (-6, 3), (-1, 2.5))),
    st.booleans(),
)


@settings(max_examples=30)
@given(st.lists(ROW, min_size=1, max_size=12))
def test_any_photometry_gives_a_distribution(rows):
    names, t, flux, sigma, is_limit = map(np.array, zip(*rows, strict=True))
    nu = [FILTERS[x].nu if x in FILTERS else {"": 6e14, "X": 2.4e17}[x] for x in names]
    table = {"t": 10**t, "nu": nu, "flux": 10**flux, "flux_err": 10 ** (flux - sigma)}
    found = photometric_redshift(Photometry({**table, "filter": names, "is_limit": is_limit}))
    q = np.linspace(0, 1, 11)
    np.testing.assert_allclose(found.cdf(found.quantile(q)), q, atol=1e-6)
    np.testing.assert_allclose(found.cdf(np.quantile(found.draws, q)), q, atol=1e-3)


@pytest.mark.parametrize("prior", [[1, 2], [-1.0] * 30, "flat", [np.nan] * 30, Uniform(20, 30)])
def test_a_wrong_prior_is_refused(observe, prior):
    with pytest.raises(InputError, match="prior"):
        photometric_redshift(observe(1.0), prior)


def test_grb_090423(real_data):
    found = photometric_redshift(real_data / "catalogue/optical/090423A_mag.txt")
    assert found.quantile(0.16) < 8.23 < found.quantile(0.95)
    assert found.cdf(6) < 0.05
    assert len(found.plot().axes) == 2
