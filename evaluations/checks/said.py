"""Words that must be said at some time."""

from evaluations.checks.about_words import AboutEitherSide
from evaluations.checks.required_words import RequiredWords


class Said(RequiredWords, AboutEitherSide):
    """Something was said."""

    label = "Said"
