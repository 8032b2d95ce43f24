"""A trial with sound. Everything here needs the speech extra."""
