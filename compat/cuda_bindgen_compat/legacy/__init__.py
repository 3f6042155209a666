"""Moves sources from the legacy `cuda` names to `cuda.bindings`."""
