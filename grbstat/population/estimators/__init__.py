"""The statistics: evolution, luminosity function, rate and detection threshold."""
