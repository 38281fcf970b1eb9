"""The checkpoint of a refinement: the nested run's result, and every likelihood since.

A seeded refinement asks for the same points each time, so a stopped one continues by going
through them again with the recorded answers.
"""

from __future__ import annotations

import zlib
from collections.abc import Callable
from dataclasses import asdict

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
    """A log-likelihood that records its values, and repeats those that the checkpoint holds."""

    def __init__(
        self, function: Callable[[Floats], float], nested: Draws, checkpoint: Checkpoint
    ) -> None:
        self._function, self._checkpoint = function, checkpoint
        self._nested = pack(**asdict(nested))
        files = checkpoint.read()
        stored = unpack(files[CALLS]) if CALLS in files else {"keys": (), "values": ()}
        self._keys, self._values = list(stored["keys"]), list(stored["values"])
        self._position = 0

    def __call__(self, u: Floats) -> float:
        key, i = zlib.crc32(u.tobytes()), self._position
        if i == len(self._keys) or self._keys[i] != key:
            # Another machine may round differently, and then the record is of no further use.
            value = float(self._function(u))
            self._keys[i:], self._values[i:] = [key], [value]
        self._position += 1
        return self._values[i]

    def save_if_due(self) -> None:
        """Write the checkpoint, if it is time to."""
        if self._checkpoint.due():
            calls = pack(keys=self._keys, values=self._values)
            self._checkpoint.write({NESTED: self._nested, CALLS: calls})
