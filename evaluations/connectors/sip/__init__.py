"""Calling an agent at a SIP address, or at a telephone number through a trunk."""
