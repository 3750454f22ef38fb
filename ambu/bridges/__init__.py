"""Optional neighbours: oh-my-opencode-slim and Agent Memory Bridge."""
