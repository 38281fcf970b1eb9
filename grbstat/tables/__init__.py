"""Any table that a user brings, as text cells that remember their row in the file."""

from grbstat.tables.cells import Cells, split_unit
from grbstat.tables.sources import read_cells, read_parts

__all__ = ["Cells", "read_cells", "read_parts", "split_unit"]
