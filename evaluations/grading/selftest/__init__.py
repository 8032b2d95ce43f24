"""Scenarios that test themselves: an ideal agent must pass, and common mistakes must not."""
