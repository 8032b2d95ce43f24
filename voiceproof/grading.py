"""`voiceproof.grade`"""

import os
from collections.abc import Iterable, Mapping
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from portal.cli.grading import grade_calls
from portal.cli.scenario_files import read_one_scenario
from portal.cli.scorecard_file import read_scorecard
from portal.defaults import JUDGE_CONCURRENCY
from scenarios_app.spec.authored import Given
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.files import as_json
from voiceproof.report import Report, summary_of
from voiceproof.threads import in_a_thread, until_interrupted

Call = str | os.PathLike[str] | Mapping[str, Any]


def grade(
    calls: Call | Iterable[Call],
    scenario: Given | None = None,
    *,
    scenario_id: str | None = None,
    scorecard: Given | None = None,
    agent_speaker: str | None = None,
    concurrency: int = JUDGE_CONCURRENCY,
) -> Report:
    """Grade recorded calls against a scenario, a scorecard or both. Each is a path, or what its file would hold."""
    if scenario is None and scorecard is None:
        raise BadInput("There is nothing to grade against. Give a scenario, a scorecard or both.")
    if concurrency < 1:
        raise BadInput("This must be at least 1.", "concurrency")
    spec, documents = (None, {}) if scenario is None else read_one_scenario(scenario, scenario_id, "scenario_id")
    card = None if scorecard is None else read_scorecard(scorecard)
    graded = grade_calls(_as_files(calls), spec, documents, card, agent_speaker, concurrency)
    grades = in_a_thread(partial(until_interrupted, graded))
    named = [each if each.id else each.model_copy(update={"id": f"call-{n}"}) for n, each in enumerate(grades, 1)]
    return Report.of(summary_of(named), named)


def _as_files(calls: Any) -> list[Path | bytes]:
    """Values that stand together make one file, since they may be the messages of one call."""
    if _is_path(calls):
        return [Path(calls)]
    if isinstance(calls, Mapping) or not isinstance(calls, Iterable):
        return [as_json(calls, "calls")]
    files: list[Path | bytes] = []
    for are_paths, group in groupby(calls, _is_path):
        if are_paths:
            files += map(Path, group)
        else:
            files.append(as_json(list(group), "calls"))
    if not files:
        raise BadInput("There are no calls to grade.")
    return files


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)
