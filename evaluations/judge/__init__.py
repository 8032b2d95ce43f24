"""The LLM judge. Nothing here imports Django."""
