"""The demo: an example restaurant agent, and the data that points the portal at it."""
