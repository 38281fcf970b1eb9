"""The jet model: our own blast-wave solver, and tables made from it."""

from grbstat.afterglow.models.jet.model import Jet

__all__ = ["Jet"]
