"""Other formats, read into calls. Nothing here imports Django or a network client."""
