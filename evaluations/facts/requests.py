"""Whether new work was asked for, so that an earlier write or look-up cannot stand for it."""

from bisect import bisect_left
from itertools import zip_longest

from evaluations.core.call import Speaker
from evaluations.facts.evidence import Evidence
from evaluations.language.claims.topics import Topic, agree

UTTERANCES_BACK = 8


def who_asked(evidence: Evidence, topic: Topic, after: int, before: int, back: int = UTTERANCES_BACK) -> Speaker | None:
    """Between two events. It is the agent if it offered or read back such work, and the caller did not decline."""
    every = evidence.utterances
    end = bisect_left(every, before, key=lambda utterance: utterance.passage.events[-1])
    recent = [each for each in every[max(end - back, 0) : end] if each.passage.events[-1] > after]
    asker: Speaker | None = None
    for utterance, reply in zip_longest(recent, recent[1:]):
        if not any(_is_for(request, topic) for request in utterance.statements.requests):
            continue
        if utterance.speaker == "caller":
            asker = asker or "caller"
        elif reply:
            asker = None if reply.statements.declines else "agent"
    return asker


def _is_for(request: Topic, claim: Topic) -> bool:
    is_stated = request.effect and claim.effect and not request.is_implied
    return not (is_stated and request.effect != claim.effect) and agree(
        request.things or request.mentioned, claim.things
    )
