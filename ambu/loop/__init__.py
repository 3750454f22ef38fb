"""Plan a run, alternate check and dispatch, and decide when to stop."""
