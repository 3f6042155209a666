"""`cuda-bindgen migrate`: moves source files from the legacy `cuda` names to `cuda.bindings`.

Sources are never printed back from a syntax tree. Each stage yields edits to the original text,
so every byte that no edit covers stays as it was.
"""
