"""Figures of one fit and of several."""
