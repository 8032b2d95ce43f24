"""Metrics, scorecards, the judge's budget and regrades."""
