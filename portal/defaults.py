"""Defaults that commands need before, or without, Django's settings."""

DEFAULT_MODEL = "claude-sonnet-5-6"
JUDGE_CONCURRENCY = 50
