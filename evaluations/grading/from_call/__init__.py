"""Making a draft scenario from a real call."""
