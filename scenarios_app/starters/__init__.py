"""Ready-made backends, each with a prompt and scenarios. A starter is a folder here."""
