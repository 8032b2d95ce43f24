"""Agents and prices."""
