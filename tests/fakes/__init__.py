"""Fakes of the driver, cudart, NVML and other libraries, typed from their real headers.

`fakes.build` makes the libraries. The rest needs only the standard library, so that it also runs
beside NVIDIA's package.
"""

from fakes.fake import Call, Fake
from fakes.memory import Pointer, Record

__all__ = ["Call", "Fake", "Pointer", "Record"]
