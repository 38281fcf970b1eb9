"""Columns of yes and no."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from grbstat.arrays import Mask
from grbstat.tables import Cells
from grbstat.tables.numbers import BLANKS


def _words(yes: str, no: str) -> dict[str, bool]:
    return dict.fromkeys(yes.split(","), True) | dict.fromkeys(no.split(","), False)


YES_NO = _words("1,1.0,y,yes,t,true", "0,0.0,n,no,f,false") | dict.fromkeys(BLANKS, False)

# Words that say by themselves whether a row is a limit, whatever the column is called.
LIMIT_WORDS = _words(
    "<,≤,<=,ul,lim,limit,upper,upper limit,upper_limit,upperlimit,nd,non-detection,nondetection",
    "=,det,detection,detected",
) | dict.fromkeys(BLANKS, False)


def lowered(cells: Cells, column: str) -> tuple[NDArray[np.intp], list[str]]:
    """Return a column's distinct cells in lower case, and which of them each row holds."""
    codes, words = pd.factorize(cells.frame[column].to_numpy())
    return codes, [word.lower() for word in words]


def read_flags(cells: Cells, column: str, meanings: Mapping[str, bool], advice: str = "") -> Mask:
    """Return what each cell of a column means, refusing any that is not among the `meanings`."""
    codes, words = lowered(cells, column)
    unknown = np.array([word not in meanings for word in words], dtype=bool)
    cells.refuse(unknown[codes], column, advice or "expected 1 or 0, yes or no, true or false")
    return np.array([meanings[word] for word in words], dtype=bool)[codes]
