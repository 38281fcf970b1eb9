import textwrap
from dataclasses import dataclass

import pytest

from grbstat import afterglow
from grbstat.afterglow.studies.assembly import make_model
from grbstat.errors import InputError

WHOLE = """
    name = "Test burst"
    z = 0.5
    medium = "wind"
    distance = "40.7 Mpc"
    likelihood = "chi2"
    seed = 4

    [[data]]
    file = "radio.dat"
    columns = ["t [d]", "nu [GHz]", "flux [uJy]", "flux_err"]

    [read]
    t_min = "2 d"

    [priors]
    p = { uniform = [2, 3] }
    xi_N = 1

    [host]
    A_V = "fit"
    flux = { "8.5 GHz" = 0.01 }

    [sampler]
    name = "paper"
    live_points = 500
"""


@pytest.fixture
def written(tmp_path):
    (tmp_path / "radio.dat").write_text("1 8.5 100 10\n3 8.5 200 10\n9 8.5 150 10\n")

    def write(text, encoding="utf-8"):
        (tmp_path / "burst.toml").write_text(textwrap.dedent(text), encoding=encoding)
        return tmp_path / "burst.toml"

    return write


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_one_file_holds_a_whole_fit(written, encoding):
    arguments = afterglow.read_config(written(WHOLE, encoding)).arguments()
    assert list(arguments["data"].table["flux"]) == pytest.approx([0.2, 0.15])
    assert arguments["model"].distance == pytest.approx(1.2559e26, rel=1e-4)
    assert (arguments["model"].medium, arguments.pop("seed")) == ("wind", 4)
    assert arguments.pop("sampler") == afterglow.Sampler(
        "multinest", 500, efficiency=0.8, importance=True, refine=False
    )
    assert arguments.pop("name") == "Test burst"
    problem = afterglow.Problem(**arguments)
    assert problem.priors["p"] == afterglow.Uniform(2, 3)
    assert problem.fixed == {"xi_N": 1, "host_flux_8.5 GHz": 0.01}
    assert "host_A_V" in problem.names


def test_changes_go_on_top_and_none_changes_nothing(written):
    config = afterglow.read_config(written(WHOLE))
    changed = config.updated(z=None, priors={"xi_N": 0.5}, host={"law": None}, sampler="dynesty")
    assert changed.settings == config.settings | {
        "priors": {"p": {"uniform": [2, 3]}, "xi_N": 0.5},
        "sampler": {"name": "dynesty", "live_points": 500},
    }


def test_a_data_sets_host_keeps_what_is_not_changed(written, real_data):
    text = 'data = "grb991208"\nread.exclude_bands = ["B"]\nhost = { A_V = 0, flux.Rc = 0.001 }'
    arguments = afterglow.read_config(written(text)).arguments()
    assert arguments["model"].z == 0.706
    assert arguments["host"] == afterglow.Host("mw", 0, {"V": "fit", "R": 0.001, "I": "fit"})


def test_components_are_added_by_name_and_a_file_takes_an_offset(written):
    text = WHOLE.replace("seed = 4", 'components = [{ kind = "Host-Dust", law = "mw" }]')
    text = text.replace('file = "radio.dat"', 'file = "radio.dat"\noffset = { normal = [0, 0.2] }')
    config = afterglow.read_config(written(text))
    again = config.updated(components=config.settings["components"]).with_offset("radio.dat")
    assert again == config
    arguments = config.arguments()
    added = afterglow.models.HostDust("mw"), afterglow.models.Calibration("radio.dat")
    assert arguments["model"].parts[-2:] == added
    assert arguments["priors"]["offset_radio.dat"] == {"normal": [0, 0.2]}


@pytest.mark.parametrize("where", ["z = {}\n", "priors.z = {}\n"])
def test_the_redshift_takes_a_prior(written, where):
    text = (
        where.format("{ uniform = [1, 4] }") + WHOLE[WHOLE.index("[[data]]") :].split("[read]")[0]
    )
    assert afterglow.read_config(written(text)).arguments()["model"].z == afterglow.Uniform(1, 4)


def test_any_component_of_models_is_reached_with_the_bursts_redshift(monkeypatch):
    @dataclass(frozen=True)
    class SlowGlow(afterglow.models.HostDust):
        z: float = 0.0
        peaks: int = 1

    monkeypatch.setattr(afterglow.models, "SlowGlow", SlowGlow, raising=False)
    monkeypatch.setattr(afterglow.models, "__dir__", lambda: ["SlowGlow"])
    settings = {"jet": False, "components": [{"kind": "slow_glow", "peaks": 2}]}
    assert make_model(settings, 0.3) == SlowGlow(z=0.3, peaks=2)
    with pytest.raises(InputError, match="peaks must be a whole number"):
        make_model(settings | {"components": [{"kind": "slowglow", "peaks": 1.5}]}, 0.3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("z = ", r"burst\.toml: .*(line|end of)"),
        ("Likelihood = 'gp'", "Did you mean likelihood"),
        ("z = '1.2'", "z must be a number"),
        ("limits = 'no'", "true or false"),
        ("priors = 3", "priors must be a table"),
        ("[host]\nav = 1", "Did you mean A_V"),
        ("[sampler]\nseed = 1", "no sampler setting 'seed'"),
        ("[[data]]\ncolumns = ['t']", "needs a file"),
        ("z = 1", "no data"),
        ("medium = 1", "medium must be text in quotes"),
        ("components = [1]", "list of names"),
        (WHOLE.replace("seed = 4", "components = 'host_dst'"), "Did you mean host_dust"),
        (WHOLE.replace("seed = 4", "components = 'calibration'"), "needs its source"),
        (WHOLE.replace("seed = 4", "components.law = 'mw'"), "needs a kind"),
        (WHOLE.replace("seed = 4", "jet = false"), "medium is a setting of the jet"),
        ("z = 1\ndata = 'absent.csv'", "absent.csv"),
        (WHOLE.replace("z = 0.5", ""), "redshift is needed"),
        (WHOLE.replace(" Mpc", ""), "distance with its unit"),
        (WHOLE.replace('{ "8.5 GHz" = 0.01 }', "3"), "by band"),
        (WHOLE.replace("t_min", "tmin"), "Did you mean t_min"),
    ],
)
def test_a_mistake_is_named(written, text, message):
    with pytest.raises(InputError, match=message):
        afterglow.read_config(written(text)).arguments()
