"""Ways to reach an agent under test. Nothing here imports Django."""
