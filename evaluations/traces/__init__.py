"""OpenTelemetry traces from agents, which show where the time of a call went."""
