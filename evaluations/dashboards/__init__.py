"""Trends as charts, tables and a printed page."""
