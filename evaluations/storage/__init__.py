"""Writing calls, gradings, audio files and tallies, for runs and production calls alike."""
