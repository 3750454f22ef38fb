"""What an agent may do, and what it may see."""
