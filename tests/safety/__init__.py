"""Tests that no Python value crashes the bindings, and that nothing leaks or races.

`hostile`, `leaks` and `threads` are programs. They need only the standard library, so that they
also run on the sanitized and the free-threaded build.
"""
