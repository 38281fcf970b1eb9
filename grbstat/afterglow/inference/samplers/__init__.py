"""Nested samplers behind one interface; ``sampling.sample`` is the way in."""
