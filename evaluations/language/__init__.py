"""Claims, values and numbers in what was said."""
