"""Schedules, limits on production calls, and telling people."""
