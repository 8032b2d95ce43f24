"""What we ask, as plain data: scenarios, backends and the sandbox. Nothing here imports Django."""
