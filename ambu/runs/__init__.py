"""Starting, resuming and accepting a run: what is opened around the loop, and closed after it."""
