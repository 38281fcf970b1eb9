"""The likelihood of the residuals: compiled for the built-in kernels, george for any other."""
