"""HTTP, model clients, throttling and outages."""
