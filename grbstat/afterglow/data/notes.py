"""The sentences that count what was done to the rows."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np


@dataclass
class Notes:
    """Collects sentences into `lines`, each starting with the `source` that it is about."""

    lines: list[str] = field(default_factory=list)
    source: str = ""

    def about(self, source: str) -> Notes:
        """Return a collector for one source that adds to the same lines."""
        return Notes(self.lines, source)

    def add(self, sentence: str) -> None:
        """Add a sentence, given without its full stop."""
        self.lines.append(f"{self.source}: {sentence}." if self.source else f"{sentence}.")

    def count(self, rows: Any, what: str) -> None:
        """Add "3 rows `what`" for the true entries of `rows`, unless there are none.

        In `what`, ``{s}`` is the s of a plural.
        """
        if number := int(np.sum(rows)):
            self.add(f"{number:,} row{{s}} {what}".replace("{s}", "s" * (number > 1)))
