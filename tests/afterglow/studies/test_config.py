import textwrap

import pytest

from grbstat import afterglow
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
        "multinest", 500, importance=True, refine=False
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
