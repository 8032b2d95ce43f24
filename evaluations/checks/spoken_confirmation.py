"""What the agent must tell the caller."""

from typing import Any

from pydantic import Field

from evaluations.checks.required_words import RequiredWords
from evaluations.checks.settings import Tool, Words


class SpokenConfirmation(RequiredWords):
    """The agent said each of several things, after a tool had succeeded if you name one."""

    label = "Said after a tool succeeded"
    must_mention: list[Words] = Field(
        min_length=1, title="Must say", description="One to a line.", json_schema_extra={"control": "phrases"}
    )
    after_tool: Tool | None = Field(None, title="After this tool has succeeded", description="Empty means at any time.")

    @property
    def listens_for(self) -> list[Any]:
        return self.must_mention

    @property
    def awaited_tool(self) -> str | None:
        return self.after_tool
