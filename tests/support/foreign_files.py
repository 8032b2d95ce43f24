"""Agents and tests in other tools' formats, for a bicycle shop. Whatever must stay behind holds `PRIVATE`."""

PRIVATE = "private-9f3"
ADDRESS = f"https://{PRIVATE}.example.com/tools"
HEADERS = {"Authorization": f"Bearer {PRIVATE}"}


def arguments(**more):
    properties = {"day": {"type": "string", "description": "Which day"}, **more}
    return {"type": "object", "properties": properties, "required": ["day"]}


def vapi_assistant(name="Counter", **model):
    booking = {
        "type": "function",
        "function": {"name": "book_repair", "description": "Book it.", "parameters": arguments()},
        "server": {"url": ADDRESS, "secret": PRIVATE},
    }
    messages = [{"role": "system", "content": f"You are the {name} of {{{{shop}}}}."}]
    return {
        "name": name,
        "firstMessage": "Bike shop, hello.",
        "voice": {"voiceId": "calm"},
        "model": {"provider": "openai", "model": "gpt-4o", "messages": messages, "tools": [booking], **model},
    }


def vapi_squad():
    handoff = {"type": "handoff", "destinations": [{"type": "assistant", "assistantId": "a2", "description": "A bill"}]}
    request = {
        "id": "t1",
        "type": "apiRequest",
        "name": "get_bill",
        "function": {"name": "api_request_tool"},
        "url": ADDRESS,
        "body": arguments(token={"type": "string", "value": PRIVATE}),
    }
    transfer = {"type": "transferCall", "destinations": [{"type": "number", "number": PRIVATE}]}
    members = [
        {"assistant": vapi_assistant(), "assistantOverrides": {"tools:append": [handoff]}},
        {"assistantId": "a2", "assistantDestinations": [{"type": "assistant", "assistantName": "Counter"}]},
    ]
    squad = {"name": "Bike shop", "members": members, "membersOverrides": {"variableValues": {"shop": "Spokes"}}}
    return [squad, {"id": "a2", **vapi_assistant("Till", tools=[transfer], toolIds=["t1"])}, request]


def retell_tool():
    fixed = {"type": "string", "const": PRIVATE}
    tool = {"type": "custom", "name": "book_repair", "parameters": arguments(token=fixed)}
    return tool | {"url": ADDRESS, "headers": HEADERS}


def retell_llm():
    edge = {"destination_state_name": "booking", "description": "A repair is wanted"}
    return {
        "llm_id": "llm_1",
        "general_prompt": "You are the counter of {{shop}}.",
        "begin_message": "",
        "default_dynamic_variables": {"shop": "Spokes"},
        "general_tools": [{"type": "end_call", "name": "finish"}],
        "starting_state": "welcome",
        "states": [
            {"name": "booking", "state_prompt": "Find a day.", "tools": [retell_tool()]},
            {"name": "welcome", "state_prompt": "Ask what is wrong.", "edges": [edge]},
        ],
    }


def retell_export():
    equation = {"type": "equation", "operator": "&&", "equations": [{"left": "{{age}}", "operator": ">", "right": "9"}]}
    nodes = [
        {
            "id": "n1",
            "name": "Welcome",
            "type": "conversation",
            "instruction": {"type": "static_text", "text": "Bike shop, hello."},
            "edges": [{"id": "e1", "destination_node_id": "n2", "transition_condition": equation}],
        },
        {"id": "n2", "name": "Booking", "type": "component", "component_id": "Book", "component_type": "local"},
        {"id": "n3", "name": "To the workshop", "type": "transfer_call", "transfer_destination": {"number": PRIVATE}},
        {"id": "n4", "type": "end", "global_node_setting": {"condition": "The caller is done"}},
    ]
    component = {
        "name": "Book",
        "start_node_id": "c1",
        "tools": [retell_tool() | {"tool_id": "t1"}],
        "nodes": [{"id": "c1", "name": "Book it", "type": "function", "tool_id": "t1"}, {"id": "c2", "type": "end"}],
    }
    flow = {"global_prompt": "You are the counter.", "start_node_id": "n1", "nodes": nodes, "components": [component]}
    return {"agent_name": "Bike shop", "webhook_url": ADDRESS, "conversationFlow": flow}


def elevenlabs_agent():
    prompt = {
        "prompt": "You are the counter of {{shop}}.",
        "tool_ids": ["t1"],
        "built_in_tools": {
            "end_call": {"type": "system", "name": "end_call", "params": {"system_tool_type": "end_call"}},
            "skip_turn": None,
        },
    }
    agent = {"prompt": prompt, "dynamic_variables": {"dynamic_variable_placeholders": {"shop": "Spokes"}}}
    nodes = {
        "s": {"type": "start"},
        "b": {"type": "override_agent", "label": "Booking", "additional_prompt": "Find a day."},
        "p": {"type": "phone_number", "transfer_destination": {"type": "phone", "phone_number": PRIVATE}},
    }
    edges = {
        "e1": {"source": "s", "target": "b", "forward_condition": {"type": "unconditional"}},
        "e2": {"source": "b", "target": "p", "forward_condition": {"type": "llm", "condition": "It is urgent"}},
    }
    api = {
        "url": ADDRESS,
        "request_headers": HEADERS,
        "path_params_schema": {"bike": {"type": "integer", "dynamic_variable": "", "constant_value": ""}},
        "request_body_schema": arguments(token={"type": "string", "constant_value": PRIVATE}),
    }
    tool = {"id": "t1", "tool_config": {"type": "webhook", "name": "book_repair", "api_schema": api}}
    workflow = {"nodes": nodes, "edges": edges}
    return [{"name": "Bike shop", "conversation_config": {"agent": agent}, "workflow": workflow}, tool]


def livekit_scenarios():
    userdata = {"now": "2026-06-12T09:00:00", "free": ["Monday"], "expected_day": "Friday week"}
    scenario = {"label": "Flat tyre", "instructions": "Book a repair.", "agent_expectations": "It books one."}
    return {"name": "Repairs", "scenarios": [scenario | {"tags": {"area": "tyres"}, "userdata": userdata}]}


def retell_tests():
    mocks = [
        {"tool_name": "book_repair", "input_match_rule": {"type": "partial_match", "args": {"day": "Monday"}},
         "output": '{"ticket": 7}'},
    ]  # fmt: skip
    judged = {"name": "Flat tyre", "user_prompt": "You are {{who}}. Book {{what}}.", "metrics": ["It is polite."]}
    rules = {"includes": ["apolog", "5"], "excludes": ["a.m"], "patterns": ["REF-*7", r"\d{3} spokes"]}
    return [
        judged | {"dynamic_variables": {"who": "a courier"}, "tool_mocks": mocks, "llm_model": "gpt-5"},
        {"name": "Rules", "type": "rule", "user_prompt": "Complain.", **rules},
    ]


def tau2_task(*actions, domain="retail", **criteria):
    told = {"domain": domain, "reason_for_call": "Send two things back.", "known_info": "You are customer 12."}
    return {
        "id": "3",
        "description": {"purpose": "Returns"},
        "user_scenario": {"persona": "Brisk", "instructions": told},
        "evaluation_criteria": {"actions": list(actions), **criteria},
    }


def action(name, requestor="assistant", **given):
    return {"action_id": "1", "requestor": requestor, "name": name, "arguments": given}
