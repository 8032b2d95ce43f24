"""Saving, importing and exporting scenarios and backends."""
