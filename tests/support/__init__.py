"""What tests of every kind share: the toolkit, the build cache and other interpreters."""

from support.interpreters import nvidia_python, run_python
from support.toolkit import find_toolkit

__all__ = ["find_toolkit", "nvidia_python", "run_python"]
