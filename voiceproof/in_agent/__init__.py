"""What runs inside an agent's own code: routing its tools to a test, and sending its calls to the portal.

This folder imports nothing else of Voiceproof's, so it can be copied into the agent's project.
The manual is docs/agents-in-code.md.
"""
