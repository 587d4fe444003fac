"""Pictures that contain themselves, and the conformal maps that twist them into spirals."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
