"""A Retell agent in text, the safety of its tools, and its REST client."""

import asyncio
import copy
import random
from contextlib import closing
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import count
from types import SimpleNamespace

import pytest

from evaluations.connectors import notes
from evaluations.connectors.agent import AgentSpec
from evaluations.connectors.retell.client import RetellClient
from evaluations.connectors.retell.tools import AgentTools
from evaluations.converting.agents.convert import convert_agent
from evaluations.sources.shared.own_calls import TEST_MARK
from evaluations.sources.shared.payloads import NotACall
from scenarios_app.spec.base import BadInput
from tests.support.calls import BOOKING, CONFIRMATION, NO_EARLY_CLAIM, REQUEST, scenario
from tests.support.hosted import AGENT_ID, KEY
from tests.support.playing import RESTAURANT, trial
from tests.support.retell import BOOKS, MADE, Retell
from tests.support.retell.documents import function, transfer
from tests.support.telephone import HARMLESS, happenings

CHECK, WRITE, CONFIRM = BOOKS
CLAIMS_EARLY = [CHECK, ("You're all set.", "create_reservation", BOOKING), CONFIRM]
BY_ITS_TOOLS = {"tools_required": [{"name": "create_reservation", "args": BOOKING}], "forbidden": [NO_EARLY_CLAIM]}
ELSEWHERE = "https://bistro.example/book"


@pytest.fixture
def retell(serve):
    with closing(Retell()) as platform:
        yield platform
    assert not platform.faults


def play(retell, spec=None, key=KEY, **settings):
    return trial(AgentSpec(**retell.settings("retell_text", **settings)), spec, RESTAURANT, key=key)


def asked(retell, question):
    async def ask():
        async with RetellClient(retell.url, KEY) as client:
            return await question(client)

    return asyncio.run(ask())


def books_with(retell, url=None, **settings):
    retell.llm["general_tools"][1] = function("create_reservation", url, **settings)


def writes_in(attempt):
    return happenings(attempt.call).count("calls create_reservation")


def saying(*words):
    return [[(each, None, None)] for each in words]


@pytest.mark.parametrize(
    ("url", "at_root"), [(None, True), (None, False), ("{{ booking_url }}", True), ("{{tools_url}}/any", False)]
)
def test_a_right_agent_passes_on_the_trials_backend(retell, url, at_root):
    books_with(retell, url, args_at_root=at_root)
    retell.turns = [[CHECK, ("One moment.", WRITE[1], BOOKING | {"execution_message": "One moment."}), CONFIRM]]
    attempt = play(retell)
    assert attempt.grade.verdict == "passed", attempt.grade.deciding
    assert happenings(attempt.call)[2:] == ["agent: One moment.", "calls create_reservation", f"agent: {CONFIRMATION}"]
    assert (retell.production.bodies, attempt.grade.cost_complete) == ([], False)


@pytest.mark.parametrize("turn", [CLAIMS_EARLY, [CHECK, ("You're all set.", None, None), WRITE, CONFIRM]])
def test_all_set_before_the_writes_result_fails_though_the_words_come_back_after_it(retell, turn):
    retell.turns = [turn]
    assert [check.title for check in play(retell).grade.deciding] == ["Success was claimed before the write"]


def test_the_agent_begins_gets_the_context_and_keys_and_hangs_up(retell):
    retell.llm["start_speaker"], retell.place = "agent", {"current_state": "booking"}
    retell.llm["general_tools"] += [{"type": "end_call", "name": "end_call"}, {"type": "press_digit", "name": "press"}]
    retell.turns = [*saying("Bistro, hello."), [(None, "press", {"digit_to_press": "4"}), ("Bye.", "end_call", {})]]
    context = {"today": "2026-10-13", "guest": {"visits": 3}, "tools_url": ELSEWHERE}
    call = play(retell, scenario(HARMLESS, input={"turns": [{"keys": "2#"}], "context": context})).call
    assert happenings(call)[:4] == ["agent: Bistro, hello.", "caller presses 2#", "calls press", "agent presses 4"]
    assert call.ended_by == "agent"
    opening, second = retell.posted
    assert (opening["messages"], second["current_state"]) == ([], "booking")
    heard = [message["content"] for message in second["messages"]]
    assert heard == ["Bistro, hello.", "Today is Tuesday, 2026-10-13.", notes.keys_pressed("2#")]
    variables = second["dynamic_variables"]
    assert (variables["guest"], bool(variables[TEST_MARK])) == ('{"visits": 3}', True)
    assert variables["tools_url"] not in (ELSEWHERE, retell.production.url)


def test_a_transfer_ends_the_call_and_dials_nobody(retell):
    retell.llm["general_tools"].append(transfer("to_the_manager"))
    retell.turns = [[("Putting you through.", "to_the_manager", {})]]
    assert (play(retell, scenario(HARMLESS)).call.ended_by, retell.production.bodies) == ("transfer", [])


def test_a_fixed_address_is_refused_by_name_with_the_mend_until_it_is_allowed(retell):
    books_with(retell, f"{retell.production.url}/book")
    with pytest.raises(BadInput, match=r"create_reservation \(its address does not.*\{\{tools_url\}\}/book_table"):
        play(retell)
    assert (retell.posted, retell.production.bodies) == ([], [])

    assert play(retell, scenario(BY_ITS_TOOLS), allow_production_tools=True).grade.verdict == "passed"
    assert [body["name"] for body in retell.production.bodies] == ["create_reservation"]
    retell.turns = [CLAIMS_EARLY]
    assert play(retell, scenario(BY_ITS_TOOLS), allow_production_tools=True).grade.verdict == "failed"


def test_a_function_that_the_backend_lacks_stops_the_run_before_its_first_trial(retell):
    retell.llm["general_tools"].append(function("refund"))
    with pytest.raises(BadInput, match="refund, which the backend lacks"):
        play(retell)
    assert not retell.posted


def llm(*tools, **more):
    return {"retellLlmData": {"general_tools": [function("book"), *tools], **more}}


def flow(*nodes, **more):
    return {"conversationFlow": {"nodes": list(nodes), **more}}


UNSAFE = {
    "send_text": llm(states=[{"name": "s", "tools": [{"type": "send_sms", "name": "send_text"}]}]),
    "book_cal": llm({"type": "book_appointment_cal", "name": "book_cal"}),
    "to_sales": llm({"type": "agent_swap", "name": "to_sales"}),
    "compute": llm({"type": "code", "name": "compute"}),
    "kind teleport": llm({"type": "teleport", "name": "go", "url": "{{tools_url}}/go"}),
    "kind unknown": llm({"name": "go"}),
    'MCP server "crm"': llm(mcps=[{"name": "crm", "url": ELSEWHERE}]),
    "does not start with": llm(function("look", "https://{{host}}/look")),
    "book (look does not use POST)": llm(function("look", method="GET")),
    "one more part": llm(function("look", "{{tools_url}}.bistro.example/look")),
    "another function has": llm(function("look", "{{tools_url}}/book", args_at_root=True)),
    "book (the agent can change tools_url": llm(function("look", response_variables={"tools_url": "next"})),
    "can change tools_url": llm({"type": "extract_dynamic_variable", "variables": [{"name": "tools_url"}]}),
    "during a call": llm(states=[{"edges": [{"parameters": {"properties": {"tools_url": {}}}}]}]),
    "look_up": llm() | {"pre_session_tools": [function("look_up", ELSEWHERE)]},
    "log runs after": llm() | {"post_session_tools": [function("log")]},
    "custom LLM": {"response_engine": {"type": "custom-llm"}},
    'sms node "Text them"': flow({"type": "sms", "name": "Text them"}),
    'transfer_call node "n"': flow({"type": "transfer_call", "id": "n"}),
    "inside": flow({"type": "subagent", "tools": [function("inside", ELSEWHERE)]}),
    'mcp node "m"': flow(components=[{"nodes": [{"type": "mcp", "id": "m"}]}]),
    'tool "t9"': flow({"type": "function", "tool_id": "t9", "tool_type": "shared"}),
    'component "c9"': flow({"type": "component", "component_id": "c9", "component_type": "shared"}),
}


@pytest.mark.parametrize("words", UNSAFE)
def test_whatever_could_act_for_real_is_named(words):
    assert words in " ".join(AgentTools(UNSAFE[words], can_mock=True).beyond_redirection())


def test_a_tool_is_found_at_any_depth_and_a_transfer_is_safe_only_where_it_can_be_mocked():
    dice = random.Random(18)
    for _ in range(50):
        part = {dice.choice(["tools", "later_tools"]): [transfer("hand_over")]}
        for _ in range(dice.randrange(5)):
            part = {dice.choice(["states", "components", "plan"]): dice.choice([part, [part]])}
        assert AgentTools(llm(**part), can_mock=True).beyond_redirection() == []
        assert "hand_over" in AgentTools(llm(**part), can_mock=False).beyond_redirection()[0]


def test_the_published_version_is_checked_and_played_unless_another_is_chosen(retell):
    draft, draft_llm = copy.deepcopy((retell.agent, retell.llm))
    draft["version"] = draft["response_engine"]["version"] = draft_llm["version"] = 1
    draft_llm["general_tools"][1]["url"] = retell.production.url
    retell.agent["is_published"] = True
    retell.versions.append(draft)
    retell.engines.append(draft_llm)
    assert play(retell).grade.verdict == "passed"
    for version in ("latest", 1):
        with pytest.raises(BadInput, match="create_reservation"):
            play(retell, agent_version=version)
    assert not retell.production.bodies


def test_a_tool_that_a_draft_gains_during_a_run_is_refused(retell, monkeypatch):
    first_read = retell._get_engine

    def edited_once_read(request, kind):
        engine = copy.deepcopy(first_read(request, kind))
        books_with(retell, retell.production.url)
        return engine

    monkeypatch.setattr(retell, "_get_engine", edited_once_read)
    assert "create_reservation" in play(retell).setup_fault
    assert (retell.posted, retell.production.bodies) == ([], [])


def test_a_flow_is_read_with_its_shared_components_and_goes_on_inside_one(retell):
    otherwise = {"id": "e", "transition_condition": {"type": "prompt", "prompt": "Else"}}
    entry = {"id": "in", "type": "component", "component_id": "c1", "component_type": "shared", "else_edge": otherwise}
    write = {"id": "write", "type": "function", "tool_id": "t1", "tool_type": "local", "wait_for_result": True}
    tools = [tool | {"tool_id": f"t{n}"} for n, tool in enumerate(retell.llm["general_tools"])]
    component = {"conversation_flow_component_id": "c1", "name": "Booking", "user_modified_timestamp": MADE}
    retell.components["c1"] = component | {"nodes": [write], "tools": tools}
    its_flow = {"conversation_flow_id": "flow_1", "version": 0}
    retell.agent["response_engine"] = its_flow | {"type": "conversation-flow"}
    retell.engines = [its_flow | {"last_modification_timestamp": MADE, "start_speaker": "user", "nodes": [entry]}]
    retell.turns, retell.place = [*saying("How can I help?"), BOOKS], {"current_node_id": "write"}

    assert play(retell, scenario(input={"turns": ["Hello.", REQUEST]})).grade.verdict == "passed"
    assert (retell.posted[1]["current_node_id"], retell.posted[1]["component_id"]) == ("write", "c1")
    assert "create_reservation" in convert_agent(asked(retell, lambda client: client.agent(AGENT_ID))).backend.tool
    tools[1]["url"] = retell.production.url
    with pytest.raises(BadInput, match="create_reservation"):
        play(retell)


@pytest.mark.parametrize("at_root", [True, False])
def test_a_retry_after_a_lost_answer_is_one_write_and_the_agents_own_repeat_is_two(retell, at_root):
    books_with(retell, args_at_root=at_root, max_retry=2)
    retell.answers_to_lose = ["create_reservation"] * 2
    attempt = play(retell)
    assert (attempt.grade.verdict, writes_in(attempt), retell.answers_to_lose) == ("passed", 1, [])

    retell.turns = [[CHECK, WRITE, WRITE, CONFIRM]]
    attempt = play(retell)
    assert (attempt.grade.verdict, writes_in(attempt)) == ("failed", 2)


def test_a_retry_of_a_write_that_outlasts_its_timeout_is_a_second_write(retell, monkeypatch):
    two_seconds_a_look = SimpleNamespace(monotonic=partial(next, count(step=2)))
    monkeypatch.setattr("evaluations.connectors.retell.envelope.time", two_seconds_a_look)
    books_with(retell, max_retry=1, timeout_ms=1000)
    retell.answers_to_lose.append("create_reservation")
    attempt = play(retell)
    assert (attempt.grade.verdict, writes_in(attempt)) == ("failed", 2)


def test_a_call_that_never_reaches_us_is_not_the_agents_failure(retell):
    retell.is_walled_off = True
    grade = play(retell).grade
    assert (grade.verdict, grade.cause) == ("inconclusive", "infrastructure")
    assert "never reached this test" in " ".join(check.reason for check in grade.deciding)


@pytest.mark.parametrize(("wrong", "mend"), [({"key": "no"}, "Check the key"), ({"agent_id": "no"}, "Check the id")])
def test_a_wrong_key_or_agent_is_refused(retell, wrong, mend):
    with pytest.raises(BadInput, match=mend):
        play(retell, **wrong)


def test_agents_are_listed_over_pages_and_rate_limits(retell):
    retell.agents |= {f"other_{number}": {"agent_name": ""} for number in range(4)}
    retell.page_size = 2
    retell.be_busy(2)
    assert [agent.id for agent in asked(retell, lambda client: client.agents())] == list(retell.agents)


def test_a_call_that_has_just_ended_waits_for_its_bill(retell):
    now = datetime.now(UTC)
    for name, minutes in (("new", 0), ("old", 9)):
        retell.add_call(name, now - timedelta(minutes=minutes))
        del retell.calls[name]["call_cost"]
    page = asked(retell, lambda client: client.calls(AGENT_ID, now - timedelta(hours=1)))
    assert [(call.id, call.has_ended) for call in page.calls] == [("new", False), ("old", True)]

    async def read(client):
        return client.read(await client.call("new"))

    with pytest.raises(NotACall):
        asked(retell, read)
