"""Find, configure, drive and guard OpenCode."""
