"""Types for a check's settings. Each gives a setting its control in the editors, and its fit to a backend."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from scenarios_app.spec.base import Label
from scenarios_app.spec.expectations import Sayable
from scenarios_app.spec.values import WantedFields

LONGEST_WORDS = 20_000


def _trimmed(words: Any) -> Any:
    if not isinstance(words, str):
        return words
    if len(words) > LONGEST_WORDS:
        raise ValueError(f"This can have at most {LONGEST_WORDS:,} characters")
    return words.strip()


Tool = Annotated[Label, Field(json_schema_extra={"control": "tool"})]
Tools = Annotated[list[Label], Field(json_schema_extra={"control": "tools"})]
# They are those of the setting called `tool`.
Arguments = Annotated[
    WantedFields,
    Field(
        title="With these arguments",
        description="Optional. One to a line, like party_size = 7. a|b means either.",
        json_schema_extra={"control": "arguments"},
    ),
]
Words = Annotated[Sayable, BeforeValidator(_trimmed), Field(json_schema_extra={"control": "words"})]
Who = Annotated[
    Literal["agent", "caller"] | None,
    Field(title="Whose words", description="Unless set, the agent's, or the caller's in a scorecard's Caller group."),
]
