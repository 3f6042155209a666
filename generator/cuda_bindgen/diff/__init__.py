"""The `diff` command, and the making of the API snapshots that it compares."""
