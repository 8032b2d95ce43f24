"""The `voiceproof` command."""
