"""The periodic tick, and what an operator sees of the work that waits."""
