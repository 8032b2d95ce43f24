"""LiveKit agents: as a process on this host, or in a room. Both are reached by the same session protocol."""
