"""How a call of the fake fails: with a status for the program, or with an error for its test."""

import operator
from typing import SupportsIndex

from ..driver import CUresult

# The runtime numbers these as the driver does.
INVALID_VALUE = CUresult.CUDA_ERROR_INVALID_VALUE
INVALID_HANDLE = CUresult.CUDA_ERROR_INVALID_HANDLE
INVALID_CONTEXT = CUresult.CUDA_ERROR_INVALID_CONTEXT
INVALID_DEVICE = CUresult.CUDA_ERROR_INVALID_DEVICE
NOT_FOUND = CUresult.CUDA_ERROR_NOT_FOUND
NOT_READY = CUresult.CUDA_ERROR_NOT_READY
OUT_OF_MEMORY = CUresult.CUDA_ERROR_OUT_OF_MEMORY
ILLEGAL_ADDRESS = CUresult.CUDA_ERROR_ILLEGAL_ADDRESS


class Refusal(Exception):
    """Raised in a handler, it makes the call return `status`. `reason` goes to the driver's log.

    Raised in a kernel's stand-in, it is a fault on the device, which ends the context.
    """

    def __init__(self, status: SupportsIndex, reason: str = "") -> None:
        super().__init__(status, reason)
        self.status, self.reason = operator.index(status), str(reason)


class NotModelledError(NotImplementedError):
    """The fake does not know what a function or a kernel does. The message says how to tell it."""


def require(condition: object, reason: str, status: int = INVALID_VALUE) -> None:
    if not condition:
        raise Refusal(status, reason)
