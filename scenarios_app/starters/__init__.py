"""Ready-made suites of scenarios, most with a backend and a prompt. A starter is a folder here."""
