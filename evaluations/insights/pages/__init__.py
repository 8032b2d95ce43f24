"""The pages for insights."""
