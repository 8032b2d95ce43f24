"""Calls over WebRTC: a transport for any voice session, and the connector for Pipecat's SmallWebRTC."""
