"""Closure relations and plateaus, from indices and light curves whose answers are known."""

import numpy as np
import pandas as pd
import pytest

from grbstat import InputError, afterglow, redshift
from grbstat.afterglow.models import BrokenPowerLaw
from grbstat.afterglow.results.closure import tested as compare

KEV = 2.417989e17


def holding(alpha, beta):
    noise = np.random.default_rng(0).normal(0, 0.01, (2, 500))
    table = pd.DataFrame(compare(alpha + noise[0], beta + noise[1]))
    return table[table["holds"]].set_index(["phase", "medium", "spectrum"])


# α(β) at p = 2.4, as Zhang et al. (2006) and Racusin et al. (2009) tabulate it; q = 0.4.
@pytest.mark.parametrize(
    ("alpha", "beta", "relation"),
    [
        (3 * 0.7 / 2, 0.7, ("before the jet break", "ism", "below ν_c")),
        ((3 * 0.7 + 1) / 2, 0.7, ("before the jet break", "wind", "below ν_c")),
        ((3 * 1.2 - 1) / 2, 1.2, ("before the jet break", "either", "above ν_c")),
        (0.4 - 1 + 2.4 * 0.7 / 2, 0.7, ("with injection", "ism", "below ν_c")),
        (0.4 / 2 + 2.4 * 0.7 / 2, 0.7, ("with injection", "wind", "below ν_c")),
        ((0.4 - 2) / 2 + 2.4 * 1.2 / 2, 1.2, ("with injection", "either", "above ν_c")),
        ((6 * 0.7 + 3) / 4, 0.7, ("after the jet break", "ism", "below ν_c")),
        (3 * 1.2 / 2, 1.2, ("after the jet break", "wind", "above ν_c")),
        (2 * 0.7 + 1, 0.7, ("after the jet break, spreading", "either", "below ν_c")),
        (2 * 1.2, 1.2, ("after the jet break, spreading", "either", "above ν_c")),
    ],
)
def test_each_relation_gives_back_its_p(alpha, beta, relation):
    row = holding(alpha, beta).loc[relation]
    assert row["p_lower"] < 2.4 < row["p_upper"] < row["p_lower"] + 0.5
    assert row["p"] == pytest.approx(2.4, abs=0.02)
    if relation[0] == "with injection":
        assert row["injection_index"] == pytest.approx(0.6, abs=0.02)


def test_wrong_and_needless_relations_do_not_hold():
    held = holding(1.05, 0.7)
    assert ("before the jet break", "wind", "below ν_c") not in held.index
    assert ("with injection", "ism", "below ν_c") not in held.index
    assert holding(4.0, 1.0).empty
    assert holding(-0.5, -1 / 3)["p"].isna().tolist() == [True]


@pytest.fixture(scope="module")
def fit(quick):
    """A plateau that ends at 1e4 s, in a uniform medium below ν_c, with p = 2.4."""
    t, nu = np.tile(np.geomspace(1e2, 1e6, 20), 2), np.repeat([4.654e14, KEV], 20)
    flux = 1e-3 * (nu / KEV) ** -0.7 * (t / 1e4) ** -0.2 * (1 + (t / 1e4) ** 5) ** (-0.85 / 5)
    flux *= np.random.default_rng(1).normal(1, 0.03, 40)
    table = pd.DataFrame({"t": t, "nu": nu, "flux": flux, "flux_err": 0.03 * flux})
    options = {"sampler": quick, "seed": 1, "progress": False, "name": "310704A"}
    return afterglow.fit(table, BrokenPowerLaw(), "chi2", **options)


def test_a_fit_names_the_relation_of_each_segment(fit):
    held = fit.closure().query("holds and medium == 'ism'").set_index("segment")
    assert held["phase"].to_dict() == {1: "with injection", 2: "before the jet break"}
    assert held["p"].tolist() == pytest.approx([2.4, 2.4], abs=0.05)


def test_a_plateau_is_a_row_of_a_redshift_catalogue(fit):
    at_1_kev = 1e-29 * KEV * 2 ** (-0.85 / 5)
    for regime, expected in (
        ("xray", at_1_kev * (10**0.3 - 0.3**0.3) / 0.3),
        ("optical", at_1_kev * (4.654e14 / KEV) ** 0.3),
    ):
        catalogue = redshift.read(fit.plateau(regime))
        assert not len(catalogue.attrs["rejected"])
        row = catalogue.iloc[0][["log10_Fa", "log10_Ta", "alpha", "beta"]].tolist()
        assert row == pytest.approx([np.log10(expected), 4, 1.05, 0.7], abs=0.03)


def test_the_report_has_both_and_a_saved_fit_gives_them_again(fit, tmp_path):
    fit.save(tmp_path)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert all(words in page for words in ("Closure relations", "with injection", "log10_Fa"))
    pd.testing.assert_frame_equal(afterglow.load(tmp_path).plateau(), fit.plateau())


def test_what_cannot_be_given_is_named(fit, power_law_fit):
    with pytest.raises(InputError, match="BrokenPowerLaw"):
        power_law_fit.closure()
    with pytest.raises(InputError, match="end in a break"):
        fit.plateau(segment=2)
    with pytest.raises(InputError, match="not in 'radio'"):
        fit.plateau("radio")
