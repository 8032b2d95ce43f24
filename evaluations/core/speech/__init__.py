"""What was said: its words, its values and its claims."""
