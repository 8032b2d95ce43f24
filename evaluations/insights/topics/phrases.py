"""The phrases that a topic's callers share, and a name made from them."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from evaluations.insights.topics.words import DETAILS, LINKING, clauses_of, is_telling, words_of

FEWEST_CALLERS = 3
LEAST_SHARE = 0.1
LONGEST_PHRASE = 4
LONGEST_WORD = 30
MOST_PHRASES = 12
WORTH_ADDING = 0.5  # of the best phrase's score
LONGER_IS_BETTER = 2.5  # for each telling word after the first
Shares = dict[str, float]


def shared_phrases(callers: Sequence[Collection[str]]) -> Shares:
    """Given the openings of each caller, the share of them who said each phrase. What few said is left out."""
    counts = Counter(phrase for texts in callers for phrase in {each for text in texts for each in _phrases_in(text)})
    return {phrase: count / len(callers) for phrase, count in counts.items() if count >= FEWEST_CALLERS}


def best_phrases(ours: Shares, others: Sequence[Shares]) -> dict[str, float]:
    """With their scores, best first. A phrase is worth less if another topic's callers say it too."""
    scores = {}
    for phrase, share in ours.items():
        if share >= LEAST_SHARE:
            elsewhere = max((theirs.get(phrase, 0) for theirs in others), default=0)
            length = len(_telling(phrase))
            scores[phrase] = share * share / (share + elsewhere) * LONGER_IS_BETTER ** min(length - 1, 1)
    ranked = sorted(scores, key=lambda phrase: (-scores[phrase], -len(phrase), phrase))
    return {phrase: scores[phrase] for phrase in ranked[:MOST_PHRASES]}


def name_from(scores: dict[str, float]) -> str:
    """Like "Cancel my appointment", or "Refill, prescription" where no phrase says enough."""
    if not scores:
        return ""
    (best, best_score), *rest = scores.items()
    if len(_telling(best)) == 1:
        for phrase, score in rest:
            if score >= WORTH_ADDING * best_score and best in _telling(phrase):
                return phrase.capitalize()
            if score >= WORTH_ADDING * best_score and best[:4] not in phrase:
                return f"{best}, {phrase}".capitalize()
    return best.capitalize()


def still_holds(name: str, shares: Shares) -> bool:
    return bool(name) and all(phrase.casefold() in map(str.casefold, shares) for phrase in name.split(", "))


def _telling(phrase: str) -> list[str]:
    return [word for word in phrase.split() if word not in LINKING]


def _phrases_in(opening: str) -> Iterator[str]:
    """From the first turn, which says what is wanted."""
    for clause in clauses_of(opening.partition("\n")[0]):
        words = [word.lower() for word in words_of(clause)]
        for first in (place for place, word in enumerate(words) if is_telling(word)):
            for last, word in enumerate(words[first : first + LONGEST_PHRASE], first):
                if word in DETAILS or (is_telling(word) and len(word) <= LONGEST_WORD):
                    yield " ".join(words[first : last + 1])
                elif word not in LINKING:
                    break
