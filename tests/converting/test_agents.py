import json

import pytest
from elevenlabs import ToolRequestModel
from pydantic import TypeAdapter
from retell.types.llm_response import State

from evaluations.connectors import variables
from evaluations.converting.agents.convert import convert_agent
from scenarios_app.spec.base import BadInput
from tests.support import foreign_files as files

AGENTS = [files.vapi_assistant, files.vapi_squad, files.retell_llm, files.retell_export, files.elevenlabs_agent]


def tools_of(converted):
    return {tool.name: ([each.name for each in tool.parameters], tool.ends_call) for tool in converted.backend.tools}


def test_our_files_have_the_shapes_of_the_vendors_sdks():
    TypeAdapter(list[State]).validate_python(files.retell_llm()["states"])
    tool = files.elevenlabs_agent()[1]["tool_config"] | {"description": ""}
    assert ToolRequestModel(tool_config=tool).tool_config.api_schema.request_body_schema.required == ["day"]


@pytest.mark.parametrize("make", AGENTS)
def test_no_address_or_secret_is_copied_or_shown(make):
    converted = convert_agent(make())
    assert files.PRIVATE not in json.dumps([converted.document(), converted.notes])
    assert converted.agent.backend == converted.backend.name
    assert {step.do for tool in converted.backend.tools for step in tool.steps} == {"reply"}


def test_an_assistant_keeps_its_prompt_and_lists_the_rest():
    converted = convert_agent(files.vapi_assistant(toolIds=["t9"]))
    assert converted.agent.prompt == "You are the Counter of {{shop}}.\n\nTo begin, say: “Bike shop, hello.”"
    assert (converted.variables, converted.first_speaker, converted.agent.model) == ({"shop": None}, "agent", "gpt-4o")
    assert converted.notes[1:] == [
        "Each scenario's context must give a value for shop.",
        "The tool “t9” was left out, since only its id is here. Add its file.",
        "Not carried over: voice",
        "Not carried over: model.provider",
        "Not carried over: model.tools[].server",
    ]


def test_a_squad_becomes_steps_with_members_and_tools_found_by_id():
    squad, *related = files.vapi_squad()
    converted = convert_agent(squad, related)
    assert converted == convert_agent(files.vapi_squad())
    assert tools_of(converted) == {
        "book_repair": (["day"], None),
        "transferCall": ([], "transfer"),
        "get_bill": (["day"], None),
    }
    prompt = variables.filled(converted.agent.prompt, {})
    assert "- Go to “Till” when: A bill\n\n## Till\nYou are the Till of Spokes." in prompt
    assert "- Go to “Counter”" in prompt
    assert "Till of Gears" in variables.filled(converted.agent.prompt, {"shop": "Gears"})


def test_a_retell_llm_begins_at_its_starting_state_however_it_is_given():
    converted = convert_agent(files.retell_llm())
    assert "Begin at “welcome”" in converted.agent.prompt
    assert "- Go to “booking” when: A repair is wanted" in converted.agent.prompt
    assert tools_of(converted) == {"finish": ([], "hang_up"), "book_repair": (["day"], None)}
    assert (converted.variables, converted.first_speaker) == ({"shop": "Spokes"}, "caller")
    by_id = {"response_engine": {"type": "retell-llm", "llm_id": "llm_1"}}
    assert convert_agent(by_id, [files.retell_llm()]).document() == converted.document()
    assert convert_agent(by_id | {"retellLlmData": files.retell_llm()}).document() == converted.document()


def test_a_variable_that_the_call_sets_is_not_asked_of_scenarios():
    tool = files.retell_tool() | {"response_variables": {"ticket": "$.id"}}
    converted = convert_agent({"general_prompt": "Tell {{who}} the {{ticket}}.", "general_tools": [tool]})
    assert converted.variables == {"who": None}
    assert variables.filled(converted.agent.prompt, {"who": "them"}) == "Tell them the [ticket]."


def test_a_flows_nodes_become_steps_and_tools():
    converted = convert_agent(files.retell_export())
    assert tools_of(converted) == {
        "book_repair": (["day"], None),
        "to_the_workshop": ([], "transfer"),
        "end_call": ([], "hang_up"),
    }
    for words in (
        "Word for word, say: “Bike shop, hello.”\n- Go to “Booking” when: age > 9",
        "- Go to “Book it” when: you first come",
        "## Book it\nCall the tool book_repair.",
        "Come here from any step when: The caller is done\nCall the tool end_call.",
        "## c2\nGo back",
    ):
        assert words in converted.agent.prompt


def test_an_elevenlabs_agent_is_the_same_with_its_tools_inline_or_by_id():
    agent, tool = files.elevenlabs_agent()
    converted = convert_agent(agent, [{"tools": [tool]}])
    assert tools_of(converted) == {
        "book_repair": (["bike", "day"], None),
        "end_call": ([], "hang_up"),
        "transfer_to_number": ([], "transfer"),
    }
    assert "when: It is urgent" in converted.agent.prompt
    assert any("“t1” was left out" in note for note in convert_agent(agent).notes)
    agent["conversation_config"]["agent"]["prompt"]["tools"] = [tool["tool_config"]]
    inline = convert_agent(agent)
    assert inline.document() == converted.document()
    assert not any("left out" in note for note in inline.notes)


def test_an_elevenlabs_tools_file_needs_no_id():
    agent, tool = files.elevenlabs_agent()
    converted = convert_agent(agent, [[tool["tool_config"]]])
    assert converted.document() == convert_agent(agent, [tool]).document()
    assert not any("left out" in note for note in converted.notes)


def test_a_workflows_ways_on_are_in_the_order_in_which_they_are_tried():
    agent, _ = files.elevenlabs_agent()
    agent["workflow"]["edges"]["e3"] = {"source": "b", "target": "s"}
    agent["workflow"]["nodes"]["b"]["edge_order"] = ["e3", "gone", "e2"]
    assert "- Go to “s” when: this step is done\n- Go to “p”" in convert_agent(agent).agent.prompt


def vapi_with(prompt="Help.", tools=(), **more):
    return {"model": {"messages": [{"role": "system", "content": prompt}], "tools": list(tools)}, **more}


def retell_with(prompt="Help.", tools=(), **more):
    return {"retellLlmData": {"general_prompt": prompt, "general_tools": list(tools)}, **more}


def elevenlabs_with(prompt="Help.", tools=(), **more):
    return {"conversation_config": {"agent": {"prompt": {"prompt": prompt, "tools": list(tools)}, **more}}}


def flow_with(*nodes, **more):
    return convert_agent({"start_node_id": "a", "nodes": [{"id": "a", **node} for node in nodes], **more})


@pytest.mark.parametrize(
    ("make", "own", "anothers"),
    [
        (vapi_with, "customer.number", "user_number"),
        (retell_with, "current_time_UTC", "system__time"),
        (elevenlabs_with, "system__time", "date"),
    ],
)
def test_a_platforms_own_variables_are_not_asked_of_scenarios(make, own, anothers):
    converted = convert_agent(make("{{" + own + "}} {{" + anothers + "}}"))
    assert converted.variables == {anothers: None}
    assert variables.filled(converted.agent.prompt, {anothers: "b"}) == f"[{own}] b"
    assert variables.filled(converted.agent.prompt, {own: "a", anothers: "b"}) == "a b"


def test_templates_that_nothing_fills_are_listed():
    tool = {"type": "function", "function": {"name": "book", "description": "For {{who}}."}}
    notes = convert_agent(vapi_with('{{who}} {{"now" | date: "%A"}} {% if vip %}', [tool])).notes
    assert 'the prompt keeps “{{"now" | date: "%A"}}” and “{% if vip %}” as written' in notes[2]
    assert notes[3] == "The variables in the descriptions of book are not filled."


@pytest.mark.parametrize("make", [retell_with, elevenlabs_with])
def test_a_language_other_than_english_is_in_the_prompt(make):
    assert convert_agent(make(language="es")).agent.prompt == "Help.\n\nSpeak the language that has the code “es”."
    assert convert_agent(make(language="en-GB")).agent.prompt == "Help."


@pytest.mark.parametrize(
    "agent",
    [
        vapi_with(tools=[{"type": "query", "function": {"name": "refund_rules"}}]),
        retell_with(tools=[{"type": "extract_dynamic_variable", "name": "save_email"}]),
        elevenlabs_with(tools=[{"type": "system", "name": "skip_turn"}]),
    ],
)
def test_a_tool_whose_kind_changes_nothing_is_no_write_whatever_its_name(agent):
    [tool] = convert_agent(agent).backend.tools
    assert (tool.effect, tool.ends_call) == (None, None)


def test_words_that_the_platform_would_not_say_are_listed_and_not_in_the_prompt():
    mode = "assistant-speaks-first-with-model-generated-message"
    converted = convert_agent(vapi_with(firstMessage="Old words.", firstMessageMode=mode))
    assert (converted.agent.prompt, converted.notes) == ("Help.", ["Not carried over: firstMessage"])
    instruction = {"type": "static_text", "text": "Old words."}
    silent = flow_with({"type": "end", "instruction": instruction, "speak_during_execution": False})
    assert "Old words" not in silent.agent.prompt
    assert "Not carried over: nodes[].instruction" in silent.notes
    assert "do not say aloud: Old words." in flow_with({"type": "sms", "instruction": instruction}).agent.prompt


def test_a_named_handoff_is_a_tool_that_ends_the_call_only_outside_a_squad():
    destinations = [{"type": "assistant", "assistantName": "Till"}]
    handoff = {"type": "handoff", "function": {"name": "transfer_to_agent"}, "destinations": destinations}
    counter = vapi_with(tools=[handoff], name="Counter")
    assert tools_of(convert_agent(counter)) == {"transfer_to_agent": ([], "transfer")}
    squad = convert_agent({"members": [{"assistant": counter}, {"assistant": vapi_with(name="Till")}]})
    assert tools_of(squad) == {"transfer_to_agent": ([], None)}
    assert "- Go to “Till” when: your instructions say so" in squad.agent.prompt


def test_a_flow_keeps_its_ways_back_and_the_defaults_that_it_compares():
    equation = {"equations": [{"left": "{{pin}}", "operator": "==", "right": "{{right_pin}}"}]}
    node = {
        "global_node_setting": {"go_back_conditions": [{"id": "g", "transition_condition": {"prompt": "All is said"}}]},
        "variables": [{"name": "pin", "description": "The digits", "choices": ["12", "34"]}],
        "edges": [{"destination_node_id": "a", "transition_condition": equation}],
        "else_edge": {"destination_node_id": "a", "transition_condition": {"prompt": "Else"}},
    }
    converted = flow_with(node, default_dynamic_variables={"right_pin": "34", "token": files.PRIVATE})
    prompt = variables.filled(converted.agent.prompt, {})
    assert files.PRIVATE not in prompt
    for words in (
        "When the call begins, right_pin is “34”.",
        "Take note of pin (one of 12, 34): The digits",
        "Go back to the step that you came from when: All is said",
        "when: pin == right_pin\n- Go to “a” when: no other condition holds",
    ):
        assert words in prompt


def test_a_step_in_another_script_gives_its_tool_a_readable_name():
    assert tools_of(flow_with({"type": "transfer_call", "name": "Перевод"})) == {"transfer_call": ([], "transfer")}


def test_a_backends_name_keeps_its_accents_however_they_are_written():
    assert convert_agent(files.vapi_assistant("Ve\u0301lo")).backend.name == "vélo"


def test_a_built_in_tool_needs_no_settings():
    prompt = {"built_in_tools": {"end_call": {}, "transfer_to_number": None}}
    assert tools_of(convert_agent({"conversation_config": {"agent": {"prompt": prompt}}})) == {
        "end_call": ([], "hang_up")
    }


def test_elevenlabs_dashboard_lists_its_arguments():
    day = {"id": "day", "type": "string", "value_type": "llm_prompt", "required": True}
    key = {"id": "key", "type": "string", "value_type": "constant", "constant_value": files.PRIVATE}
    api = {"query_params_schema": [key], "request_body_schema": {"type": "object", "properties": [day]}}
    agent = {"conversation_config": {"agent": {"prompt": {"tools": [{"name": "book", "api_schema": api}]}}}}
    assert convert_agent(agent).backend.tools[0].json_schema()["required"] == ["day"]


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ({"name": "Ours", "tools": []}, "This is not a Vapi assistant"),
        ({"response_engine": {"type": "retell-llm", "llm_id": "x"}}, "only the id of its LLM"),
        ({"response_engine": {"type": "custom-llm"}}, "in your own server"),
        ({"members": [{"assistantId": "a1"}]}, "“a1” was left out"),
    ],
)
def test_a_file_with_nothing_to_convert_says_why(document, message):
    with pytest.raises(BadInput, match=message):
        convert_agent(document)
