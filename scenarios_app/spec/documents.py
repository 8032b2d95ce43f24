"""A team's document: text, such as a policy, that the judge checks an agent's answers against."""

import re
from pathlib import PurePath
from typing import Annotated

from pydantic import AfterValidator, StringConstraints

from scenarios_app.spec.base import BadInput, Label, Spec, parse
from scenarios_app.spec.files import MEGABYTE, as_text
from scenarios_app.spec.scenario import Scenario

LONGEST_DOCUMENT = 100_000  # characters; the judge reads all of it for each trial
LARGEST_FILE = MEGABYTE
TEXT_SUFFIXES = (".md", ".txt")


def _with_plain_line_ends(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text)


def _short_enough(text: str) -> str:
    if len(text) > LONGEST_DOCUMENT:
        raise ValueError(f"This has {len(text):,} characters, and the limit is {LONGEST_DOCUMENT:,}. Split it by topic")
    return text


class ReferenceText(Spec):
    name: Label
    text: Annotated[
        str,
        StringConstraints(strip_whitespace=True, min_length=1),
        AfterValidator(_with_plain_line_ends),
        AfterValidator(_short_enough),
    ]


def names_a_text_file(name: str) -> bool:
    return PurePath(name).suffix.lower() in TEXT_SUFFIXES


def document_in(data: bytes, file_name: str) -> ReferenceText:
    if not names_a_text_file(file_name):
        raise BadInput("Only a .txt or .md file can be read. Save it as plain text, or paste its words.", file_name)
    return parse(ReferenceText, {"name": file_name, "text": as_text(data, file_name)}, file_name)


def documents_named_in(*scenarios: Scenario) -> list[str]:
    """By the criteria of any of their variations."""
    criteria = (placed.criterion for each in scenarios for variant in each.variants for placed in variant.all_criteria)
    return sorted({criterion.document_name for criterion in criteria if criterion.document_name})
