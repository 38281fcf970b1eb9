"""The search over models: what it tries, how it weighs them, and what it finds."""

import json
import math
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from grbstat import InputError, afterglow
from grbstat.afterglow import Host, models
from grbstat.afterglow.results.verdict import Verdict
from grbstat.afterglow.studies.exploration import search
from grbstat.afterglow.studies.exploration.choices import Choice, Space
from grbstat.afterglow.studies.exploration.odds import Support, supports
from grbstat.afterglow.studies.exploration.result import Exploration
from grbstat.cli.afterglow import afterglow as command

Z = 0.2
JET = {"physics": "boxfit", "structure": "tophat"}
KNOWN = {"theta_0": 0.1, "theta_obs_ratio": 0.3, "eps_B": 0.01, "eps_e_bar": 0.0286, "n_0": 1.0}
WITHOUT = ("reverse_shock", "injection", "kilonova", "flare", "host_light", "host_dust")


def schedule(first=3e4, last=5e6):
    t, nu = np.meshgrid(np.geomspace(first, last, 12), [8.5e9, 4.5e14, 2.4e17])
    plan = {"t": t.ravel(), "nu": nu.ravel(), "flux": 1.0, "flux_err": 0.05}
    return afterglow.Photometry(pd.DataFrame(plan))


@pytest.fixture(scope="module")
def data():
    model = afterglow.Jet(Z, **JET) + models.Supernova()
    truth = {"E_iso": 1e52, "sn_luminosity": 1.0, "sn_stretch": 1.0}
    return afterglow.simulate(model, truth, like=schedule(), seed=1)


@pytest.fixture(scope="module")
def explored(data, quick, tmp_path_factory):
    options = {"without": WITHOUT, "priors": KNOWN, "sampler": quick, "workers": 1, **JET}
    options |= {"out": tmp_path_factory.mktemp("models"), "progress": False}
    return afterglow.explore(data, **options), options


def test_it_finds_the_supernova_and_the_medium(explored):
    found, _ = explored
    table, summary = found.table, found.summary()
    assert table["model"][0] == "top hat in a uniform medium + supernova"
    assert table["adequate"][0]
    assert not table.loc[~table["model"].str.contains("supernova"), "adequate"].any()
    odds = np.exp(table["log_evidence"] + table["log_prior"])
    np.testing.assert_allclose(table["weight"], odds / odds.sum())
    assert found.weights()["supernova"] > 0.99
    assert summary.loc["p", "lower"] < 2.4 < summary.loc["p", "upper"]
    share = (found.samples["model"] == table["model"][0]).mean()
    assert share == pytest.approx(table["weight"][0], abs=1e-3)
    assert any(
        line.startswith("The data need") and "supernova" in line for line in found.findings()
    )


def test_its_folder_holds_the_report_and_continues_without_fitting(data, explored, monkeypatch):
    found, options = explored
    summary = json.loads((options["out"] / "summary.json").read_text("utf-8"))
    assert summary["headline"] in (options["out"] / "report.html").read_text("utf-8")
    assert afterglow.load(options["out"] / "best").log_evidence == found.best.log_evidence
    monkeypatch.setattr(search, "fit", None)
    monkeypatch.setattr(search.result, "write", lambda *_: None)
    pd.testing.assert_frame_equal(afterglow.explore(data, **options).table, found.table)


def test_if_no_model_is_adequate_it_says_so_first(data, tmp_path):
    data.save(tmp_path / "burst.csv")
    words = [f"--without={part}" for part in (*WITHOUT, "supernova")]
    words += [f"--prior={name}={value}" for name, value in KNOWN.items()]
    words += ["--physics=boxfit", "--structure=tophat", "--medium=ism", "--live-points=50"]
    arguments = ["explore", str(tmp_path / "burst.csv"), f"--out={tmp_path / 'out'}", "--quiet"]
    result = CliRunner().invoke(command, arguments + words, catch_exceptions=False)
    assert result.output.startswith("None of the 1 models describes the data")


def test_it_skips_what_the_data_cannot_show_and_what_is_settled():
    late = Space.of(
        schedule(first=3e6, last=3e7), {"z": 2.0, "medium": "wind"}, Host(A_V=1), [], []
    )
    assert {"reverse_shock", "supernova", "kilonova", "steep_decay"} <= set(late.skipped)
    assert not {"medium", "host_dust"} & {*late.open, *late.skipped}
    assert late.first() == [Choice("wind", "tophat")]
    early = Space.of(schedule(first=60), {"z": Z, "components": ["supernova"]}, Host(), [], [])
    assert {"reverse_shock", "injection", "steep_decay", "flare"} <= set(early.open)
    assert not {"supernova", "kilonova"} & set(early.open)


def test_a_hopeless_change_and_a_losing_structure_are_tried_once(tmp_path):
    space = Space.of(schedule(), {"z": Z}, Host(), [], ["kilonova", "flare"])
    worth = {"wind": -40, "gaussian": 0, "powerlaw": -1, "injection": 9, "host_dust": -3}

    class Scored(search._Search):
        def fit(self, choices, *_):
            for each in choices:
                gain = sum(worth.get(key, 0) for key in (each.medium, each.structure, *each.parts))
                self.found[each] = SimpleNamespace(log_evidence=gain, verdict=Verdict())

    searched = Scored(space, {}, {}, None, tmp_path, {})
    assert searched.run(afterglow.Sampler(), 40)
    assert searched.best == Choice("ism", "tophat", frozenset({"injection"}))
    # Only the survey of all neighbours finds injection, and a second one then surrounds it.
    injected = [each for each in searched.found if "injection" in each.parts]
    assert {each.medium for each in injected} == {"ism"}
    # A structure that the data cannot tell from the best stays in the average.
    assert {each.structure for each in injected} == {"tophat", "gaussian"}
    assert any("host_dust" in each.parts for each in injected)


def test_a_weight_does_not_depend_on_how_many_models_were_fitted_with_it():
    """Where gains in ln Z add up, each weight is that of the whole space of models."""
    space = Space.of(schedule(), {"z": Z}, Host(), [], ["flare"])
    worth = {"wind": -2, "gaussian": 0.5, "injection": 3, "supernova": 4, "kilonova": 3}
    plain = Choice("ism", "tophat", frozenset({"supernova"}))
    fitted = [plain, *space.neighbours(plain), plain.toggled("injection").toggled("host_dust")]
    found = supports(
        {c: sum(worth.get(key, 0) for key in (c.medium, c.structure, *c.parts)) for c in fitted},
        space,
    )
    assert found["wind"] == pytest.approx((1 / (1 + math.exp(2)), -2))
    assert found["Gaussian jet"].weight == pytest.approx(math.exp(0.5) / (5 + math.exp(0.5)))
    assert found["injection"] == pytest.approx((math.exp(3) / (3 + math.exp(3)), 3))
    assert found["supernova"] == pytest.approx((1 / (1 + math.exp(-4) + math.exp(-1) / 3), 1))
    assert supports({plain: 0.0}, space)["wind"] == (0, None)


@pytest.mark.parametrize(("first", "odds"), [(100, 4), (2e5, 2)])
def test_early_light_spares_a_top_hat_the_angles_outside_its_cone(first, odds):
    space = Space.of(schedule(first), {"z": Z}, Host(), [], [])
    top_hat, gaussian = (space.log_prior(Choice("ism", each)) for each in ("tophat", "gaussian"))
    assert math.exp(top_hat - gaussian) == pytest.approx(odds)


@pytest.mark.parametrize(("gain", "why"), [(-2, "ln Z is 2.0 lower"), (1, "lower prior odds")])
def test_the_headline_says_why_an_adequate_model_lost(gain, why):
    rows = {"model": ["top hat", "Gaussian jet"], "log_evidence": [0, gain], "weight": [0.6, 0.4]}
    found = SimpleNamespace(table=pd.DataFrame(rows | {"adequate": [False, True]}))
    assert Exploration.headline(found).endswith(f"{why}.")


@pytest.mark.parametrize(("gain", "words"), [(1.0, "leave open"), (3.0, "need")])
def test_prior_odds_alone_make_nothing_needed(explored, gain, words):
    found = replace(explored[0])
    vars(found)["_supports"] = {"top hat": Support(0.93, gain)}
    assert any(line.startswith(f"The data {words}: top hat") for line in found.findings())


def test_changes_combine_and_a_flare_pays_for_its_chosen_time():
    plain = Choice("ism", "tophat", frozenset({"supernova"}))
    both = Choice("wind", "tophat", plain.parts).joined(plain.toggled("kilonova"), plain)
    assert both == Choice("wind", "tophat", frozenset({"kilonova"}))
    space = Space.of(schedule(), {"z": Z}, Host(), [], [])
    flared = Choice("ism", "tophat", plain.parts, (("xray", 1e5),))
    odds = math.exp(space.log_prior(flared) - space.log_prior(plain))
    assert odds == pytest.approx(1 / 3 / (1 + math.log(5e6 / 3e4) / math.log(2.25)))
    assert "flare_t" in space.model(flared)[0].parameters


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"without": ["supernovae"]}, "Did you mean supernova"),
        ({"priors": {"theta0": 0.1}}, "None of the models has a parameter 'theta0'"),
        ({"most_fits": 0}, "most_fits"),
    ],
)
def test_a_mistake_is_named(data, options, message):
    with pytest.raises(InputError, match=message):
        afterglow.explore(data, **options)
