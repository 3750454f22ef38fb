"""Finds the code that most likely needs the fix, so that the briefing can quote it."""
