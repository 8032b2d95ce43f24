"""Grading with no database, for `voiceproof grade` and for Python."""

import io
import os
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from evaluations.audio.stored import is_audio
from evaluations.core.call import CallRecord
from evaluations.core.results import Grade
from evaluations.grading.grading import grade
from evaluations.sources.files import iter_calls, read_calls
from portal.defaults import DEFAULT_MODEL
from scenarios_app.spec.scenario import Scenario

if TYPE_CHECKING:
    from evaluations.grading.scorecard import Scorecard


def grade_calls(
    files: Sequence[Path | bytes],
    scenario: Scenario | None,
    card: "Scorecard | None",
    agent_speaker: str | None,
    concurrency: int,
) -> Generator[Grade]:
    """Each file is a path or its content. There is a scenario, a scorecard or both."""
    standard = scenario or card
    language = standard.language if standard else "en"
    calls = (call for file in files for call in _calls_in(file, agent_speaker, language))
    if not card:
        return (grade(call, scenario) for call in calls if scenario)
    if "language" not in card.model_fields_set:
        card = card.model_copy(update={"language": language})
    if card.rubrics:  # refuse a bad file before the judge is paid
        for file in filter(_can_be_read_twice, files):
            deque(_calls_in(file, agent_speaker, language), 0)
    return score_calls(((call, grade(call, scenario) if scenario else None) for call in calls), card, concurrency)


def score_calls(
    graded: Iterator[tuple[CallRecord, Grade | None]], card: "Scorecard", concurrency: int
) -> Generator[Grade]:
    """Each call comes with its grade by a scenario, if it has one."""
    from evaluations.grading.scoring import Judgement, scored

    with ExitStack() as stack:
        judge = None
        if card.rubrics:
            from evaluations.judge.judge import Judge

            model = os.environ.get("VOICEPROOF_JUDGE_MODEL") or DEFAULT_MODEL
            judge = stack.enter_context(Judge(model, {}, concurrency))
        while chunk := list(islice(graded, 10 * concurrency if judge else 1)):
            judgements = judge.judge([call for call, _ in chunk], card) if judge else [Judgement({})]
            for (call, by_scenario), judgement in zip(chunk, judgements, strict=True):
                yield scored(call, card, judgement, by_scenario)


def _calls_in(file: Path | bytes, agent_speaker: str | None, language: str) -> Iterator[CallRecord]:
    if isinstance(file, Path):
        return read_calls(file, agent_speaker, language)
    return iter_calls(io.BytesIO(file), "calls", agent_speaker, language)


def _can_be_read_twice(file: Path | bytes) -> bool:
    """A pipe cannot be, and a recording is too slow."""
    return isinstance(file, bytes) or (file.is_file() and not is_audio(b"", file.name))
