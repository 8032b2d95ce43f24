"""An agent on Retell, in text and aloud."""
