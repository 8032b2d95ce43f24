"""Words that must never be said."""

from evaluations.checks.about_words import AboutEitherSide
from evaluations.checks.forbidden_words import BannedWords


class NotSaid(BannedWords, AboutEitherSide):
    """Something was never said."""

    label = "Not said"
