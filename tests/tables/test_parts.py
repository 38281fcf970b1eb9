"""Files put end to end are read each under its own header, or refused."""

import pytest

from grbstat.errors import InputError
from grbstat.tables import read_parts

FIRST = "t [d],flux [uJy],err\n1,180,20\n2,200,20\n"


def has_time(names):
    return any(name.startswith("t") for name in names)


@pytest.mark.parametrize("first", [FIRST, "# " + FIRST.replace(",", "  ")])
@pytest.mark.parametrize(
    "second",
    [
        "t [h],flux [mJy],err\n72,0.18,0.02\n",
        "# t [h] flux [mJy] err\n72 0.18 0.02\n",
        "\ufeffSecond night\n\nflux [mJy];t [h]\n0,18;72\n0,2;96\n0,3;99\n",
        "t,flux,err\n(h),(mJy),\n72,0.18,0.02\n",
    ],
)
def test_each_part_keeps_its_units(cells_of, first, second):
    one, two = cells_of(first + second, read_parts, is_header=has_time)
    assert one.text("flux [uJy]") == ["180", "200"]
    assert (two.text("t [h]")[0], two.text("flux [mJy]")[0]) == ("72", "0.18")
    with pytest.raises(InputError, match="2 tables with different columns or units"):
        cells_of(first + second, is_header=has_time)


def test_a_header_that_is_not_understood_still_ends_the_table(cells_of):
    with pytest.raises(InputError, match="no header"):
        cells_of(FIRST + "# age [h],S [mJy],rms\n72,0.18,0.02\n", is_header=has_time)


@pytest.mark.parametrize(
    "between",
    ["t [d],flux [uJy],err\n", "\nNext\nt [d],flux [uJy],err\n", "# then, the rest, too\n"],
)
def test_the_same_header_or_a_remark_makes_no_part(cells_of, between):
    assert cells_of(FIRST + between + "3,150,20\n").text("t [d]") == ["1", "2", "3"]
