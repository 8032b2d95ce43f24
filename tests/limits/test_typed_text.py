"""Text that people type: patterns, searches and labels."""

import re
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from evaluations.calls.history import Search
from evaluations.grading.selftest.mistakes import self_test
from evaluations.models import Metric
from evaluations.review.calibration import Calibration
from evaluations.review.labelling import import_labels
from scenarios_app.spec.backend import Backend
from scenarios_app.spec.base import BadInput, parse
from tests.limits.mutations import ODD_TEXT, examples, mutated_bytes
from tests.support import calls, scoring


def test_no_users_pattern_is_run_by_pythons_engine(monkeypatch):
    pattern, seen, compile_ = "(?:mine|R[0-9]+)", [], re._compile
    monkeypatch.setattr(re, "_compile", lambda text, flags: seen.append(str(text)) or compile_(text, flags))
    wanted = {"$pattern": pattern}
    steps = [{"do": "validate", "arg": "code", "pattern": pattern}]
    backend = parse(
        Backend, {"name": "b", "tools": [{"name": "book", "parameters": [{"name": "code"}], "steps": steps}]}
    )
    expected = {
        "tools_required": [{"name": "book", "args": {"code": wanted}}],
        "spoken_confirmation": {"must_mention": [wanted]},
    }
    call = calls.uses("book", {"code": "R1"}), calls.agent("It is R1.")
    assert calls.graded(*call, expected=expected).verdict == "passed"
    assert self_test(calls.scenario(expected), backend).status != "impossible"
    assert scoring.checked({"kind": "said", "pattern": pattern}, *call).outcome == "passed"
    assert seen
    assert not [text for text in seen if "mine" in text]


def test_any_search_and_any_file_of_labels(line, team, anthropic):
    line.use(scoring.binary("polite"))
    line.deliver(calls.call_file(calls.caller("Hi"), calls.agent("Gladly."), id="c1"))
    rubric = Calibration(Metric.objects.get(name="polite").current)
    labels = b"call,label,reviewer\nc1,pass,Ana\n#1,,Ben\nc1,n/a,\n"
    assert import_labels(rubric, labels, "labels.csv", "ana") == 2
    assert [len(Search(q=word).calls(team)) for word in ("gladly", "sadly")] == [1, 0]
    words = st.sampled_from([*(text[:40] for text in ODD_TEXT), *"\"*:^'&|!\\", " NEAR ", " OR "])

    @settings(max_examples=examples(25))
    @given(st.lists(words, max_size=6).map("".join), mutated_bytes(labels))
    def attempt(query, data):
        list(Search(q=query).calls(team))
        with suppress(BadInput):
            import_labels(rubric, data, "labels.csv", "ana")

    attempt()
