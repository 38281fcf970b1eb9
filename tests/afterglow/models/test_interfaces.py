"""Every component is reached from TOML, the command line and a saved fit."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from grbstat import InputError, afterglow
from grbstat.afterglow import Jet, Problem, Uniform, models
from grbstat.afterglow.studies.config import Config
from grbstat.cli.main import main

ADDED = (
    models.Supernova(0.3)
    + models.Kilonova(0.3, components=1)
    + models.Flare(t=300)
    + models.Flare(regime="optical")
    + models.SteepDecay()
    + models.Constant()
    + models.BrokenPowerLaw(2, z=0.3, spectral_break=True)
)
TOML = """
z = 0.3
data = [{ file = "burst.csv" }]
components = [
    "supernova",
    { kind = "kilonova", components = 1 },
    { kind = "flare", t = "5 min" },
    { kind = "flare", regime = "optical" },
    "steep_decay",
    "constant",
    { kind = "broken_power_law", breaks = 2, spectral_break = true },
]
"""
WORDS = (
    "supernova kilonova:components=1 flare:t=300 flare:regime=optical steep-decay constant "
    "BrokenPowerLaw:breaks=2,spectral_break=true"
)


@pytest.fixture(scope="module")
def data():
    return afterglow.simulate(Jet(z=0.3), seed=1)


def test_a_file_and_the_command_line_give_the_same_model(data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data.save("burst.csv")
    (tmp_path / "burst.toml").write_text(TOML)
    made = [afterglow.read_config("burst.toml").arguments()["model"]]

    def keep(config, **options):
        made.append(config.arguments()["model"])
        raise InputError("Enough.")

    monkeypatch.setattr(Config, "fit", keep)
    added = [each for word in WORDS.split() for each in ("--add", word)]
    CliRunner().invoke(main, ["afterglow", "fit", "burst.csv", "--z", "0.3", "--out", "a", *added])
    assert made == [Jet(z=0.3) + ADDED] * 2


@pytest.mark.parametrize(
    "model", [ADDED + models.Flare() + models.Flare(), models.Kilonova(Uniform(0.1, 1))]
)
def test_a_record_rebuilds_the_same_posterior(data, model):
    problem = Problem(data, model, "chi2")
    again = Problem.from_settings(problem.data, json.loads(json.dumps(problem.settings())))
    assert again.model == problem.model
    assert again.parameters.constraints == problem.parameters.constraints
    assert again.fingerprint() == problem.fingerprint()


@pytest.mark.parametrize("part", ADDED.parts, ids=lambda part: part.label)
def test_the_flux_is_finite_throughout_the_bounds(part):
    rng, t, nu = np.random.default_rng(0), np.geomspace(1e-2, 1e11, 14), np.geomspace(1e7, 1e27, 41)
    ends = np.clip([each.bounds for each in part.parameters.values()], -1e30, 1e30)
    program, out = part.program(*(np.ravel(each) for each in np.meshgrid(t, nu)))
    corners = np.where(rng.random((50, len(ends))) < 0.5, *ends.T)
    assert np.isfinite(program.map(corners, out)[1]).all()


def test_a_fit_finds_a_supernova_and_a_flare_and_opens_again(quick, tmp_path):
    model = models.BrokenPowerLaw(0, z=0.2, t=1e4, nu=5e14) + models.Supernova() + models.Flare()
    truth = {"flux_0": 1, "alpha_1": 1.2, "beta": 0.9, "sn_luminosity": 0.7, "sn_stretch": 0.8}
    truth |= {"flare_t": 600, "flare_flux": 2, "flare_width": 0.3}
    t = np.concatenate([np.geomspace(1e4, 1e7, 40), np.geomspace(100, 1e4, 40)])
    nu = np.repeat([5e14, 2.4e17], 40)
    flux = model.flux(t, nu, **truth) * np.random.default_rng(0).normal(1, 0.05, 80)
    table = pd.DataFrame({"t": t, "nu": nu, "flux": flux, "flux_err": 0.05 * flux})
    fit = afterglow.fit(table, model, "chi2", sampler=quick, seed=1, progress=False, out=tmp_path)
    assert dict(fit.summary()["median"][list(truth)]) == pytest.approx(truth, rel=0.1)
    opened = afterglow.load(tmp_path)
    assert opened.problem.log_likelihood(opened.x[0]) == pytest.approx(fit.log_likelihood[0])
