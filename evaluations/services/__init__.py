"""Every write, and the job functions."""
