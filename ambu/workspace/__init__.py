"""Snapshots of the user's files, and the lock on them."""
