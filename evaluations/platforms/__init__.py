"""Connecting a hosted platform: its agents are read, their calls are pulled, and their changes are followed."""
