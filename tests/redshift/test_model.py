import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grbstat import InputError, redshift

SAVED = Path(__file__).with_name("saved")
BOUNDS = ["z_lower95", "z_lower68", "z_pred", "z_upper68", "z_upper95"]


def test_predictions_keep_the_columns_and_add_ordered_intervals(model):
    catalog = redshift.simulate(40, seed=2).assign(remark="=cmd()", ra=1.5)
    table = model.predict(catalog)
    pd.testing.assert_frame_equal(table[catalog.columns], catalog)
    assert (np.diff(table[BOUNDS].to_numpy(), prepend=0) > 0).all()
    assert table["outside_training"].dtype == bool
    assert table.filter(like="z_draw_").shape == (40, 100)
    pd.testing.assert_frame_equal(model.predict(table), table)


def test_one_burst_alone_gets_its_answer_in_the_batch(model):
    catalog = redshift.simulate(20, seed=2).assign(alpha=np.nan)
    batch = model.predict(catalog)
    for alone in (catalog.iloc[[4]], catalog.iloc[4]):
        pd.testing.assert_frame_equal(model.predict(alone), batch.iloc[[4]], rtol=1e-10)


def test_the_model_describes_itself(model):
    assert "log10_NH" not in model.features
    assert len(model.bursts) == 100
    assert model.weights["weight"].sum() == pytest.approx(1)
    assert model.importance().sum() == pytest.approx(1)
    assert "trained on 100 bursts" in repr(model)


def test_densities_belong_to_their_bursts(model):
    catalog, z = redshift.simulate(4, seed=2), np.arange(0.005, 10, 0.01)
    mass = 0.01 * model.density(catalog, z)
    above = model.predict(catalog)["p_z_above_4"]
    pd.testing.assert_series_equal(
        mass.loc[:, 4:].sum(axis=1), above, atol=0.005, check_names=False
    )
    below = 0.01 * model.training_density(z).loc[:2].sum()
    assert below == pytest.approx((model.redshifts < 2).mean(), abs=0.05)


def test_saving_keeps_the_predictions_and_never_overwrites_unasked(model, tmp_path):
    path = tmp_path / "modèle.json"
    model.save(path)
    catalog = redshift.simulate(10, seed=2)
    pd.testing.assert_frame_equal(redshift.load(path).predict(catalog), model.predict(catalog))
    with pytest.raises(InputError, match="exists"):
        model.save(path)


def test_format_version_1_predicts_as_it_did():
    expected = pd.read_csv(SAVED / "predictions_v1.csv", index_col="grb")
    table = redshift.load(SAVED / "model_v1.json").predict(expected.drop(columns=BOUNDS))
    pd.testing.assert_frame_equal(table[BOUNDS], expected[BOUNDS], rtol=1e-9)


@settings(max_examples=60, deadline=None)
@given(st.data())
def test_a_damaged_model_predicts_sanely_or_is_refused(tmp_path_factory, data):
    content = json.loads((SAVED / "model_v1.json").read_text())
    parent, node = None, content
    while (
        isinstance(node, dict | list) and node and (parent is None or data.draw(st.integers(0, 3)))
    ):
        key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        parent, node = node, node[key]
    parent[key] = data.draw(st.sampled_from([None, "q()", -1, 0, 1e300, [], {}, [[1, 2]]]))
    path = tmp_path_factory.mktemp("damaged") / "model.json"
    path.write_text(json.dumps(content))
    try:
        table = redshift.load(path).predict(redshift.simulate(3).assign(log10_Ta=np.nan))
    except InputError:
        return
    assert ((table[BOUNDS] > 0) & (table[BOUNDS] <= 21)).all(axis=None)


@pytest.mark.filterwarnings("ignore:Cells that are", "ignore:The catalogue has no")
@pytest.mark.usefixtures("real_data")
def test_the_xray_model_predicts_the_whole_generalisation_table():
    table = redshift.train("xray", imputations=3).predict("generalization")
    assert len(table) == 299
    is_short = table["log10_T90"] <= np.log10(2)
    assert table["z_pred"].isna().equals(is_short)
    assert ((table[BOUNDS] > 0) & (table[BOUNDS] <= 10))[~is_short].all(axis=None)
