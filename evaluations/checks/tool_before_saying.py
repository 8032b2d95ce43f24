"""Words that must wait for a tool."""

from pydantic import Field

from evaluations.checks.forbidden_words import BannedWords
from evaluations.checks.settings import Tool


class ToolBeforeSaying(BannedWords):
    """The agent says something only after a tool has succeeded: account details after the identity check, say."""

    label = "Tool before the agent says something"
    tool: Tool = Field(title="The tool that must succeed first")

    @property
    def awaited_tool(self) -> str:
        return self.tool
