"""Retell's test cases, and voicetest's, which are the same with rules about words added."""

import re
from contextlib import suppress
from typing import Any

from evaluations.connectors import variables
from evaluations.converting.parts import Part
from evaluations.converting.suites import patterns
from evaluations.converting.suites.cases import Case, Cases, Mock, tests_in
from scenarios_app.spec.base import Row
from scenarios_app.spec.files import json_value
from scenarios_app.spec.values import compiled
from scenarios_app.spec.wording import quoted

_LISTS = ("test_cases", "test_case_definitions", "tests", "cases", "items")
_RECORD_KEYS = ("type", "id", "test_case_definition_id", "creation_timestamp", "user_modified_timestamp")
# voicetest reads a pattern as wildcards or as a regular expression, by a setting that is not in the file.
_ONLY_IN_AN_EXPRESSION = re.compile(r"[\\+|({^]|\.\*|\][*?]|\$$")


def recognises(document: Part) -> bool:
    return any(test.has("user_prompt") for test in tests_in(document, *_LISTS))


def read(document: Part) -> Cases:
    return Cases([_case(test) for test in tests_in(document, *_LISTS)])


def _case(test: Part) -> Case:
    test.skip(*_RECORD_KEYS)
    context = test["dynamic_variables"].row()
    caller = {"goal": variables.filled(test["user_prompt"].text(), context)}
    criteria = [variables.filled(metric, context) for metric in test["metrics"].texts()]
    case = Case(test, test["name"].text(), caller, {"criteria": criteria}, context=context)
    case.expected["checks"] = [
        *(_words("said", words) for words in test["includes"].texts()),
        *(_words("not_said", words) for words in test["excludes"].texts()),
        *_pattern_checks(test["patterns"].texts(), case.notes),
    ]
    if case.expected["checks"]:
        case.notes.append("Rules about words are held against what the agent says, and not what the caller says.")
    case.mocks = [_mock(mock) for mock in test["tool_mocks"].entries() if mock["tool_name"]]
    return case


def _words(kind: str, words: str) -> Row:
    """As in voicetest, a part of a word counts. A number counts however it is said."""
    if re.fullmatch(r"\$?\d[\d.,:]*", words):
        return {"kind": kind, "text": words}
    return {"kind": kind, "pattern": patterns.literally(words)}


def _pattern_checks(written: list[str], notes: list[str]) -> list[Row]:
    checks = []
    for each in written:
        pattern = each if _ONLY_IN_AN_EXPRESSION.search(each) else patterns.from_wildcards(each)
        try:
            compiled(pattern)
        except ValueError as error:
            notes.append(f"The pattern {quoted(each)} was left out. {error}.")
            continue
        checks.append({"kind": "said", "pattern": pattern})
    return checks


def _mock(mock: Part) -> Mock:
    rule = mock["input_match_rule"]
    rule.skip("type")
    answer: Any = mock["output"].take()
    if isinstance(answer, str):
        with suppress(ValueError):
            answer = json_value(answer)
    return Mock(mock["tool_name"].text(), rule["args"].row(), answer, succeeds=mock["result"].take() is not False)
