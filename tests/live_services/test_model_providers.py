"""Each connector for a model, against its provider.

LIVE_<CONNECTOR>_MODEL chooses another model, and LIVE_<CONNECTOR>_URL another address, as in LIVE_GEMINI_LIVE_MODEL.
"""

import pytest

from evaluations.connectors.agent import AgentSpec
from tests.support.calls import scenario
from tests.support.playing import trial
from tests.support.telephone import SWITCHBOARD, happenings

PROMPT = "When the caller asks, use take_note at once. Then say only that it is done."
NOTE = scenario({"tools_required": [{"name": "take_note"}]}, input={"turns": ["Please take a note that I called."]})
WRONG_KEY = "not-a-real-key"
PROVIDERS = {
    "claude": ("ANTHROPIC_API_KEY", {"model": "claude-haiku-4-5", "stream": True}),
    "openai_chat": ("OPENAI_API_KEY", {"model": "gpt-4o-mini", "url": "https://api.openai.com/v1", "stream": True}),
    "openai_realtime": ("OPENAI_API_KEY", {"model": "gpt-realtime-2.1"}),
    "gpt_live": ("OPENAI_API_KEY", {"model": "gpt-live-1.1", "tool_model": "gpt-4o-mini"}),
    "gemini_live": ("GEMINI_API_KEY", {"model": "gemini-4-live"}),
}


@pytest.fixture(params=PROVIDERS)
def call(request, given):
    connector, (variable, usual) = request.param, PROVIDERS[request.param]
    right_key = request.getfixturevalue("anthropic_key") if connector == "claude" else given(variable)
    chosen = {name: value for name in ("model", "url") if (value := given(f"LIVE_{connector}_{name}".upper(), ""))}

    def play(key=right_key, **changes):
        agent = AgentSpec(name="Contract", connector=connector, prompt=PROMPT, **usual | chosen | changes)
        return trial(agent, NOTE, SWITCHBOARD, key=key)

    return play


def test_the_model_uses_a_tool_speaks_and_reports_its_usage(call):
    attempt = call()
    assert attempt.grade.verdict == "passed", [check.reason for check in attempt.grade.deciding]
    assert any(line.startswith("agent: ") for line in happenings(attempt.call))
    assert any(usage.input_tokens for usage in attempt.call.cost.usage)
    assert not attempt.call.cost.usage_gap


def test_a_wrong_key_stops_the_run_and_is_not_shown(call):
    attempt = call(key=WRONG_KEY)
    assert (attempt.grade.verdict, "key" in (attempt.setup_fault or "")) == ("inconclusive", True)
    assert WRONG_KEY not in attempt.call.model_dump_json()


def test_a_wrong_model_stops_the_run(call):
    attempt = call(model="no-such-model")
    assert (attempt.grade.verdict, "model" in (attempt.setup_fault or "")) == ("inconclusive", True)
