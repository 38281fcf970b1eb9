"""The reverse shock: the light of the ejecta that the medium slows down."""

from grbstat.afterglow.models.jet.reverse.model import ReverseShock

__all__ = ["ReverseShock"]
