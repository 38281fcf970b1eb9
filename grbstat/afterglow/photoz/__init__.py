"""A redshift from an afterglow's colours.

`colours` removes the light curve, `spectra` predicts the colours at each redshift, `likelihood`
compares the two, and `estimate` joins the result with a `prior`.
"""
