import pickle

import numpy as np
import pandas as pd
import pytest

from grbstat.afterglow.results.energetics import overdrawn, rescaled
from grbstat.errors import InputError


def test_the_summary_holds_the_stated_probability(power_law_fit):
    alpha, row = power_law_fit.samples["alpha"], power_law_fit.summary(0.68).loc["alpha"]
    assert (alpha < row["lower"]).mean() == pytest.approx(0.16, abs=0.002)
    assert (alpha > row["upper"]).mean() == pytest.approx(0.16, abs=0.002)
    with pytest.raises(InputError, match="probability"):
        power_law_fit.summary(95)


def test_a_fit_of_a_lambda_pickles(power_law_fit):
    copy = pickle.loads(pickle.dumps(power_law_fit))
    pd.testing.assert_frame_equal(copy.curves.grid, power_law_fit.curves.grid)


def test_a_notebook_shows_the_name_as_text(power_law_fit):
    html = power_law_fit._repr_html_()
    assert "&lt;b&gt;50%" in html
    assert "<th>alpha</th>" in html


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_arviz_gets_the_varying_parameters(jet_fit):
    pytest.importorskip("arviz")
    posterior = jet_fit.to_arviz().posterior
    np.testing.assert_array_equal(posterior["E_K"][0], jet_fit.samples["E_K"])
    assert "xi_N" not in posterior


def test_energies_at_xi_N_of_1_give_the_same_flux(jet_fit):
    jet, t, nu = jet_fit.problem.model, [1e4, 1e5, 1e6], [1e9, 5e14, 1e18]
    own, other = (
        s[list(jet.parameters)].iloc[0] for s in (jet_fit.samples, jet_fit.samples_at(0.05))
    )
    assert other["E_iso"] == pytest.approx(2 * own["E_iso"])
    assert jet.flux(t, nu, **other) == pytest.approx(jet.flux(t, nu, **own), rel=1e-3)
    energy = jet_fit.samples["E_iso"].median() / 10
    efficiency = jet_fit.efficiency(3 * energy)
    assert efficiency["median"] == pytest.approx(0.75, abs=1e-3)
    assert efficiency.name == "efficiency at xi_N = 1"
    with pytest.raises(InputError, match="in erg"):
        jet_fit.efficiency(53.2)


def test_the_breaks_follow_the_closure_relation(jet_fit, power_law_fit):
    """Before the jet break in a uniform medium, ν_m falls as t^(−3/2)."""
    nu_m = jet_fit.breaks(["3 ks", 6e3]).xs("nu_m", level="quantity")
    assert np.log2(nu_m["median"][6e3] / nu_m["median"][3e3]) == pytest.approx(-1.5, abs=0.2)
    assert (nu_m["lower"] < nu_m["upper"]).all()
    with pytest.raises(InputError, match="Jet"):
        power_law_fit.breaks(1e4)


def test_rescaling_says_when_it_overdraws_the_heat():
    samples = pd.DataFrame({"xi_N": 0.1, "eps_e": [0.01, 0.05, 0.09, 0.3], "eps_B": 0.02})
    assert overdrawn(samples) == []
    assert "exceed 1 in 50% of" in overdrawn(rescaled(samples, 1))[0]
