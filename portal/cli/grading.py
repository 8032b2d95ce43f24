"""Grading with no database, for `voiceproof grade` and for Python."""

import io
from collections import deque
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from evaluations.audio.stored import is_audio
from evaluations.core.call import CallRecord
from evaluations.core.chunks import shared_out
from evaluations.core.cores import map_in_processes, processes_for
from evaluations.core.results import Grade
from evaluations.grading.doubts import settled
from evaluations.grading.grading import open_grade
from evaluations.grading.known_tools import effects_of
from evaluations.sources.files import iter_calls, read_calls
from portal.cli.judging import LocalJudge
from scenarios_app.spec.scenario import Scenario

if TYPE_CHECKING:
    from evaluations.grading.scorecard import Scorecard

ToGrade = tuple[CallRecord, Grade | None]  # with its grade by a scenario, if it has one already


def grade_calls(
    files: Sequence[Path | bytes],
    scenario: Scenario | None,
    documents: Mapping[str, str],
    card: "Scorecard | None",
    agent_speaker: str | None,
    concurrency: int,
    *,
    may_fork: bool = False,
) -> Generator[Grade]:
    """Each file is a path or its content. There is a scenario, a scorecard or both."""
    standard = scenario or card
    language = standard.language if standard else "en"
    calls = (call for file in files for call in _calls_in(file, agent_speaker, language))
    if scenario and (card or scenario.all_criteria):
        from evaluations.grading.trial_card import trial_card

        card = trial_card(scenario, card, documents) or card
    if card and "language" not in card.model_fields_set:
        card = card.model_copy(update={"language": language})
    if card and card.rubrics:  # refuse a bad file before the judge is paid
        for file in filter(_can_be_read_twice, files):
            deque(_calls_in(file, agent_speaker, language), 0)
    return score_calls(((call, None) for call in calls), card, concurrency, scenario, may_fork=may_fork)


def score_calls(
    calls: Iterator[ToGrade],
    card: "Scorecard | None",
    concurrency: int,
    scenario: Scenario | None = None,
    *,
    may_fork: bool = False,
) -> Generator[Grade]:
    """Only a command `may_fork`, since another's program can hold threads and locks."""
    processes = processes_for(concurrency, asks_the_judge=bool(card and card.rubrics)) if may_fork else 1
    chunks, processes, share = shared_out(calls, concurrency, processes, _is_recording)
    with closing(LocalJudge(share)) as local:
        grade = partial(_grade_chunk, scenario, card, local)
        for grades in map(grade, chunks) if processes == 1 else map_in_processes(grade, chunks, processes):
            yield from grades


def _is_recording(to_grade: ToGrade) -> bool:
    return getattr(to_grade[0], "audio", None) is not None


def _grade_chunk(
    scenario: Scenario | None, card: "Scorecard | None", local: LocalJudge, chunk: list[ToGrade]
) -> list[Grade]:
    calls = [call for call, _ in chunk]
    if not card:
        assert scenario
        return settled([open_grade(call, scenario, None, {}) for call in calls], local)
    from evaluations.grading.scoring import Judgement, open_by_both, open_score

    judgements = local.judge.judge(calls, card) if card.rubrics else [Judgement({})] * len(calls)
    opened = [
        open_by_both(call, scenario, None, effects_of(card.tools), card, judgement)
        if scenario
        else open_score(call, card, judgement, by_scenario)
        for (call, by_scenario), judgement in zip(chunk, judgements, strict=True)
    ]
    return settled(opened, local)


def _calls_in(file: Path | bytes, agent_speaker: str | None, language: str) -> Iterator[CallRecord]:
    if isinstance(file, Path):
        return read_calls(file, agent_speaker, language)
    return iter_calls(io.BytesIO(file), "calls", agent_speaker, language)


def _can_be_read_twice(file: Path | bytes) -> bool:
    """A pipe cannot be, and a recording is too slow."""
    return isinstance(file, bytes) or (file.is_file() and not is_audio(b"", file.name))
