"""The whole analysis, on mocks whose truth is known and on published samples."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from astropy import units

from grbstat import InputError, population
from grbstat.population.estimators.threshold import Threshold
from grbstat.population.histories import STANDARD, madau_dickinson

analyse = partial(population.efron_petrosian, threshold="stated", bootstraps=0, progress=False)
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
Z = np.array([0.5, 1, 2, 3, 4])
TABLE = population.simulate(200, seed=1).table
# The limit hides two thirds of the bursts at z = 4.
TRUNCATED = {"flux_limit": 1e-7, "slopes": (0.2, 1.3)}


def rate_over_truth(result, mock):
    return np.interp(Z, result.rate["z"], result.rate["rate"]) / mock.rate(Z, result.luminosity_min)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_200_mocks_are_recovered_and_ignoring_the_limit_fails(monkeypatch):
    monkeypatch.setattr(Threshold, "fit", lambda *_, **__: None)  # it only takes time here

    def study(count, **options):
        errors, covered, ratios = [], [], []
        for seed in range(count):
            mock = population.simulate(500, seed=seed, **TRUNCATED)
            data = mock.table.to_dict("series") | {"luminosity": None} | options
            result = analyse(data.pop("z"), sky_fraction=1, duration=mock.duration, **data)
            errors.append(result.k - mock.k)
            covered.append(result.k_interval[0] <= mock.k <= result.k_interval[1])
            ratios.append(rate_over_truth(result, mock))
        return (
            abs(np.mean(errors)) < 0.1,
            abs(np.mean(covered) - 0.68) < 0.08,
            max(abs(np.median(ratios, axis=0) - 1)) < 0.2,
        )

    assert all(study(200))
    assert not any(study(10, flux_limit=0))


def test_each_burst_may_have_its_own_limit_and_spectrum():
    """Two instruments, for one of which the de-evolved limit falls again at high z."""
    shared = {"k": 3.5, "luminosity_min": 1e50}
    deep = population.simulate(2500, flux_limit=1e-7, beta=0.0, seed=1, **shared)
    one_year = population.simulate(1, flux_limit=1e-6, beta=1.5, **shared).duration
    count = round(float(deep.duration / one_year))
    shallow = population.simulate(count, flux_limit=1e-6, beta=1.5, seed=2, **shared)
    table = pd.concat([deep.table, shallow.table])
    result = analyse(table, sky_fraction=1, duration=2 * deep.duration)
    assert result.k == pytest.approx(3.5, abs=0.25)
    assert rate_over_truth(result, deep) == pytest.approx(1, abs=0.25)
    curve = result.luminosity_function.query("phi > 0.1")
    truth = deep.luminosity_function(curve["luminosity"])
    np.testing.assert_allclose(curve["phi"], truth, rtol=0.2)


def test_the_flattening_form_is_recovered():
    mock = population.simulate(3000, k=3, z_flat=2.5, seed=2)
    assert analyse(mock.table, evolution="flattening").k == pytest.approx(3, abs=0.3)
    assert analyse(mock.table).k < 2.4


def test_the_redshift_distribution_is_c_minus_in_redshift():
    result = analyse(TABLE, k=1)
    bursts = result.bursts[result.bursts["corrected_luminosity"] >= 0.999 * result.luminosity_min]
    bursts = bursts.sort_values("z")
    values, limits = bursts["corrected_luminosity"], bursts["luminosity_limit"] / (1 + bursts["z"])
    sizes = np.array([np.sum(values[:i] >= limit) for i, limit in enumerate(limits)])
    expected = np.cumprod(np.append(1, 1 + 1 / sizes[1:]))
    table = result.redshift_distribution
    np.testing.assert_allclose(np.interp(bursts["z"], table["z"], table["number"]), expected)


def test_without_truncation_or_evolution_the_curves_are_empirical():
    result = analyse(TABLE["z"], luminosity=TABLE["luminosity"], flux_limit=0, k=0)
    np.testing.assert_allclose(result.luminosity_function["phi"], np.arange(200, 0, -1) / 200)
    np.testing.assert_allclose(result.redshift_distribution["number"], np.arange(1, 201))


def test_the_burst_that_sets_luminosity_min_is_not_in_the_rate():
    options = {"luminosity": TABLE["luminosity"], "flux_limit": 0, "k": 0}
    result = analyse(TABLE["z"], **options)
    everyone = analyse(TABLE["z"], luminosity_min=result.luminosity_min / 2, **options)
    counted = result.binned_rate["rate"] / everyone.binned_rate["rate"] * everyone.binned_rate["n"]
    assert counted.sum() == pytest.approx(199)


def test_the_limit_gets_the_same_k_correction_as_the_luminosity():
    plain = analyse(TABLE["z"], flux=TABLE["flux"], flux_limit=2e-8)
    corrected = population.luminosity(TABLE["z"], TABLE["flux"], beta=0.3)
    for data in ({"flux": TABLE["flux"]}, {"luminosity": corrected}):
        result = analyse(TABLE["z"], flux_limit=2e-8, beta=0.3, **data)
        assert result.k == pytest.approx(plain.k - 0.7, abs=0.01)
        assert result.n == 200


def test_bursts_on_the_limit_stay_and_those_below_it_go():
    flux = np.concatenate([np.full(20, 2e-8), np.full(3, 1.999e-8), TABLE["flux"][23:]])
    result = analyse(
        TABLE["z"], luminosity=population.luminosity(TABLE["z"], flux), flux_limit=2e-8, k=2
    )
    assert result.n == 197
    assert "Bursts below the flux limit: 3." in result.notes


def test_order_and_units_change_nothing():
    shuffled, si = TABLE.sample(frac=1, random_state=1), 1e-3 * units.W / units.m**2
    result = analyse(shuffled["z"], flux=shuffled["flux"].to_numpy() * si, flux_limit=2e-8 * si)
    pd.testing.assert_frame_equal(result.summary(), analyse(TABLE).summary())


@pytest.mark.parametrize("duration", [10, "10 yr", 3652.5 * units.d, 3.15576e8])
def test_the_survey_scales_the_rate(duration):
    result = analyse(TABLE, sky_fraction=0.1, duration=duration, completeness=0.25)
    np.testing.assert_allclose(result.rate["rate"], 4 * analyse(TABLE).rate["rate"])
    assert result.rate_unit == "Gpc⁻³ yr⁻¹"


def test_bootstrap_errors_match_tau_and_include_ks():
    table = population.simulate(600, seed=4, **TRUNCATED).table
    free = analyse(table, bootstraps=400)
    fixed = analyse(table, bootstraps=400, k=free.k)
    assert free.k_error == pytest.approx(np.ptp(free.k_interval) / 2, rel=0.25)
    widths = [r.excess.eval("upper - lower")[STANDARD] for r in (free, fixed)]
    assert widths[0] > 1.1 * widths[1]


def test_workers_change_nothing_and_the_seed_does():
    one, two, other = (
        analyse(TABLE, bootstraps=60, **options).rate
        for options in ({"workers": 1}, {"workers": 2}, {"seed": 2})
    )
    pd.testing.assert_frame_equal(one, two)
    assert not one["upper"].equals(other["upper"])


def test_without_a_root_there_is_no_rate_but_still_a_raw_curve():
    with pytest.warns(UserWarning, match="does not fall through zero for k from -6 to -2"):
        result = analyse(TABLE, k_range=(-6, -2), bootstraps=5)
    assert np.isnan(result.k)
    assert result.rate.empty
    assert result.luminosity_function.empty
    assert len(result.raw_luminosity_function) > 150


def test_a_limit_set_too_low_fakes_evolution_which_the_scan_shows():
    with pytest.warns(UserWarning, match="fakes evolution"):
        result = analyse(population.simulate(1000, k=0).table, flux_limit=4e-9)
    assert result.k > 1
    complete = result.scan.query("flux_limit >= 2e-8").iloc[0]
    assert abs(complete["k"]) < complete["k_upper"] - complete["k_lower"] < 1


def test_a_users_rate_is_compared_like_a_built_in_one():
    z = np.linspace(0, 5, 200)
    table = pd.DataFrame({"Redshift": z, "log10 rate": np.log10(madau_dickinson(z))})[::-1]
    result = analyse(TABLE, compare={"mine": table, "far": table[table["Redshift"] > 1]})
    excess = result.excess["excess"]
    assert excess["mine"] == pytest.approx(excess[STANDARD], rel=1e-3)
    assert np.isnan(excess["far"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"flux_limit": None}, "Give the flux limit"),
        ({"flux_limit": -8}, "not a logarithm"),
        ({"flux_limit": 1.0}, "there are 0. Fluxes run from"),
        ({"flux_limit": [1e-8, 2e-8]}, "there are 200 bursts"),
        ({"flux_limit": 1 * units.mJy}, "not in mJy"),
        ({"luminosity": TABLE["luminosity"]}, "either flux or luminosity"),
        ({"z": -TABLE["z"]}, "at position 0"),
        ({"z": np.ones(100_001)}, "too large"),
        ({"z_draws": np.ones((3, 200))}, r"shape \(200, draws\)"),
        ({"redshifts": "predicted"}, "needs predicted"),
        ({"duration": 10}, "both the sky fraction and the duration"),
        ({"duration": 5000, "sky_fraction": 1}, "its unit"),
        ({"duration": 10, "sky_fraction": 11}, "sky_fraction"),
        ({"luminosity_min": 1e60}, "leaves under 5 bursts"),
        ({"threshold": "soft"}, "supported, stated"),
        ({"t90_min": 2}, "needs a column t90"),
        ({"weights": np.nan}, "needs a weight"),
        ({"z_max": 5}, "either z_max or flux_limit"),
        ({"e_peak": 100, "beta": 0}, "Give the band"),
        ({"band": (150, 15)}, "two rising energies"),
        ({"flux": None, "photon_flux": 1, "band": (15, 150)}, "needs a spectrum"),
        ({"cosmology": "flat"}, "Planck18"),
        ({"bootstraps": -1}, "whole number"),
    ],
)
def test_mistakes_are_named(options, message):
    arguments = {"z": TABLE["z"], "flux": TABLE["flux"], "flux_limit": 2e-8} | options
    with pytest.raises(InputError, match=message):
        analyse(**arguments)


def test_yu_et_al_2015(real_data):
    result = analyse("yu2015", flux_limit=2e-8)
    assert result.n == 127
    assert (result.k, *result.k_interval) == pytest.approx((2.43, 2.05, 2.85), abs=0.02)


def test_the_optical_catalogue_as_it_is(real_data):
    result = analyse(real_data / "redshift" / "optical_data.csv", flux_limit=1e-13)
    assert result.n == 144
    assert 2.5 < result.k < 3.5


def test_columns_in_different_orders_are_refused():
    shuffled = TABLE["flux"].sample(frac=1, random_state=1)
    for z in (TABLE["z"], TABLE):
        with pytest.raises(InputError, match="z and flux are indexed differently"):
            analyse(z, flux=shuffled, flux_limit=2e-8)
    aligned = analyse(TABLE["z"], flux=shuffled.sort_index(), flux_limit=2e-8)
    assert aligned.k == analyse(TABLE["z"].tolist(), flux=TABLE["flux"], flux_limit=2e-8).k
