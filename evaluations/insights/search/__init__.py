"""The search for where failures concentrate. It needs neither Django nor a network."""
