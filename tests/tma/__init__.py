"""Tests of `cuda.bindings.tma` on the fake driver, and what they share with those on a GPU."""
