import pickle

import numpy as np
import pandas as pd
import pytest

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
