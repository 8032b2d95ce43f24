"""Voiceproof from Python. The manual is docs/python.md."""
