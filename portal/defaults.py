"""Defaults that commands need before, or without, Django's settings."""

DEFAULT_JUDGE = "claude-sonnet-5-6"
