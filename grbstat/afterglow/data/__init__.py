"""Observers' files in, one table of times, frequencies and flux densities out."""

from grbstat.afterglow.data.photometry import Photometry
from grbstat.afterglow.data.reading import read

__all__ = ["Photometry", "read"]
