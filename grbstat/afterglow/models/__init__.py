"""The components from which an afterglow model is built. They add with ``+``."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
