"""A call in, a grade out: by a scenario or by a scorecard. Also self-tests, and drafting a scenario from a call."""
