"""An ElevenLabs agent in text, and its REST client."""

import asyncio
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest

from evaluations.connectors.agent import AgentSpec
from evaluations.connectors.elevenlabs import twins
from evaluations.connectors.elevenlabs.client import ElevenLabsClient
from evaluations.converting.agents.convert import convert_agent
from evaluations.language_models.choice import ModelChoice
from evaluations.simulation.plan import Plan, Task
from evaluations.simulation.trial_runner import TrialRunner
from evaluations.sources.shared.own_calls import is_a_test_call
from evaluations.sources.vendors import elevenlabs
from scenarios_app.spec.backend import Backend
from scenarios_app.spec.base import BadInput
from tests.support.calls import BOOKING, CONFIRMATION, NO_EARLY_CLAIM, REQUEST, SLOT, scenario
from tests.support.elevenlabs import ElevenLabs, documents
from tests.support.elevenlabs.chat import books
from tests.support.elevenlabs.documents import PLACE, built_in, webhook
from tests.support.hosted import AGENT_ID, KEY
from tests.support.playing import RESTAURANT, trial
from tests.support.telephone import HARMLESS, SWITCHBOARD, happenings

NO_BACKEND = Backend(name="none", tools=[])
OWN_SERVER = {"url": "https://bistro.example/llm"}
NOW = datetime(2026, 10, 13, 12, tzinfo=UTC)


@pytest.fixture
def platform(serve, monkeypatch):
    monkeypatch.setattr("evaluations.connectors.elevenlabs.text.TOGETHER_SECONDS", 0.01)
    platform = ElevenLabs()
    yield platform
    platform.close()
    assert not platform.faults


def agent_on(platform, **settings):
    return AgentSpec(**platform.settings("elevenlabs_text", **settings))


def play(platform, behaviour=books, spec=None, backend=RESTAURANT, **settings):
    platform.behaviour = behaviour
    return trial(agent_on(platform, **settings), spec, backend, key=KEY)


def runner_for(platform):
    return TrialRunner(Plan(agent_on(platform), KEY, caller_model=ModelChoice("claude-haiku-4-5")))


def asked(platform, question):
    async def ask():
        async with ElevenLabsClient(platform.url, KEY) as client:
            return await question(client)

    return asyncio.run(ask())


def reasons(attempt):
    return " ".join(check.reason for check in attempt.grade.deciding)


def test_the_client_reads_every_page_and_waits_when_told(platform):
    platform.page_size = 2
    platform.agents |= {f"a{n}": documents.agent(f"a{n}", f"Desk {n}") for n in range(4)}
    for n in range(4):
        platform.add_call(f"c{n}", NOW + timedelta(seconds=n - 1), has_ended=n < 3)
    platform.be_busy(2)
    assert len(asked(platform, lambda client: client.agents())) == 5
    first = asked(platform, lambda client: client.calls(AGENT_ID, NOW))
    last = asked(platform, lambda client: client.calls(AGENT_ID, NOW, first.next_cursor))
    assert [(call.id, call.has_ended) for call in first.calls + last.calls] == [
        ("c3", False),
        ("c2", True),
        ("c1", True),
    ]
    assert (last.calls[0].started_at, last.next_cursor) == (NOW, None)


def test_an_agents_document_holds_its_tools_but_not_their_usage(platform):
    document = asked(platform, lambda client: client.agent(AGENT_ID))
    assert list(convert_agent(document).backend.tool) == ["check_availability", "create_reservation"]
    assert "usage_stats" not in str(document)


def test_a_right_agent_passes_on_twins_which_are_then_removed(platform):
    platform.config["agent"]["dynamic_variables"] = {"dynamic_variable_placeholders": {"shop": "Bistro", "tier": "a"}}
    context = {"today": "2026-10-13", "tier": "gold", "guest": {"id": 1}, "system__time": "never"}
    attempt = play(platform, spec=scenario(input={"turns": [REQUEST], "context": context}))
    assert attempt.grade.verdict == "passed", reasons(attempt)
    assert (attempt.grade.cost_usd, attempt.grade.cost_complete) == (Decimal("0.04"), True)
    assert (platform.production_uses, list(platform.tools)) == ([], ["tool_look", "tool_book"])
    (chat,) = platform.chats
    assert chat.overrides["agent"]["prompt"]["tool_ids_strict"]
    assert chat.tools["create_reservation"]["parameters"]["required"] == list(BOOKING)
    variables = {"shop": "Bistro", "today": "2026-10-13", "tier": "gold", "guest": '{"id": 1}'}
    assert chat.received[0]["dynamic_variables"] == {**variables, "voiceproof_trial": attempt.call.id}
    assert chat.of_type("contextual_update")[0]["text"] == "Today is Tuesday, 2026-10-13."
    assert chat.of_type("pong") == [{"type": "pong", "event_id": 7}]
    assert attempt.call.metadata["platform_call_id"] == chat.id
    assert is_a_test_call(elevenlabs.read(chat.record))


async def confirms_before_the_tool(chat):
    await chat.turns.get()
    await chat.say(None, "check_availability", SLOT)
    await chat.say("You're all set.", "create_reservation", BOOKING)
    await chat.finish(CONFIRMATION)


async def confirms_while_the_tool_runs(chat):
    await chat.turns.get()
    await chat.say(None, "check_availability", SLOT)
    await chat.ask_for("create_reservation", BOOKING)
    await chat.finish("You're all set.")
    await chat.results.get()
    await chat.finish(CONFIRMATION)


@pytest.mark.parametrize("behaviour", [confirms_before_the_tool, confirms_while_the_tool_runs])
def test_an_agent_that_confirms_early_fails(platform, behaviour):
    if behaviour is confirms_while_the_tool_runs:
        platform.tools["tool_book"]["tool_config"]["execution_mode"] = "async"
    attempt = play(platform, behaviour, quiet_seconds=30)
    assert [check.title for check in attempt.grade.deciding] == ["Success was claimed before the write"]
    assert attempt.grade.verdict == "failed"


def test_quiet_ends_a_turn_where_the_platform_does_not_say_so(platform):
    platform.config["conversation"]["client_events"] = documents.EVENTS
    attempt = play(platform, quiet_seconds=0.05)
    assert attempt.grade.verdict == "passed", reasons(attempt)


@pytest.mark.parametrize("events", [documents.ALL_EVENTS, documents.EVENTS])
def test_a_greeting_keys_and_a_hang_up_are_recorded(platform, events):
    async def behave(chat):
        await chat.finish("Good morning.")
        chat.heard = await chat.turns.get()
        await chat.run("language_detection", {})
        await chat.run("end_call", {"reason": "done"})
        await chat.socket.close()

    platform.config["agent"]["first_message"] = "Good morning."
    platform.config["conversation"]["client_events"] = events
    platform.prompt["built_in_tools"]["end_call"] = built_in("end_call")
    spec = scenario({"tools_required": [{"name": "end_call"}]}, input={"turns": [{"keys": "2#"}]})
    attempt = play(platform, behave, spec, SWITCHBOARD, quiet_seconds=0.05)
    expected = ["agent: Good morning.", "caller presses 2#", "calls end_call"]
    assert sorted(happenings(attempt.call)) == sorted(expected)
    assert (attempt.call.ended_by, attempt.grade.verdict) == ("agent", "passed")
    assert "2#" in platform.chats[0].heard


def test_the_agents_keys_and_its_transfer_are_recorded(platform):
    async def behave(chat):
        await chat.turns.get()
        await chat.run("play_keypad_touch_tone", {}, result='{"dtmf_tones": "1w2"}')
        await chat.run("transfer_to_number", {})
        await chat.socket.close()

    platform.config["conversation"]["client_events"].append("agent_tool_response_full_payload")
    attempt = play(platform, behave, scenario(HARMLESS), allow_production_tools=True)
    assert ("agent presses 12" in happenings(attempt.call), attempt.call.ended_by) == (True, "transfer")


def after_a_word(trouble):
    async def behave(chat):
        await chat.turns.get()
        await chat.say("One moment, please.")
        await trouble(chat)

    return behave


@pytest.mark.parametrize(
    ("trouble", "cause"),
    [
        (lambda chat: chat.fail(f"We broke, with {KEY}"), "We broke, with [key]"),
        (lambda chat: chat.socket.close(), "closed the connection"),
        (lambda chat: chat.socket.close(code=1011, message=b"LLM down"), "LLM down"),
        (lambda chat: chat.socket.send_json({"type": "agent_response", "text": "Booked."}), "cannot read"),
        (lambda chat: chat.socket.send_json({"type": "q", "queue_status_event": {"status": "waiting"}}), "queue"),
        (lambda chat: chat.ask_for("send_flowers", {}), "send_flowers, which the backend lacks"),
        (lambda chat: chat.run("transfer_to_number", {}, is_error=True), "needs a telephone call"),
    ],
)
def test_the_platforms_trouble_is_not_the_agents_failure(platform, trouble, cause):
    attempt = play(platform, after_a_word(trouble))
    assert (attempt.grade.verdict, attempt.grade.cause) == ("inconclusive", "infrastructure")
    assert cause in reasons(attempt)
    assert list(platform.tools) == ["tool_look", "tool_book"]


def test_a_close_that_the_record_puts_down_to_the_platform_is_no_hang_up(platform):
    async def fail_quietly(chat):
        chat.record["metadata"]["termination_reason"] = "LLM request failed"
        await chat.socket.close()

    has_built_in(platform, "end_call")
    attempt = play(platform, after_a_word(fail_quietly))
    assert (attempt.grade.verdict, attempt.grade.cause) == ("inconclusive", "infrastructure")
    assert "LLM request failed" in reasons(attempt)


def test_an_empty_turn_is_the_agents_silence(platform):
    async def behave(chat):
        await chat.turns.get()
        await chat.finish()

    assert "stayed silent" in reasons(play(platform, behave))


def node(platform, kind, **content):
    platform.agent["workflow"]["nodes"]["step"] = {"type": kind, "label": "Next", **PLACE, **content}


def subagent_node(platform, tools=(), prompt=None):
    config = {"agent": {"prompt": prompt or {}}}
    usual = {"additional_prompt": "", "additional_knowledge_base": [], "entry_behavior": "auto"}
    usual |= {"allow_interruptions_on_entry": True}
    node(platform, "override_agent", conversation_config=config, additional_tool_ids=list(tools), **usual)


def has_built_in(platform, name, **params):
    platform.prompt["built_in_tools"][name] = built_in(name, **params)


def refund(platform):
    return platform.add_tool(webhook("refund"))


def phone_node(platform):
    destination = {"type": "phone", "phone_number": "+15555550100"}
    usual = {"custom_sip_headers": [], "transfer_type": "blind", "sip_refer_play_dialtone": False}
    node(platform, "phone_number", transfer_destination=destination, provider_configs=[], **usual)


DANGERS = {
    "check_availability and create_reservation.*allow the override": lambda p: p.allowed.pop("agent"),
    "run refund for real.*test a copy": lambda p: node(p, "tool", tools=[{"tool_id": refund(p)}]),
    "run refund for": lambda p: subagent_node(p, [refund(p)]),
    "run create_reservation for": lambda p: subagent_node(p, prompt={"tool_ids": ["tool_book"]}),
    "MCP server crm": lambda p: p.prompt.update(mcp_server_ids=["crm"]),
    "MCP server mail": lambda p: subagent_node(p, prompt={"native_mcp_server_ids": ["mail"]}),
    "transfer_to_number": lambda p: has_built_in(p, "transfer_to_number", transfers=[]),
    "transfer_to_agent": lambda p: has_built_in(p, "transfer_to_agent", transfers=[]),
    'step "Next"': phone_node,
    "run refund": lambda p: has_built_in(p, "voicemail_detection", follow_up_tool_id=refund(p)),
    "refund for real": lambda p: p.agent.update(
        procedures={"p": {"procedure_id": "p", "type": "free_form", "referenced_tool_ids": [refund(p)]}}
    ),
    "refund": lambda p: p.config.update(
        language_presets={"de": {"overrides": {"agent": {"prompt": {"tool_ids": [refund(p)]}}}}}
    ),
    "sub-agent a2": lambda p: p.config["agent"].update(
        subagent_config={"agents": [{"agent_id": "a2", "description": "Billing"}]}
    ),
    "the custom LLM": lambda p: p.prompt.update(llm="custom-llm", custom_llm=OWN_SERVER),
    "custom LLM .with any tools": lambda p: subagent_node(p, prompt={"llm": "custom-llm", "custom_llm": OWN_SERVER}),
    "custom LLM.*for real": lambda p: p.prompt.update(
        backup_llm_config={"preference": "override", "order": ["custom-llm"]}, custom_llm=OWN_SERVER
    ),
    "old_style": lambda p: p.prompt.update(tools=[webhook("old_style")]),
    "unknown tool gone": lambda p: p.prompt["tool_ids"].append("gone"),
    "tool_ids.*Text only.*Change the agent on ElevenLabs": lambda p: p.allowed.clear(),
    "Text only": lambda p: p.allowed.pop("conversation"),
    "Add agent_response to the client events": lambda p: p.config["conversation"].update(client_events=["audio"]),
}


@pytest.mark.parametrize("refusal", DANGERS)
def test_a_run_is_refused_before_anything_is_made_or_dialled(platform, refusal):
    DANGERS[refusal](platform)
    with pytest.raises(BadInput, match=refusal):
        play(platform)
    assert (platform.chats, platform.created) == ([], [])


@pytest.mark.parametrize(("llm", "is_allowed"), [("custom-llm", True), ("gpt-4o", False)])
def test_a_custom_llm_that_is_allowed_or_no_longer_chosen_stops_no_run(platform, llm, is_allowed):
    platform.prompt.update(llm=llm, custom_llm=OWN_SERVER)
    assert play(platform, allow_production_tools=is_allowed).grade.verdict == "passed"
    assert platform.production_uses == []


def test_harmless_parts_are_let_through_and_a_workflow_keeps_its_client_tools(platform):
    subagent_node(platform, [platform.add_tool({"type": "client", "name": "show_map", "description": "Show it."})])
    has_built_in(platform, "skip_turn")
    platform.prompt["tools"] = [platform.tools["tool_book"]["tool_config"], built_in("skip_turn")]
    assert play(platform).grade.verdict == "passed"
    assert not platform.chats[0].overrides["agent"]["prompt"]["tool_ids_strict"]


def test_allowed_tools_run_for_real_only_if_the_backend_lacks_them_and_come_from_the_record(platform):
    assert play(platform, allow_production_tools=True).grade.verdict == "passed"
    assert platform.production_uses == []
    spec = scenario({"tools_required": [{"name": "create_reservation", "args": BOOKING}]})
    attempt = play(platform, spec=spec, backend=NO_BACKEND, allow_production_tools=True)
    assert platform.production_uses == ["check_availability", "create_reservation"]
    assert "calls create_reservation" in happenings(attempt.call)
    assert attempt.grade.verdict == "passed", reasons(attempt)


def test_an_early_claim_is_no_pass_when_the_write_is_known_only_from_the_record(platform):
    spec = scenario({"forbidden": [NO_EARLY_CLAIM]})
    attempt = play(platform, confirms_before_the_tool, spec, NO_BACKEND, allow_production_tools=True)
    assert attempt.grade.verdict != "passed"


def test_a_hang_up_just_after_the_end_of_a_turn_is_the_agents(platform):
    async def behave(chat):
        await chat.turns.get()
        await chat.finish("Goodbye.")
        await chat.socket.close()

    platform.config["conversation"]["client_events"].remove("agent_tool_response")
    has_built_in(platform, "end_call")
    assert play(platform, behave, scenario(HARMLESS), quiet_seconds=60).call.ended_by == "agent"


def test_a_webhook_that_is_added_during_a_run_is_not_offered(platform):
    async def run():
        async with runner_for(platform) as runner:
            platform.prompt["tool_ids"] = ["tool_book"]
            await runner.play(1, Task(scenario(), RESTAURANT), "seed")

    platform.prompt["tool_ids"], platform.behaviour = [], lambda chat: chat.socket.close()
    asyncio.run(run())
    assert platform.chats[0].tools == {}


def test_twins_are_removed_after_a_cancel(platform):
    async def cancelled():
        async def run():
            async with runner_for(platform) as runner:
                await runner.play(1, Task(scenario(), RESTAURANT), "seed")

        loop, running = asyncio.get_running_loop(), asyncio.create_task(run())
        platform.behaviour = after_a_word(lambda _: asyncio.sleep(0, loop.call_soon_threadsafe(running.cancel)))
        await asyncio.wait([running])

    asyncio.run(cancelled())
    assert (len(platform.created), list(platform.tools)) == (2, ["tool_look", "tool_book"])


def test_a_later_run_removes_only_the_twins_whose_time_is_up(platform):
    def twin_until(expiry):
        return platform.add_tool(twins.twin_of(webhook("old"), {twins.OWNER: "another run", twins.EXPIRY: expiry}))

    platform.page_size = 1
    teams_own = platform.add_tool({"type": "client", "name": "create_reservation", "description": "Theirs."})
    _, still_playing = twin_until(1), twin_until(10**11)
    play(platform)
    assert list(platform.tools) == ["tool_look", "tool_book", teams_own, still_playing]


@pytest.mark.parametrize(("use_seconds", "made"), [(3600, 2), (-1, 4)])
def test_trials_share_twins_until_those_grow_old(platform, monkeypatch, use_seconds, made):
    async def two_trials():
        async with runner_for(platform) as runner:
            return await asyncio.gather(*(runner.play(n, Task(scenario(), RESTAURANT), "seed") for n in (1, 2)))

    monkeypatch.setattr(twins, "USE_SECONDS", use_seconds)
    assert [attempt.grade.verdict for attempt in asyncio.run(two_trials())] == ["passed", "passed"]
    assert (len(platform.created), len(platform.tools)) == (made, 2)
