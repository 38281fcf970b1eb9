import json
import re
import shlex

import pandas as pd
import pytest
from click.testing import CliRunner

from grbstat import afterglow
from grbstat.afterglow.studies.assembly import MODEL_KEYS
from grbstat.afterglow.studies.config import Config
from grbstat.cli.afterglow import fit
from grbstat.cli.main import main
from grbstat.errors import InputError


def run(line):
    return CliRunner().invoke(main, ["afterglow", *line.split()])


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = afterglow.simulate(seed=1).table[["t", "nu", "flux", "flux_err"]]
    header = ["t [s]", "nu [Hz]", "flux [mJy]", "flux_err [mJy]"]
    table[10:].to_csv("rest.csv", header=header, index=False)
    (table[:10] * [1 / 86400, 1, 1e3, 1e3]).to_csv("radio.csv", index=False)


def test_fit_takes_its_options_on_top_of_a_file_and_compare_reads_it(files, tmp_path):
    (tmp_path / "burst.toml").write_text(
        "z = 2\nsampler.samples = 400\n[priors]\nE_iso = 1e53\nn_0 = 1\neps_B = 0.01\np = 2.1\n"
    )
    units = "".join(f" --read-file ./radio.csv units.{u}" for u in ("t=d", "flux=uJy", "nu=Hz"))
    result = run(
        "fit rest.csv radio.csv --config burst.toml --z 1 --out a --likelihood chi2 --seed 5 "
        "--live-points 60 --prior p=uniform:2,3 --host-av fit --host-law MW --read t_min=1.5e4"
        + units
    )
    assert result.exit_code == 0, result.output
    summary = json.loads((tmp_path / "a" / "summary.json").read_text())
    assert (summary["points"], summary["seed"], summary["settings"]["host_law"]) == (27, 5, "mw")
    assert summary["parameters"]["p"]["median"] == pytest.approx(2.4, abs=0.03)
    assert summary["parameters"]["host_A_V"]["upper"] < 0.1
    assert summary["settings"]["sampler"]["live_points"] == 60
    assert "27 points" in result.output

    predicted = run("predict a --t 1d --t 30d --nu 8.5GHz --nu R --unit uJy --out p.csv")
    expected = afterglow.load("a").predict([[86400], [30 * 86400]], ["8.5 GHz", "R"])["median"]
    assert pd.read_csv("p.csv")["median"].to_numpy() == pytest.approx(1e3 * expected)
    assert f"{1e3 * expected[3]:.4g}" in predicted.output
    derived = run("derive a --t 1d --e-gamma-iso 1e52").output
    assert re.search(r"xi_N = 1:.*E_iso +1e\+52.*efficiency +0.5 .*nu_m", derived, re.S)
    assert "exceed 1 in 100% of" in derived  # ε_e is 0.1 at ξ_N = 0.1

    assert run("compare a a --label one --label two --out both").exit_code == 0
    figures = {path.stem for path in (tmp_path / "both").glob("*.pdf")}
    assert figures == {"violins", "energy_angle", "energies"}
    assert "& two &" in (tmp_path / "both" / "table.tex").read_text()


def test_every_setting_of_a_model_has_an_option():
    assert set(MODEL_KEYS) <= {option.name for option in fit.params}


def test_components_ties_and_offsets_reach_the_fit(files, monkeypatch):
    made = []

    def keep(config, **options):
        arguments = config.arguments()
        made.append(
            afterglow.Problem(*map(arguments.get, ("data", "model")), priors=arguments["priors"])
        )
        raise InputError("Enough.")

    monkeypatch.setattr(Config, "fit", keep)
    run(
        "fit rest.csv --z uniform:0.5,1.5 --out a --add host_dust:A_V=uniform:0,2,law=mw "
        "--offset rest.csv --prior gp_length_xray=gp_length_optical"
    )
    (problem,) = made
    assert problem.priors["z"] == afterglow.Uniform(0.5, 1.5)
    assert problem.priors["host_A_V"] == afterglow.Uniform(0, 2)
    assert problem.parameters.tied == {"gp_length_xray": "gp_length_optical"}
    assert "offset_rest.csv" in problem.names


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit rest.csv --out a", "--z"),
        ("fit --z 1 --out a", "no data"),
        ("fit absent.csv --z 1 --out a", "absent.csv"),
        ("fit rest.csv --z 1 --out a --prior p", "NAME=VALUE"),
        ("fit rest.csv --z 1 --out a --prior p=wide", "uniform:2,3"),
        ("fit rest.csv --z 1 --out a --prior q=2", "no parameter 'q'"),
        ("fit rest.csv --z 1 --out a --read-file radio.csv units.t=d", "not one of the inputs"),
        ("fit rest.csv --z 1 --out a --host-flux K=fit", "K"),
        ("fit rest.csv --z 1 --out a --offset radio.csv", "not one of the inputs"),
        ("fit rest.csv --z 1 --out a --add host_dust:lw=mw", "Did you mean law"),
        ("fit rest.csv --z 1 --out a --no-jet", "--add"),
        ("compare absent --out a", "no finished afterglow fit"),
    ],
)
def test_a_mistake_is_one_line_and_leaves_nothing(files, tmp_path, line, message):
    result = run(line)
    assert result.exit_code != 0
    assert message in result.output
    assert len(result.output.splitlines()) == 1
    assert not (tmp_path / "a").exists()


def test_a_component_takes_a_list():
    words = ["--add=flare:t=300,600", "--add=host_spectrum:bands=g,8.5 GHz", "--out=a", "a.csv"]
    assert fit.make_context("fit", words).params["components"] == [
        {"kind": "flare", "t": [300, 600]},
        {"kind": "host_spectrum", "bands": ["g", "8.5 GHz"]},
    ]


def test_each_remedy_in_a_reading_error_can_be_typed_as_it_stands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mags.csv").write_text("t [s],filter,mag,mag_err\n100,Qx,18,0.1\n900,Qx,19,0.1\n")
    words, remedies = ["afterglow", "fit", "mags.csv", "--z=1", "--out=fit"], []
    for _ in range(2):
        message = CliRunner().invoke(main, words + remedies).stderr
        remedies += shlex.split(message.partition("On the command line, write ")[2])
    assert remedies[1::2] == ["filters.Qx=589 nm", "system=ab"]
