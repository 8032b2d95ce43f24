"""Phrases that a team or a scenario adds to the grader's knowledge of speech."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field

from scenarios_app.spec.base import Label, Spec


def _has_words(phrase: str) -> str:
    if not any(character.isalnum() for character in phrase):
        raise ValueError("A phrase needs at least one word")
    return phrase


Phrase = Annotated[Label, AfterValidator(_has_words)]


class Phrases(Spec):
    claims: list[Phrase] = Field([], max_length=1000)
    not_claims: list[Phrase] = Field([], max_length=1000)
    acknowledgements: list[Phrase] = Field([], max_length=1000)

    def __add__(self, other: Self) -> Self:
        return self.model_copy(update={name: [*own, *getattr(other, name)] for name, own in self})
