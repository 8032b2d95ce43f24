"""An assistant on Vapi, in text and aloud."""
