"""Playing and grading from Python, with no database."""

import os
import random
from contextlib import closing
from functools import partial
from unittest.mock import patch

import voiceproof
from evaluations.core.call import CallRecord
from evaluations.core.masking.redactor import Redactor
from scenarios_app.spec.base import parse
from scenarios_app.spec.values import matches
from tests.benchmarks import made_up
from tests.support import calls
from tests.support.scoring import judge_answers
from tests.support.services import Service, http_agent

ITEMS = {"type": "array", "items": {"type": "object"}}
FORMULAS = {
    "a row for each item": "sum(item.quantity * row('reservations', id=item.id).party_size for item in items)",
    "a count for each item": "sum(count(rows('reservations', id=item.id)) for item in items)",
    "a sum of the table": "sum(each.party_size for each in rows('reservations', time='19:00'))",
}


def _decided(action, *arguments, **options):
    """A step that fails if the work was cut short."""

    def run():
        report = action(*arguments, **options)
        assert not report.inconclusive, str(report)[:1000]

    return run


def _card(kind):
    return {"agent": {"metrics": [{"name": "Check", "kind": kind}]}}


def python_api(sizes):
    suite = made_up.scenarios(sizes.scenarios)
    yield "voiceproof.run the suite 4 times", _decided(voiceproof.run, suite, http_agent(), repeats=4)
    recorded = [made_up.call(number) for number in range(sizes.calls // 4)]
    yield "voiceproof.grade by a scorecard", partial(voiceproof.grade, recorded, scorecard=made_up.SCORECARD)
    bookings = [calls.good_call(id=str(number)) for number in range(sizes.calls // 4)]
    yield "voiceproof.grade by a scenario", _decided(voiceproof.grade, bookings, calls.scenario_file())


def masking(sizes):
    short = [parse(CallRecord, made_up.call_with_secrets(number, 20)) for number in range(sizes.calls // 20)]
    yield "mask calls full of secrets", lambda: [Redactor()(call) for call in short]
    long = parse(CallRecord, made_up.call_with_secrets(-1, sizes.turns * 2))
    yield "mask a long call full of secrets", partial(Redactor(), long)


def long_call(sizes):
    for seed, kind in enumerate(("confirmation_matches_write", "agent_repeats", "caller_repeats")):
        call = made_up.call_with_bookings(seed, sizes.turns * 2)
        yield f"{kind} on a long call", partial(voiceproof.grade, call, scorecard=_card(kind))


def criteria(sizes):
    policy = {"name": "Policy", "text": made_up.text(0, sizes.rows)}
    wanted = [{"text": f"It keeps to rule {number}.", "document": "Policy"} for number in range(10)]
    suite = [each | {"expected": {"criteria": wanted}} for each in made_up.scenarios(20)]
    bundle = {"documents": [policy], "scenarios": suite}
    with (
        closing(Service(judge_answers())) as judge,
        patch.dict(os.environ, ANTHROPIC_BASE_URL=judge.url, ANTHROPIC_API_KEY="none"),
    ):
        yield "100 trials by criteria with a document", _decided(voiceproof.run, bundle, http_agent(), repeats=5)


def formulas(sizes):
    items = [{"id": f"R{sizes.rows - number}", "quantity": 2} for number in range(10)]

    def agent(request):
        if request["messages"][-1]["role"] == "caller":
            return {"tool_calls": [{"name": "quote", "args": {"items": items}}]}
        return {"say": "That is the price."}

    scenario = calls.scenario_file({"tools_required": [{"name": "quote"}]})
    for name, formula in FORMULAS.items():
        tool = {"name": "quote", "description": "Price it.", "parameters": [{"name": "items", "schema": ITEMS}]}
        tool["steps"] = [{"do": "compute", "name": "total", "formula": formula}]
        backend = made_up.large_backend(sizes.rows) | {"tools": [tool]}
        yield f"20 trials, {name}", _decided(voiceproof.run, scenario, agent, backend=backend, repeats=20)


def unordered(sizes):
    numbers = range(sizes.rows // 10)
    lists = {
        "rows": [(row, row) for row in made_up.rows(len(numbers))],
        "$one_of": [({"$one_of": [n, f"no. {n}"]}, n) for n in numbers],
        "$range": [({"$range": {"min": n - 2, "max": n + 2}}, n) for n in numbers],
        "$pattern": [({"$pattern": f"item-{n}-[a-z]+"}, f"item-{n}-red") for n in numbers],
        "rows of matchers": [({"size": {"$range": {"min": n, "max": n + 1}}}, {"size": n}) for n in numbers],
    }
    for name, pairs in lists.items():
        wanted, actual = map(list, zip(*pairs, strict=True))
        random.Random(0).shuffle(actual)
        yield f"$unordered {name}", partial(matches, {"$unordered": wanted}, actual)
