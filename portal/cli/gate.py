"""The gate, as `report.py` imports it."""

from evaluations.core.gate import gate

__all__ = ["gate"]
