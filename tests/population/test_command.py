"""``grbstat population`` as a user runs it."""

import pandas as pd
import pytest
from click.testing import CliRunner

from grbstat import population
from grbstat.cli.main import main

TABLE = population.simulate(80).table[["z", "flux"]]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLE.rename(columns={"flux": "P"}).to_csv("bursts.csv", index=False)
    return lambda words: CliRunner().invoke(main, f"population bursts.csv --out rates {words}")


def test_it_saves_what_the_library_computes(run):
    published = pd.DataFrame({"z": [0, 2, 6], "rate": [1, 9, 2]})
    published.to_csv("Author 2020.csv", index=False)
    outcome = run(
        "--flux-limit 3e-8 --column flux=P --beta 0.5 --cosmology planck18 --bootstraps 20 "
        "--sky-fraction 0.1 --duration 15 --compare 'Author 2020.csv'"
    )
    assert outcome.exit_code == 0, outcome.output
    expected = population.efron_petrosian(
        TABLE,
        flux_limit=3e-8,
        beta=0.5,
        cosmology="Planck18",
        bootstraps=20,
        sky_fraction=0.1,
        duration="15 yr",
        compare={"Author 2020": published},
    )
    saved = population.load("rates")
    pd.testing.assert_frame_equal(saved.excess, expected.excess)
    pd.testing.assert_frame_equal(saved.rate, expected.rate)
    assert "already holds" in run("--flux-limit 3e-8 --column flux=P").output


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--flux-limit 2e-8", "--column flux=HEADER"),
        ("--column flux=P --threshold stated", "--flux-limit"),
        ("--column flux", "NAME=VALUE"),
        ("--column flux=Q", "Its columns are z, P"),
        ("--column flux=P --h0 67 --cosmology Planck18", "not both"),
    ],
)
def test_a_mistake_takes_one_line(run, words, message):
    outcome = run(words)
    assert outcome.exit_code != 0
    [line] = outcome.output.splitlines()
    assert message in line


def test_photon_fluxes_need_no_limit(run):
    TABLE.assign(flux=TABLE["flux"] * 1e7).rename(columns={"flux": "P"}).to_csv("bursts.csv")
    outcome = run("--column photon_flux=P --band 15 150 --photon-index 1.5 --bootstraps 5")
    assert outcome.exit_code == 0, outcome.output
    assert "threshold fit" in outcome.output
    assert "The flux limit is estimated" in outcome.output
    assert population.load("rates").settings["rest_band"] == [15, 150]
