"""Reading other tools' files, and YAML."""

import json
from pathlib import Path

import yaml

from tests.benchmarks import made_up
from tests.benchmarks.features.timing import command
from tests.support import foreign_files
from tests.support.calls import EXPECTED, scenario_file


def _saved(name, document):
    text = json.dumps(document)
    Path(name).write_text(yaml.safe_dump(json.loads(text)) if name.endswith(".yaml") else text)  # with no aliases
    return name


def _retell_flow(count):
    def edge(number):
        condition = {"type": "prompt", "prompt": made_up.text(number, 8)}
        return {"id": f"e{number}", "destination_node_id": f"n{number % count}", "transition_condition": condition}

    def node(number):
        instruction = {"type": "prompt", "text": made_up.text(number, 40) + f" {{{{detail_{number}}}}}"}
        edges = [edge(number + 1), edge(number * 7)]
        return {"id": f"n{number}", "name": "Ask", "type": "conversation", "instruction": instruction, "edges": edges}

    flow = {"global_prompt": "Help.", "start_node_id": "n0", "nodes": [node(number) for number in range(count)]}
    return {"agent_name": "Line", "conversationFlow": flow}


def _elevenlabs_workflow(count):
    agent, tool = foreign_files.elevenlabs_agent()
    nodes, edges = {"n0": {"type": "start"}}, {}
    for number in range(1, count):
        prompt, condition = made_up.text(number, 40), {"type": "llm", "condition": made_up.text(number, 8)}
        nodes[f"n{number}"] = {"type": "override_agent", "label": f"Step {number}", "additional_prompt": prompt}
        edges[f"e{number}"] = {"source": f"n{number - 1}", "target": f"n{number}", "forward_condition": condition}
    return [agent | {"workflow": {"nodes": nodes, "edges": edges}}, tool]


def _vapi_squad(count):
    def member(number):
        onward = [{"type": "assistant", "assistantName": f"Desk {(number + 1) % count}"}]
        return {"assistant": foreign_files.vapi_assistant(f"Desk {number}"), "assistantDestinations": onward}

    return {"name": "Line", "members": [member(number) for number in range(count)]}


def convert_agent(sizes):
    makers = {"Retell flow": _retell_flow, "ElevenLabs workflow": _elevenlabs_workflow, "Vapi squad": _vapi_squad}
    for name, make in makers.items():
        yield f"convert-agent, {name}", command("convert-agent", _saved("agent.json", make(sizes.scenarios // 2 + 1)))


def convert_suite(sizes):
    numbers = range(sizes.scenarios * 4)
    (livekit,), (mocked, by_rules) = foreign_files.livekit_scenarios()["scenarios"], foreign_files.retell_tests()
    returns = [foreign_files.action("return_items", order_id=f"W{n}", item_ids=["1", "2"]) for n in numbers]
    suites = {
        "LiveKit, all of one name": {"name": "All", "scenarios": [livekit for _ in numbers]},
        "Retell": [(by_rules if n % 10 else mocked) | {"name": f"Test {n}"} for n in numbers],
        "tau2": [foreign_files.tau2_task(returns[n]) | {"id": str(n)} for n in numbers],
    }
    for name, suite in suites.items():
        yield f"convert-suite, {name}", command("convert-suite", _saved("tests.json", suite))


def yaml_files(sizes):
    for name in ("suite.json", "suite.yaml"):
        suite = _saved(name, made_up.scenarios(sizes.scenarios))
        yield f"selftest {name}", command("selftest", suite, "--backend", "restaurant")
    one = _saved("one.yaml", scenario_file({"tools_required": EXPECTED["tools_required"]}))
    for suffix in ("json", "yaml"):
        backend = _saved(f"{sizes.rows}.{suffix}", made_up.large_backend(sizes.rows))  # it is remembered by name
        yield f"selftest on a large backend.{suffix}", command("selftest", one, "--backend", backend)
