"""Defaults that commands need before, or without, Django's settings."""

JUDGE_CONCURRENCY = 50
