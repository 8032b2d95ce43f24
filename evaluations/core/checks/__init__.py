"""Deterministic checks. Each reads the evidence and returns results that carry a sentence."""
