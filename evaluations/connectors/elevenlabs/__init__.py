"""ElevenLabs Agents: its REST API, and conversations over its WebSocket, in text and aloud."""
