"""Read shell commands, Makefiles and package scripts without running them."""
