"""The manual's examples run. Sphinx checks its links, apart from the README's."""

import importlib
import re
import shlex
from pathlib import Path

import click
import numpy as np
import pandas as pd
import pytest

import grbstat
from grbstat import afterglow
from grbstat.cli.main import main

ROOT = Path(__file__).resolve().parents[1]
README = ROOT / "README.md"
MANUAL = [README, *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)


def test_the_readmes_example():
    (code,) = blocks(README, "python")
    names = {}
    exec(code, names)
    assert names["fit"].summary().loc["p", "median"] == pytest.approx(2.4, abs=0.15)
    assert names["rates"].k == pytest.approx(2, abs=1.5)


def test_the_readmes_links_resolve():
    links = re.findall(r"\]\((?!https?:)([^)#]+)#?([^)]*)\)", README.read_text("utf-8"))
    for file, anchor in links:
        assert (ROOT / file).exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", (ROOT / file).read_text("utf-8"), re.M)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


def parse(line):
    """Match a command's words to its options, without looking for its files."""
    command, words = main, shlex.split(line, comments=True)[1:]
    while isinstance(command, click.Group):
        command = command.get_command(click.Context(command), words.pop(0))
    return command.make_parser(click.Context(command)).parse_args(words)


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_commands_have_the_options_shown(page):
    text = "".join(blocks(page, "sh")).replace("\\\n", " ")
    for line in re.findall(r"^grbstat .*", text, re.M):
        assert parse(line)[0], line


def test_an_unknown_option_would_be_found():
    with pytest.raises(click.NoSuchOption):
        parse("grbstat afterglow fit a.csv --redshift 1")


@pytest.mark.parametrize("page", ["model.md", "components.md"])
def test_the_models_examples(page):
    names = {}
    for code in blocks(f"docs/{page}", "python"):
        exec(code, names)
    assert "E_iso" in names.get("model", names.get("jet")).parameters


def test_a_component_in_one_file_fits_saves_and_predicts(tmp_path, monkeypatch):
    (code,) = blocks("docs/contributing.md", "python")
    (tmp_path / "echo.py").write_text(code, "utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    echo = importlib.import_module("echo")
    assert list(echo.model.parameters)[-2:] == ["echo_flux", "echo_t"]

    t = np.geomspace(1e2, 1e6, 12)
    flux = 0.01 / (1 + (t / 1e4) ** 2) / 4
    table = pd.DataFrame({"t": t, "nu": 2 * 2.418e17, "flux": flux, "flux_err": 0.02 * flux})
    quick = afterglow.Sampler(live_points=50, samples=200)
    afterglow.fit(table, echo.Echo(), "chi2", sampler=quick, seed=1, out=tmp_path / "fit")
    fit = afterglow.load(tmp_path / "fit")
    assert fit.summary()["median"].tolist() == pytest.approx([0.01, 1e4], rel=0.03)
    assert fit.predict(1e4, 2.418e17)["median"].item() == pytest.approx(0.005, rel=0.03)


def test_the_settings_example_makes_a_model(tmp_path):
    (settings,) = blocks("docs/configuration.md", "toml")
    (tmp_path / "burst.toml").write_text(settings, "utf-8")
    (tmp_path / "radio.dat").write_text("2 8.46 300 30\n9 8.46 500 40\n")
    magnitudes = "t [d],filter,mag,err,system\n1,R,21,0.1,Vega\n1,K,18,0.1,Vega\n"
    (tmp_path / "magnitudes.txt").write_text(magnitudes)
    arguments = afterglow.read_config(tmp_path / "burst.toml").arguments()
    assert arguments["data"].bands == ("8.46 GHz", "R")
    assert {"sn_stretch", "flare_t"} <= set(arguments["model"].parameters)


def test_the_citation_is_of_this_version():
    assert f"\nversion: {grbstat.__version__}\n" in (ROOT / "CITATION.cff").read_text("utf-8")
