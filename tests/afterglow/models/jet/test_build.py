"""The shipped tables are what the builder makes from today's solver."""

import numpy as np
import pytest
from click.testing import CliRunner

from grbstat.afterglow.models.frame import Frame
from grbstat.afterglow.models.jet import archive, build, table
from grbstat.afterglow.models.jet.grid import TIMES
from grbstat.afterglow.models.jet.radiation import scales
from grbstat.afterglow.models.nodes import Nodes
from grbstat.cli.main import main


@pytest.fixture(scope="module")
def rebuilt(tmp_path_factory):
    """Run the command on grids so coarse that only their corners are shipped nodes too."""
    folder = tmp_path_factory.mktemp("tables")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(build, "_ANGLES", {"tophat": (5, 2), "gaussian": (5, 2), "powerlaw": (5, 2)})
        patch.setattr(build, "_N_TIMES", {"ism": 29, "wind": 31})
        patch.setattr(build, "_STRAIGHT", 2)
        result = CliRunner().invoke(main, ["tables", "--out", str(folder), "--workers", "1"])
    assert result.exit_code == 0, result.output
    return folder


@pytest.mark.parametrize(("medium", "k"), [("ism", 0), ("wind", 2)])
@pytest.mark.parametrize("structure", ["tophat", "gaussian"])
def test_shipped_tables_are_up_to_date(rebuilt, medium, k, structure, burst):
    values = np.array(list((burst | {"theta_0": 0.01, "theta_obs": 0.0}).values()))
    unit = 2 ** scales(values, float(k))[0] * 0.01 ** (2 / (3 - k))
    nodes = np.linspace(*TIMES[k], 29 if k == 0 else 31)[3:-3]
    t, nu = (x.ravel() for x in np.meshgrid(unit * 2**nodes, [1e9, 1e12, 1e15, 1e18]))
    fresh, shipped, nodes = np.empty(len(t)), np.empty(len(t)), Nodes(t, nu, Frame(), np.zeros(3))
    table.steps(medium, structure, nodes, values, fresh, rebuilt)[0]()
    table.steps(medium, structure, nodes, values, shipped)[0]()
    np.testing.assert_allclose(shipped, fresh, atol=0.005)


@pytest.mark.parametrize("medium", ["ism", "wind"])
@pytest.mark.parametrize(
    ("structure", "part"),
    [("tophat", "_state"), ("gaussian", "_state"), ("powerlaw", "_state"), ("powerlaw", "")],
)
def test_the_other_tables_are_up_to_date(rebuilt, medium, structure, part):
    """The spline's value at a node is the mean of three coefficients, weighted 1 : 4 : 1."""
    found = []
    for folder in (rebuilt, archive.FOLDER):
        values = archive.read(medium, structure, folder, part)
        values = np.flip(values, axis=-3)  # Only the last view is the same on every grid.
        while values.ndim > 2:
            values = np.tensordot([1, 4, 1], values[:3], 1) / 6
        found.append((values[:-2] + 4 * values[1:-1] + values[2:])[:, :4] / 6)
    np.testing.assert_allclose(found[0][2:-2], found[1][::4][2:-2], atol=0.05)
