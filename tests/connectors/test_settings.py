import json
import random
import subprocess
import sys

import pytest
from pydantic_core import to_json

from evaluations.connectors.agent import AgentSpec
from scenarios_app.spec.base import BadInput, parse

# As the first release stored it. Its form kept the settings of every connector, whichever was chosen.
STORED = (
    '{"name":"A","connector":"twilio","url":"wss://bot.example/ws","model":"m","prompt":"Be kind.","backend":"b",'
    '"stream":true,"max_tokens":99,"timeout_seconds":30.0,"voice":"v","tool_model":"t","turn_detection":"semantic_vad",'
    '"thinking_level":"low","tool_behavior":"blocking","usd_per_minute":0.07,"greeting_seconds":0.0,'
    '"parameters":{"z":"1","a":"2"}}'
)
CHAT = {"name": "A", "connector": "openai_chat", "url": "https://chat.example", "model": "m"}


@pytest.mark.parametrize("connector", ["twilio", "openai_realtime", "gpt_live", "gemini_live"])
def test_a_document_is_stored_as_it_always_was_however_it_is_written(connector):
    stored = STORED.replace("twilio", connector)
    items = list((json.loads(stored) | {"timeout_seconds": 30, "thinking_level": "LOW", "model": " m "}).items())
    random.Random(connector).shuffle(items)
    spec = parse(AgentSpec, dict(items))
    assert to_json(spec.document()).decode() == stored
    assert AgentSpec.from_stored(stored) == spec


def test_defaults_are_left_out_even_of_settings_that_are_not_used():
    defaults = {"timeout_seconds": 60, "stream": False, "max_tokens": 4096, "voice": None, "tool_model": None}
    assert parse(AgentSpec, CHAT | defaults).document() == CHAT


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"connector": "twillio"}, 'connector: "twillio" is not a connector. Did you mean "twilio"?'),
        ({"promt": "Hi"}, 'promt: Unknown key. Did you mean "prompt"?'),
        ({"model": None}, "model: This kind of agent needs this."),
        ({"url": "wss://chat.example"}, "url: This kind of agent has an address that begins with https:// or http://."),
        ({"max_tokens": "many"}, "max_tokens: This must be a whole number."),
    ],
)
def test_a_fault_is_named_once_by_its_key(changes, message):
    with pytest.raises(BadInput) as caught:
        parse(AgentSpec, CHAT | changes)
    assert str(caught.value) == message


def test_listing_the_connectors_imports_no_heavy_library():
    program = """
import sys
from evaluations.connectors.catalogue import CONNECTORS
print(len([each.settings_class.model_json_schema() for each in CONNECTORS.values()]) >= 7)
print(*{"aiohttp", "anthropic", "numpy", "av", "django"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["True"]
