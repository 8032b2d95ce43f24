"""One module for each vendor, with all that is particular to it."""
