"""Phrases that a team or a scenario adds to the grader's knowledge of speech."""

import re
from typing import Annotated, Self

from pydantic import AfterValidator, Field

from scenarios_app.spec.base import Label, Spec

_LANGUAGE = re.compile(r"([a-z]{2})(?:-[A-Za-z]+)?: +(?=.*\w)")


def _has_words(phrase: str) -> str:
    if not any(character.isalnum() for character in phrase):
        raise ValueError("A phrase needs at least one word")
    return phrase


Phrase = Annotated[Label, AfterValidator(_has_words)]


def in_language(claim: str, language: str) -> str:
    """A claim names its language as in "es: está reservado". One that does so already is left as it is."""
    return claim if _LANGUAGE.match(claim) else f"{language[:2].lower()}: {claim}"


def words_of(claim: str) -> str:
    return claim[found.end() :] if (found := _LANGUAGE.match(claim)) else claim


class Phrases(Spec):
    claims: list[Phrase] = Field([], max_length=1000)
    not_claims: list[Phrase] = Field([], max_length=1000)
    acknowledgements: list[Phrase] = Field([], max_length=1000)

    def claims_in(self, language: str) -> list[str]:
        """A claim that names no language is in that of its scenario or scorecard."""
        return [words_of(claim) for claim in self.claims if in_language(claim, language)[:2] == language[:2].lower()]

    def __add__(self, other: Self) -> Self:
        return self.model_copy(update={name: [*own, *getattr(other, name)] for name, own in self})
