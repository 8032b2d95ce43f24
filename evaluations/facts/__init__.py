"""What checks need to know about a call: its turns, passages, timing and changes of state."""
