"""A check, a connector and a source for Acme, an imaginary voice platform."""
