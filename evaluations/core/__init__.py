"""Evidence, grading and statistics. Nothing here imports Django or a network client."""
