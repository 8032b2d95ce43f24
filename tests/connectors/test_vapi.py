"""A Vapi assistant in text, the safety of its tools, and its REST client."""

import asyncio
import json
import random
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest
from aiohttp import web
from django.test import RequestFactory
from django.urls import resolve

from evaluations.connectors.agent import AgentSpec
from evaluations.connectors.vapi.client import VapiClient
from evaluations.connectors.vapi.envelope import VapiEnvelope
from evaluations.connectors.vapi.tools import beyond_redirection, tools_of
from evaluations.converting.agents.convert import convert_agent
from evaluations.runs import connection_test, plans
from evaluations.sources.shared.own_calls import TEST_MARK, is_a_test_call
from evaluations.sources.shared.payloads import NotACall
from scenarios_app.spec.backend import Backend
from scenarios_app.spec.base import BadInput
from tests.support.calls import BOOKING, CONFIRMATION, NO_EARLY_CLAIM, REQUEST, SLOT, scenario
from tests.support.hosted import AGENT_ID, KEY
from tests.support.playing import RESTAURANT, trial
from tests.support.services import error
from tests.support.telephone import HARMLESS, happenings
from tests.support.vapi import BOOKS, MADE, Vapi
from tests.support.vapi.documents import function, saved

NO_BACKEND = Backend(name="none", tools=[])
NOW = datetime(2026, 10, 13, 12, tzinfo=UTC)
CLAIMS_EARLY = [BOOKS[0], ("You're all set.", "create_reservation", BOOKING), BOOKS[2]]
BY_ITS_TOOLS = {"tools_required": [{"name": "create_reservation", "args": BOOKING}], "forbidden": [NO_EARLY_CLAIM]}
TRANSFER = {"type": "transferCall", "destinations": [{"type": "number", "number": "+15555550100"}]}


@pytest.fixture
def vapi(serve):
    platform = Vapi()
    yield platform
    platform.close()
    assert not platform.faults


def play(vapi, spec=None, backend=RESTAURANT, key=KEY, **settings):
    return trial(AgentSpec(**vapi.settings("vapi_text", **settings)), spec, backend, key=key)


def asked(vapi, question):
    async def ask():
        async with VapiClient(vapi.url, KEY) as client:
            return await question(client)

    return asyncio.run(ask())


def converted(vapi):
    return convert_agent(asked(vapi, lambda client: client.agent(AGENT_ID))).backend


def saying(*words):
    return [[(each, None, None)] for each in words]


def test_a_right_agent_passes_on_the_trials_backend_and_leaves_nothing_behind(vapi):
    attempt = play(vapi)
    assert attempt.grade.verdict == "passed", attempt.grade.deciding
    assert (attempt.grade.cost_usd, attempt.grade.cost_complete) == (Decimal("0.002"), True)
    assert (vapi.production.bodies, vapi.chats) == ([], {})
    sent = json.dumps(vapi.posted)
    assert vapi.production.url not in sent
    assert "the-teams-own" not in sent
    assert "Today is Tuesday, 2026-10-13." in vapi.posted[0]["assistant"]["model"]["messages"][0]["content"]


def test_all_set_said_with_the_write_fails_though_the_words_come_back_after_it(vapi):
    vapi.turns = [CLAIMS_EARLY]
    attempt = play(vapi)
    assert [check.title for check in attempt.grade.deciding] == ["Success was claimed before the write"]


def test_a_refusal_goes_back_as_an_error(vapi):
    vapi.turns = [[(None, "create_reservation", {"name": "Rivera"}), ("Sorry, that did not work.", None, None)]]
    attempt = play(vapi)
    assert [event.ok for event in attempt.call.events if event.type == "tool_result"] == [False]
    assert attempt.grade.verdict == "failed"


def test_every_kind_that_is_one_function_is_redirected(vapi):
    request = {"type": "apiRequest", "name": "look-up", "method": "POST", "url": f"{vapi.production.url}/api"}
    request["body"] = {"type": "object", "properties": {"who": {"type": "string"}}}
    vapi.model["tools"] += [request, {"type": "sms"}, {"type": "google.calendar.event.create"}, TRANSFER]
    uses = [("look-up", {"who": "me"}), ("sms", {}), ("google_calendar_event_create", {}), ("transferCall", {})]
    vapi.turns = [[("One moment.", *use) for use in uses]]
    call = play(vapi, scenario(HARMLESS), converted(vapi)).call
    assert [event.name for event in call.events if event.type == "tool_call"] == [name for name, _ in uses]
    assert [event.type for event in call.events[1:4]] == ["speech", "tool_call", "tool_result"]
    assert (call.ended_by, vapi.production.bodies) == ("transfer", [])


def hook(*actions):
    return {"hooks": [{"on": "call.ending", "do": list(actions)}]}


@pytest.mark.parametrize(
    ("assistant", "named"),
    [
        ({"model": {"tools": [{"type": "mcp", "function": {"name": "crm"}}]}}, "crm"),
        ({"model": {"tools": [{"type": "teleport"}]}}, "teleport"),
        ({"model": {"tools": [{"type": "handoff"}]}}, "handoff"),
        ({"model": {"tools": [{"type": "transferCall", "destinations": [{"type": "assistant"}]}]}}, "transferCall"),
        ({"model": {"tools": [{"type": "query", "server": {"url": "https://example.com"}}]}}, "query"),
        ({"model": {"toolRefs": [{"toolId": "t1", "version": "v2"}]}}, "t1"),
        ({"model": {"provider": "custom-llm"}}, "custom model"),
        ({"model": {"knowledgeBase": {"server": {"url": "https://example.com"}}}}, "knowledge base"),
        ({"model": {"reasoner": {"skills": [{"toolIds": ["t1"]}]}}}, "reasoner.skills.toolIds"),
        ({"compliancePlan": {"recordingConsentPlan": {"declineTool": TRANSFER}}}, "declineTool"),
        ({"forwardingPhoneNumber": "+15555550100"}, "forwarding"),
        (hook({"type": "tool", "tool": function("log_call")}), "log_call"),
        (hook({"type": "tool", "toolId": "t1"}), "t1"),
        (hook({"type": "transfer", "destination": {}}), "transfer"),
    ],
)
def test_what_cannot_be_redirected_is_named(assistant, named):
    (found,) = beyond_redirection(assistant)
    assert named in found


def test_what_touches_only_the_call_needs_no_permission():
    assistant = hook({"type": "say", "exact": "Bye."}, {"type": "tool", "tool": {"type": "endCall"}})
    assistant["model"] = {"tools": [{"type": "endCall"}, {"type": "dtmf"}], "toolStrictCompatibilityMode": "strip"}
    assert beyond_redirection(assistant | {"metadata": {"tools": ["a hammer"]}}) == []


def test_harmless_tools_all_stay_and_a_twin_has_no_fixed_parameters(vapi):
    vapi.model["tools"][0]["parameters"] = [{"key": "token", "value": "the-teams-own"}]
    vapi.model["toolIds"] += (queries := [vapi.add_tool({"type": "query"}) for _ in range(2)])
    assert play(vapi).grade.verdict == "passed"
    assert vapi.posted[0]["assistant"]["model"]["toolIds"] == queries
    assert "the-teams-own" not in json.dumps(vapi.posted)


def test_an_old_style_function_is_redirected_without_its_address():
    (tool,) = tools_of({"model": {"functions": [{"name": "book", "serverUrl": "https://example.com"}]}})
    assert tool.twin("ours", {}) == {"type": "function", "function": {"name": "book"}, "server": {"url": "ours"}}


def test_a_run_is_refused_before_any_chat_with_the_tools_name_and_the_mend(vapi):
    vapi.assistant |= hook({"type": "tool", "tool": function("log_call", vapi.production.url)})
    with pytest.raises(BadInput, match=r"log_call .* allow production tools"):
        play(vapi)
    assert vapi.posted == []


def test_a_tool_that_the_backend_lacks_stops_the_run_before_any_chat(vapi):
    vapi.model["tools"].append(function("charge_card"))
    with pytest.raises(BadInput, match="charge_card, which the backend lacks"):
        play(vapi)
    assert vapi.posted == []


def test_with_no_backend_the_agent_can_talk_but_its_first_tool_stops_the_run(vapi):
    attempt = play(vapi, backend=NO_BACKEND)
    assert (attempt.grade.verdict, "the backend lacks" in attempt.setup_fault) == ("inconclusive", True)
    vapi.turns = saying("Hello.")
    assert play(vapi, scenario(HARMLESS), NO_BACKEND).grade.verdict == "passed"
    assert vapi.production.bodies == []


@pytest.mark.parametrize(("turn", "verdict"), [(BOOKS, "passed"), (CLAIMS_EARLY, "failed")])
def test_tools_that_an_admin_allowed_run_for_real_and_are_graded_from_the_chat(vapi, turn, verdict):
    vapi.turns = [turn]
    attempt = play(vapi, scenario(BY_ITS_TOOLS), NO_BACKEND, allow_production_tools=True)
    assert attempt.grade.verdict == verdict, attempt.grade.deciding
    assert [request.path for request in vapi.production.requests] == ["/assistant", "/book"]


def test_real_and_redirected_tools_keep_their_order(vapi):
    backend = Backend(name="part", tools=[converted(vapi).tool["check_availability"]])
    vapi.turns = [[BOOKS[1], (CONFIRMATION, "check_availability", SLOT), ("Anything else?", None, None)]]
    attempt = play(vapi, scenario(BY_ITS_TOOLS), backend, allow_production_tools=True)
    assert attempt.grade.verdict == "passed", attempt.grade.deciding
    assert [request.path for request in vapi.production.requests] == ["/book"]


def test_a_tool_call_that_never_arrived_is_not_the_agents_failure(vapi):
    vapi.is_walled_off, vapi.turns = True, [[BOOKS[0], ("Sorry, our system is down.", None, None)]]
    grade = play(vapi).grade
    assert (grade.verdict, "never reached" in grade.deciding[0].reason) == ("inconclusive", True)


@pytest.mark.parametrize("allowed", [False, True])
def test_a_portal_that_vapi_could_not_reach_is_said_before_any_chat(vapi, monkeypatch, allowed):
    monkeypatch.setattr("evaluations.connectors.hosted.redirecting.is_on_this_host", lambda url: url != vapi.url)
    with pytest.raises(BadInput, match="VOICEPROOF_URL"):
        play(vapi, allow_production_tools=allowed)
    assert vapi.posted == []


def test_tools_are_answered_through_the_portals_relay(vapi, serve, settings, team):
    async def portal(body):
        path = service.requests[-1].path
        relay, request = resolve(path), RequestFactory().post(path, body, "application/json")
        reply = await asyncio.to_thread(relay.func, request, **relay.kwargs)
        return web.json_response(body=reply.content, status=reply.status_code)

    service = serve(portal)
    settings.PORTAL_URL = service.url
    agent = AgentSpec(**vapi.settings("vapi_text"))
    attempt = trial(agent, key=KEY, publish_tools=plans.agent_plan(team, agent).publish_tools)
    assert attempt.grade.verdict == "passed", attempt.grade.deciding
    assert [request.path.split("/")[1::2] for request in service.requests] == [["tools", "tool-calls"]] * 2


def test_the_first_message_keys_and_a_hang_up(vapi):
    vapi.assistant |= {"firstMessage": "Welcome to {{shop}}.", "keypadInputPlan": {"enabled": True, "delimiters": "#"}}
    vapi.model["toolIds"].append(vapi.add_tool({"type": "endCall"}))
    vapi.turns = [*saying("Thank you."), [("Goodbye.", "endCall", {})]]
    caller = {"turns": [{"keys": "42#"}, REQUEST, "Hello?"], "context": {"shop": "Bistro"}}
    call = play(vapi, scenario(HARMLESS, input=caller)).call
    assert happenings(call)[:3] == ["agent: Welcome to Bistro.", "caller presses 42#", "agent: Thank you."]
    assert (call.ended_by, call.unsaid) == ("agent", ["Hello?"])
    first, second = vapi.posted
    assert [message["content"] for message in first["input"]] == ["Welcome to Bistro.", "User's Keypad Entry: 42"]
    assert first["assistantOverrides"]["variableValues"] == {"shop": "Bistro", TEST_MARK: call.id}
    assert (second["input"], "previousChatId" in second) == ([{"role": "user", "content": REQUEST}], True)


def test_the_first_message_alone_does_not_pass_a_test_of_the_connection(vapi, team):
    vapi.assistant["firstMessage"], vapi.turns = "Welcome.", saying("Hello.")
    agent = AgentSpec(**vapi.settings("vapi_text"))
    assert connection_test.test_connection(team, agent, {"key": KEY})[0]
    routes = vapi.routes() | {"POST /chat": lambda *_: error(402, "Add a card.")}
    vapi.routes = lambda: routes
    worked, said = connection_test.test_connection(team, agent, {"key": KEY})
    assert (worked, "Add a card" in said) == (False, True)


def test_a_wrong_key_or_assistant_is_said_at_once(vapi):
    with pytest.raises(BadInput, match="Check the key"):
        play(vapi, key="wrong")
    with pytest.raises(BadInput, match="Check the id"):
        play(vapi, agent_id="nobody")


def test_calls_in_the_form_that_the_manual_shows_are_read_too():
    calls = [{"id": "1", "name": "book", "arguments": SLOT}, {"id": "2", "function": {"name": "endCall"}}]
    envelope = VapiEnvelope(["book"], lambda _: None)
    assert envelope.requests("tool-calls", json.dumps({"message": {"toolCallList": calls}})) == [("1", "book", SLOT)]


def test_paging_loses_no_call_that_shares_its_time_and_waits_when_told(vapi):
    dice, vapi.page_size = random.Random(1), 3
    for number in range(20):
        vapi.add_call(f"c{number}", NOW + timedelta(milliseconds=dice.choice([0, 1, 1, 1, 2, 5000])), has_ended=False)
    vapi.add_call("old", NOW - timedelta(milliseconds=1))
    vapi.be_busy(2)

    async def every_call(client):
        pages = [await client.calls(AGENT_ID, NOW)]
        while pages[-1].next_cursor:
            pages.append(await client.calls(AGENT_ID, NOW, pages[-1].next_cursor))
        return [call.id for page in pages for call in page.calls]

    assert sorted(asked(vapi, every_call)) == sorted(f"c{number}" for number in range(20))


def test_all_assistants_are_listed(vapi):
    vapi.page_size = 2
    vapi.agents |= {f"a{number}": saved(f"a{number}", MADE + timedelta(days=number // 3)) for number in range(7)}
    assert sorted(agent.id for agent in asked(vapi, VapiClient.agents)) == sorted(vapi.agents)


def test_an_assistant_comes_with_its_saved_tools_but_not_a_deleted_one_or_an_older_version(vapi):
    current, older = (vapi.add_tool(function(name, latestVersion="v2")) for name in ("current", "older"))
    vapi.model["toolRefs"] = [{"toolId": current, "version": "v2"}, {"toolId": older, "version": "v1"}]
    vapi.model["toolIds"].append("deleted")
    document = asked(vapi, lambda client: client.agent(AGENT_ID))
    assert [tool.name for tool in tools_of(document)] == ["check_availability", "create_reservation", "current"]
    assert beyond_redirection(document) == [f'version v1 of the tool "{older}"']


def test_a_call_is_read_once_it_is_billed_with_its_presigned_recording_and_any_mark(vapi):
    async def read(client):
        return client.read(await client.call("c"))

    vapi.add_call("c", datetime.now(UTC) + timedelta(hours=1), variables={TEST_MARK: "1"})
    vapi.calls["c"]["artifact"] |= {"stereoRecordingUrl": "https://a.test/x", "presignedStereoUrl": "https://b.test/x"}
    call = asked(vapi, read)
    assert (call.recording_url, is_a_test_call(call)) == ("https://b.test/x", True)
    vapi.calls["c"]["costs"] = []
    with pytest.raises(NotACall):
        asked(vapi, read)
