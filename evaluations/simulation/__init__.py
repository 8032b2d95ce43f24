"""Playing scenarios against an agent. Nothing here imports Django."""
