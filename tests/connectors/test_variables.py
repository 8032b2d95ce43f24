import json

import pytest

import voiceproof
from evaluations.connectors import variables
from evaluations.connectors.agent import AgentSpec
from evaluations.runs.pages.run_again import Again
from evaluations.runs.sides import setup_of
from scenarios_app.spec.base import BadInput
from tests.support.calls import scenario, scenario_file
from tests.support.playing import agent_spec, planned, played, trial
from tests.support.services import chat_agent, claude_agent, http_agent
from tests.support.telephone import HARMLESS

CONTEXT = {"name": "Ana", "First Name": "Bo", "sly": r"{{name}} \1", "due": 0, "note": "", "shop": {"town": "Åre"}}
HELLO = [("Hello.", [])]


def greeting(**context):
    return {"turns": ["Hello?"], "context": context}


@pytest.mark.parametrize(
    ("prompt", "filled"),
    [
        ("Hi {{name}}, {{ name }} and {{First Name}}.", "Hi Ana, Ana and Bo."),
        ("{{due}}|{{note}}|{{shop.town}}|{{shop}}", '0||Åre|{"town": "Åre"}'),
        ('{{name | default: "you"}} in {{ city|default:"\\"Oslo\\"" }}', 'Ana in "Oslo"'),
        ("{{sly}}", r"{{name}} \1"),
        (r"Write \{{city}} as it is.", "Write {{city}} as it is."),
        ('{"a": {"b": 1}} {{"a": 1}} {name} {{}} {{ 1 }} {{#if x}} {{ now | date: "%A" }}', None),
    ],
)
def test_only_names_are_filled_and_only_once(prompt, filled):
    assert variables.filled(prompt, CONTEXT) == (filled or prompt)
    assert variables.unfilled(prompt, CONTEXT) == []


@pytest.mark.parametrize(
    ("connector", "agent"), [("http", http_agent), ("claude", claude_agent), ("openai_chat", chat_agent)]
)
def test_each_text_connector_sends_the_filled_prompt(serve, connector, agent):
    service = serve(agent(HELLO))
    trial(agent_spec(service.url, connector, prompt="Greet {{name}}."), scenario(HARMLESS, input=greeting(name="Ana")))
    assert "Greet Ana." in json.dumps(service.bodies[0])


def test_a_variable_with_no_value_is_refused_by_name_before_the_run(team, serve):
    service = serve(http_agent(HELLO))
    agent = agent_spec(service.url, prompt="{{name}} of {{shop.town}} owes {{due}}.")
    caller, refusal = greeting(name="Ana", due=None), r"has \{\{shop.town\}\}, \{\{due\}\}, which"
    with pytest.raises(BadInput, match=refusal):
        planned(team, agent, scenario(HARMLESS, input=caller))
    with pytest.raises(BadInput, match=refusal):
        voiceproof.run(scenario_file(HARMLESS, input=caller), agent=agent.document())
    assert not service.bodies


def test_a_prompt_that_the_connector_never_sends_needs_no_values():
    assert AgentSpec(name="Bot", connector="twilio", url="wss://bot.example", prompt="{{name}}").played_prompt == ""


def test_a_run_with_no_backend_fills_the_prompt_for_each_scenario(team, serve):
    service = serve(http_agent(HELLO))
    specs = [scenario(HARMLESS, id=name, input=greeting(name=name)) for name in ("Ana", "Bo")]
    run = played(planned(team, agent_spec(service.url, prompt="Greet {{name}}.", backend=None), *specs, repeats=2))
    assert sorted(body["prompt"] for body in service.bodies) == ["Greet Ana."] * 2 + ["Greet Bo."] * 2
    assert (run.passed, setup_of(run).get("Backend", ""), Again(run).changes()) == (4, "", [])


BOOKS = {"tools_required": [{"name": "book_slot"}]}
CALLED = {"kind": "tool_called", "tool": "book_slot"}


@pytest.mark.parametrize(
    ("expected", "of_the_turn"),
    [
        (HARMLESS, [CALLED]),
        (HARMLESS, [{"kind": "spoken_confirmation", "must_mention": ["Friday"], "after_tool": "book_slot"}]),
        ({"checks": [CALLED]}, []),
        ({"any_of": [BOOKS, {"checks": [CALLED]}]}, []),
    ],
)
def test_a_tool_needs_a_backend_wherever_it_is_required(team, expected, of_the_turn):
    agent = agent_spec("http://127.0.0.1:9", "openai_chat", backend=None)
    with pytest.raises(BadInput, match="names a backend"):
        planned(team, agent, scenario(expected, input={"turns": [{"say": "Friday.", "expect": of_the_turn}]}))


def test_an_outcome_that_needs_no_tool_is_enough_to_play_with_no_backend(team):
    agent = agent_spec("http://127.0.0.1:9", "openai_chat", backend=None)
    either = {"any_of": [BOOKS, {"checks": [{"kind": "said", "text": "full"}]}]}
    assert planned(team, agent, scenario(either), repeats=1).planned == 1


def test_a_model_cannot_be_asked_for_a_tool_with_no_backend(team):
    agent = agent_spec("http://127.0.0.1:9", "openai_chat", backend=None)
    with pytest.raises(BadInput, match="names a backend"):
        planned(team, agent, scenario({"tools_required": [{"name": "book_slot"}]}))
