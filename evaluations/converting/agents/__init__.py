"""One module for each platform's agents. `convert.py` is the way in."""
