"""Delivering work to workers. Only this package knows whether that is RQ or the embedded worker."""
