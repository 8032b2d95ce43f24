"""Grading with no database, for `voiceproof grade` and for Python."""

import io
from collections import deque
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from evaluations.audio.stored import is_audio
from evaluations.core.call import CallRecord
from evaluations.core.results import Grade
from evaluations.grading.doubts import OpenGrade, settled
from evaluations.grading.grading import open_grade
from evaluations.grading.known_tools import effects_of
from evaluations.sources.files import iter_calls, read_calls
from portal.cli.judging import LocalJudge
from scenarios_app.spec.scenario import Scenario

if TYPE_CHECKING:
    from evaluations.grading.scorecard import Scorecard

CALLS_A_REQUEST_SLOT = 10


def grade_calls(
    files: Sequence[Path | bytes],
    scenario: Scenario | None,
    documents: Mapping[str, str],
    card: "Scorecard | None",
    agent_speaker: str | None,
    concurrency: int,
) -> Generator[Grade]:
    """Each file is a path or its content. There is a scenario, a scorecard or both."""
    standard = scenario or card
    language = standard.language if standard else "en"
    calls = (call for file in files for call in _calls_in(file, agent_speaker, language))
    if scenario and (card or scenario.all_criteria):
        from evaluations.grading.trial_card import trial_card

        card = trial_card(scenario, card, documents) or card
    if not card:
        assert scenario
        return _by_scenario(calls, scenario, concurrency)
    if "language" not in card.model_fields_set:
        card = card.model_copy(update={"language": language})
    if card.rubrics:  # refuse a bad file before the judge is paid
        for file in filter(_can_be_read_twice, files):
            deque(_calls_in(file, agent_speaker, language), 0)
    return score_calls(((call, None) for call in calls), card, concurrency, scenario)


def _by_scenario(calls: Iterator[CallRecord], scenario: Scenario, concurrency: int) -> Generator[Grade]:
    with closing(LocalJudge(concurrency)) as local:
        while chunk := list(islice(calls, CALLS_A_REQUEST_SLOT * concurrency if local.may_ask else 1)):
            yield from settled([open_grade(call, scenario, None, {}) for call in chunk], local)


def score_calls(
    graded: Iterator[tuple[CallRecord, Grade | None]],
    card: "Scorecard",
    concurrency: int,
    scenario: Scenario | None = None,
) -> Generator[Grade]:
    """Each call comes with its grade by a scenario, if it has one, or is graded here by `scenario`."""
    from evaluations.grading.scoring import Judgement, open_by_both, open_score

    def opened(call: CallRecord, by_scenario: Grade | None, judgement: Judgement) -> OpenGrade:
        if scenario:
            return open_by_both(call, scenario, None, effects_of(card.tools), card, judgement)
        return open_score(call, card, judgement, by_scenario)

    with closing(LocalJudge(concurrency)) as local:
        at_once = CALLS_A_REQUEST_SLOT * concurrency if card.rubrics or local.may_ask else 1
        while chunk := list(islice(graded, at_once)):
            calls = [call for call, _ in chunk]
            judgements = local.judge.judge(calls, card) if card.rubrics else [Judgement({})] * len(calls)
            yield from settled([opened(*pair, each) for pair, each in zip(chunk, judgements, strict=True)], local)


def _calls_in(file: Path | bytes, agent_speaker: str | None, language: str) -> Iterator[CallRecord]:
    if isinstance(file, Path):
        return read_calls(file, agent_speaker, language)
    return iter_calls(io.BytesIO(file), "calls", agent_speaker, language)


def _can_be_read_twice(file: Path | bytes) -> bool:
    """A pipe cannot be, and a recording is too slow."""
    return isinstance(file, bytes) or (file.is_file() and not is_audio(b"", file.name))
