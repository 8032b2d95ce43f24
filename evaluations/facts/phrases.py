"""Each side's speech from pause to pause, which is what turn-taking is judged by."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from evaluations.core.call import Speaker, Speech, Word
from evaluations.core.timeline import Timeline
from evaluations.language.turn_cues import sentences_in

PAUSE_MS = 250
WORDS_END_WITHIN_MS = 300  # of their segment's end, or else some of them are missing
SLOWEST_WORD_MS = 600


class Phrase(NamedTuple):
    """One that `may_hide_a_pause` is a longer turn, of which only the start and the end are known.

    One that `is_a_reply` follows a turn that the other side had all to itself, and so never continues an earlier one.
    """

    start: int
    end: int
    text: str
    event: int
    may_hide_a_pause: bool = False
    is_a_reply: bool = False
    is_guessed: bool = False  # its last word is a recogniser's


def phrases(timeline: Timeline, speaker: Speaker) -> list[Phrase]:
    is_ours = speaker == "caller" and timeline.call.caller_is_ours
    found: list[Phrase] = []
    others_turn = None
    for event, speech in timeline.speech:
        if speech.start_ms is None or speech.end_ms is None:
            continue
        whole = Phrase(speech.start_ms, speech.end_ms, speech.text, event)
        if speech.speaker != speaker:
            others_turn = whole
            continue
        first, *rest = _between_pauses(whole, speech.pauses_ms or []) if is_ours else _by_words(whole, speech)
        if found and others_turn and found[-1].end <= others_turn.start and others_turn.end <= whole.start:
            first = first._replace(is_a_reply=True)
        found += [first, *rest]
    found.sort()
    return found if is_ours else joined(found, PAUSE_MS)


def joined(parts: list[Phrase], pause_ms: int) -> list[Phrase]:
    """Across pauses shorter than this. Each keeps the event of its first part."""
    groups: list[list[Phrase]] = []
    end = 0
    for part in parts:
        if not groups or part.is_a_reply or part.start - end >= pause_ms:
            groups.append([])
        groups[-1].append(part)
        end = max(end, part.end)
    return [
        group[0]._replace(
            end=max(part.end for part in group),
            text=" ".join(part.text for part in group),
            is_guessed=group[-1].is_guessed,
            may_hide_a_pause=any(part.may_hide_a_pause for part in group),
        )
        for group in groups
    ]


def _between_pauses(whole: Phrase, pauses: list[tuple[int, int]]) -> Iterator[Phrase]:
    """Which words fall between which pauses is not known, so each part has them all."""
    edges = [(whole.start, whole.start), *pauses, (whole.end, whole.end)]
    for (_, start), (end, _) in pairwise(edges):
        yield whole._replace(start=start, end=end)


def _by_words(whole: Phrase, speech: Speech) -> list[Phrase]:
    words = speech.words or []
    if _reach_the_end(words, whole.end):
        return [
            Phrase(word.start_ms, word.end_ms or 0, word.text, whole.event, is_guessed=word.confidence is not None)
            for word in words
        ]
    is_one_sentence = not any(sentences_in(whole.text)[1:])
    is_brisk = whole.end - whole.start <= (len(whole.text.split()) + 1) * SLOWEST_WORD_MS
    return [whole._replace(may_hide_a_pause=not (is_one_sentence and is_brisk))]


def _reach_the_end(words: list[Word], end_ms: int) -> bool:
    if not words or any(word.end_ms is None for word in words):
        return False
    return abs((words[-1].end_ms or 0) - end_ms) <= WORDS_END_WITHIN_MS
