"""Grouping production calls by what the caller wanted."""
