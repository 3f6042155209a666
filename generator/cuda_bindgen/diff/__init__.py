"""API snapshots, and the `diff` command that compares two of them."""
