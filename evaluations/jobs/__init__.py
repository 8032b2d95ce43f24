"""Leases, retries, and handing work to RQ or the embedded worker."""
