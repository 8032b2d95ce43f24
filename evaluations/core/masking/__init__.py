"""Masking card numbers and the like in a call."""
