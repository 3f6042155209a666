"""Waits for CUDA streams from compiled code."""

from streams._wait import wait

__all__ = ["wait"]
