"""One module for each tool's tests. `convert.py` is the way in."""
