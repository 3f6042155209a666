"""What the functions of the driver, the runtime and NVML do.

A model gets the machine and a function's inputs, and returns its outputs, as a handler does.
NotImplemented is for an input that it knows nothing about.
"""

import importlib
import pkgutil

from .registry import MODELS

__all__ = ["MODELS"]

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
