"""Why calls fail: what callers wanted, and where the failures concentrate."""
