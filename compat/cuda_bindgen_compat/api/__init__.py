"""API snapshots, and what differs between two of them."""
