"""Production calls: how they arrive, their history and recordings, retention and erasure."""
