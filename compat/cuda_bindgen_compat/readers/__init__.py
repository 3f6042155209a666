"""One reader for each language. All give the same small syntax tree."""
