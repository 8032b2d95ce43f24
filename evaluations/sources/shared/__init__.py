"""The parts that readers and webhooks are built from."""
