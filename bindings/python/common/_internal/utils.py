"""The exceptions that the bindings raise of their own. NVIDIA's package has the first two here."""

from . import HOME, once


@once
class FunctionNotFoundError(RuntimeError):
    """The library in use lacks the function, usually because it is older than the bindings."""


@once
class NotSupportedError(RuntimeError):
    """The operation is not possible with the library in use."""


@once
class SizeError(ValueError, RuntimeError):
    """A count or a size is negative, absurd, or beyond the list or buffer that was passed."""

    __module__ = HOME
