"""Commands, jobs and routes that work on stored calls."""

import json
import math
from contextlib import closing
from functools import partial
from pathlib import Path

from django.test import Client

from evaluations.calls import erasing as erasure
from evaluations.insights import noting, refreshing
from evaluations.insights.topics import steps
from evaluations.models import Agent, Call, Opening, PlatformCall, Trace
from evaluations.traces import joining
from scenarios_app.models import Team, TokenRole
from scenarios_app.teams import team_named
from tests.benchmarks import made_up
from tests.benchmarks.features.timing import command
from tests.support import connecting
from tests.support.tokens import secret_of
from tests.support.traces import START, send, span

SPANS_AT_ONCE = 512  # as OpenTelemetry's exporters send them


def _importing(calls):
    Path("calls.jsonl").write_text("\n".join(map(json.dumps, calls)))
    Path("card.json").write_text(json.dumps(made_up.SCORECARD))
    return command("import", "calls.jsonl", "--agent", "Line", "--scorecard", "card.json")


def insights(sizes):
    _importing(made_up.call_with_a_request(number) for number in range(sizes.calls // 10))()
    agent = Agent.objects.get()
    yield "insights job: note traits", partial(noting.note_traits, agent, math.inf)
    yield "insights job: find topics", partial(_find_topics, agent)
    assert Opening.objects.exclude(topic=None).exists()
    yield "insights job: search", partial(refreshing.catch_up, agent)
    yield "insights command, for 3 days", command("insights", "--agent", "Line", "--days", "3", "--json")


def _find_topics(agent):
    while not steps.advance(agent, refreshing.TURN_SECONDS):
        pass


def _spans(call_number, count):
    attributes = {"voiceproof.call_id": f"call-{call_number}", "lk.response.ttft": 0.4, "lk.response.ttfb": 0.2}
    for number in range(1, count + 1):
        name = ("llm_node", "tts_node")[number % 2]
        yield span(number, name, number * 4000, number * 4000 + 900, attributes, trace=call_number + 1)


def traces(sizes):
    count = sizes.calls // 10
    client = Client(HTTP_HOST="localhost", HTTP_AUTHORIZATION=f"Bearer {secret_of(team_named(None), TokenRole.SENDER)}")

    def post(spans):
        for first in range(0, len(spans), SPANS_AT_ONCE):
            send(client, *spans[first : first + SPANS_AT_ONCE])

    def join():
        Trace.objects.update(due_at=START)
        while joining.due().exists():
            joining.join_waiting()

    post(list(_spans(count + 1, 1)))  # loads the routes
    yield "traces route, 20 spans a call", partial(post, [each for n in range(count) for each in _spans(n, 20)])
    recorded = [*map(made_up.call, range(count)), made_up.call(count, sizes.turns)]
    _importing(call | {"started_at": START.isoformat()} for call in recorded)()
    yield "traces job", join
    assert Trace.objects.exclude(call=None).count() == count
    yield "traces route, a long call", partial(post, list(_spans(count, sizes.turns * 2)))


def pulling(sizes):
    for vendor, stand_in in connecting.STAND_INS.items():
        with closing(stand_in()) as platform:
            platform.vendor = vendor
            connection = connecting.followed(Team.objects.create(name=vendor), platform)
            for number in range(sizes.calls // 40):
                platform.add_call(f"call_{number}", connecting.ago(seconds=number + 60))
            yield f"pull calls from {vendor}", _pull
            assert Call.objects.filter(agent=connection.agent).count() == len(platform.calls)
            connection.delete()


def _pull():
    connecting.visited()
    while PlatformCall.objects.exclude(fetch_at=None).exists():
        connecting.visited()


def erasing(sizes):
    """The caller made a quarter of the calls."""
    recorded = [made_up.call_with_secrets(number, 20) for number in range(sizes.calls // 20)]
    for call in recorded[::4]:
        call["metadata"]["caller"] = "+14155550132"
    yield "import calls full of secrets", _importing(recorded)
    yield "erase a frequent caller", partial(erasure.erase, Team.objects.get(), "415 555 0132", range(10**9), ())
    assert Call.objects.count() == len(recorded) - len(recorded[::4])
