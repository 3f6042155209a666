"""Builds a searchable HTML site from the manual and from a generated package, with Sphinx."""
