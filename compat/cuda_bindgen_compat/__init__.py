"""Finds and mends what a later release breaks in users' sources, for `migrate` and `diff --uses`.

Sources are never printed back from a syntax tree. A finding holds edits to the original text, so
every byte that no edit covers stays as it was.
"""
