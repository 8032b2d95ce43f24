"""The two ways in which a tool call does not succeed."""


class Refusal(Exception):
    """The tool says no, and the agent reads the message."""


class BrokenTool(Refusal):
    """The fault is the backend's own, so a trial that meets it says nothing about the agent."""
