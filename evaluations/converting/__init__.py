"""Other tools' agents and tests, as ours. Nothing here needs a network or a database."""
