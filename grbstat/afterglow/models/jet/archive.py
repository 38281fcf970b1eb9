"""The tables' files: spline coefficients as small integers, in an NPZ without pickles."""

from __future__ import annotations

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from grbstat.arrays import Floats

#: Spline coefficients over (opening angle, viewing angle, time, feature). A power-law jet's have
#: its slope as a first axis.
Table = NDArray[np.float32]

FOLDER = Path(__file__).with_name("tables")
#: Coefficients are rounded to multiples of this, which moves a flux by about 0.0001 dex.
_QUANTUM = 2.0**-10


def path_of(medium: str, structure: str, folder: Path, part: str = "") -> Path:
    """Return the file of the spectrum's features, or of the part ``"_state"`` or ``"_image"``."""
    return folder / f"{medium}_{structure}{part}.npz"


def write(path: Path, coefficients: Floats) -> None:
    """Save differences along time and viewing angle, one byte plane at a time, to compress well."""
    counts = np.rint(np.moveaxis(coefficients, -1, 0) / _QUANTUM)
    steps = np.diff(np.diff(counts, axis=-2, prepend=0.0), axis=-1, prepend=0.0).astype(np.int32)
    folded = (steps << 1) ^ (steps >> 31)  # 0, −1, 1, −2, ... become 0, 1, 2, 3, ...
    planes = np.array([folded >> shift for shift in (0, 8, 16)]).astype(np.uint8, order="C")
    np.savez_compressed(path, planes=planes)


@cache
def read(medium: str, structure: str, folder: Path = FOLDER, part: str = "") -> Table:
    """Return the coefficients that `write` saved."""
    with np.load(path_of(medium, structure, folder, part)) as file:
        low, middle, high = file["planes"].astype(np.int32)
    folded = low | middle << 8 | high << 16
    counts = (folded >> 1) ^ -(folded & 1)
    for axis in (-2, -1):
        np.cumsum(counts, axis=axis, out=counts)
    return np.multiply(np.moveaxis(counts, 0, -1), _QUANTUM, dtype=np.float32, order="C")
