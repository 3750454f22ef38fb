"""Run the user's check and decide whether a pass is honest."""
