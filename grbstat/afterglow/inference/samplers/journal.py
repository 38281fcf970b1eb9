"""The checkpoint of a refinement: the nested run's result, and every likelihood since.

A seeded refinement asks for the same points each time, so a stopped one continues by going
through them again with the recorded answers.
"""

from __future__ import annotations

import zlib
from collections.abc import Callable
from dataclasses import asdict

import numpy as np

from grbstat.afterglow.inference.samplers.checkpoint import Checkpoint, pack, unpack
from grbstat.afterglow.inference.samplers.target import Draws
from grbstat.arrays import Floats

NESTED, CALLS = "nested.npz", "calls.npz"


def stored_nested(checkpoint: Checkpoint | None) -> Draws | None:
    """Return the finished nested run in a checkpoint, if it got that far."""
    files = checkpoint.read() if checkpoint else {}
    if NESTED not in files:
        return None
    return Draws(**{name: value[()] for name, value in unpack(files[NESTED]).items()})


class Journal:
    """Records batches of log-likelihoods, and repeats those that the checkpoint holds."""

    def __init__(self, nested: Draws, checkpoint: Checkpoint) -> None:
        self._checkpoint, self._nested = checkpoint, pack(**asdict(nested))
        self._keys: list[int] = []
        self._values: list[Floats] = []
        if CALLS in (files := checkpoint.read()):
            stored = unpack(files[CALLS])
            self._keys = stored["keys"].tolist()
            self._values = np.split(stored["values"], np.cumsum(stored["sizes"]))[:-1]
        self._position = 0

    def __call__(self, points: Floats, evaluate: Callable[[Floats], Floats]) -> Floats:
        key, i = zlib.crc32(points.tobytes()), self._position
        if i == len(self._keys) or self._keys[i] != key:
            # Another machine may round differently, and then the record is of no further use.
            values = evaluate(points)
            self._keys[i:], self._values[i:] = [key], [values]
        self._position += 1
        return self._values[i]

    def save_if_due(self) -> None:
        """Write the checkpoint, if it is time to."""
        if self._checkpoint.due():
            sizes, values = list(map(len, self._values)), np.concatenate([[], *self._values])
            calls = pack(keys=self._keys, sizes=np.array(sizes, int), values=values)
            self._checkpoint.write({NESTED: self._nested, CALLS: calls})
