"""Expectations in plain English, which the judge decides."""

from typing import Annotated, NamedTuple

from pydantic import BeforeValidator, ConfigDict, Field

from scenarios_app.spec.base import Label, Text, TextOrSpec


class Criterion(TextOrSpec):
    """The judge checks answers against `reference`, and against the team's document that `document` names."""

    model_config = ConfigDict(coerce_numbers_to_str=True)  # a blank may be filled with a number
    text_field = "text"

    text: Text
    reference: str = Field("", max_length=20_000)
    document_name: Label | None = Field(None, alias="document")
    mandatory: bool = True


class PlacedCriterion(NamedTuple):
    """`turn` and `alternative` count from 1. With neither, it is one of `expected.criteria`."""

    criterion: Criterion
    turn: int | None = None
    alternative: int | None = None


WrittenCriterion = Annotated[Criterion, BeforeValidator(Criterion.from_text, json_schema_input_type=Text | Criterion)]
