"""The examples in the docs are real files."""

import re
import subprocess
import sys

from evaluations.connectors.agent import AgentSpec
from evaluations.core.call import CallRecord
from evaluations.grading.grading import grade
from evaluations.grading.scorecard import Scorecard
from evaluations.grading.scoring import unjudged
from evaluations.grading.selftest.mistakes import self_test
from portal.launcher import is_listening
from scenarios_app.spec.authored import authored_in
from scenarios_app.spec.backend import Backend
from scenarios_app.spec.bundle import bundle_of
from scenarios_app.spec.scenario import Scenario
from tests.support.installation import ROOT
from tests.support.playing import RESTAURANT
from tests.support.scoring import scored
from tests.support.servers import free_port, wait_for

PAGES = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]


def example(kind, model):
    (text,) = (
        found for page in PAGES for found in re.findall(rf"```json {kind}\n(.*?)```", page.read_text(), re.DOTALL)
    )
    return model.model_validate_json(text)


def test_the_example_call_passes_the_example_scenario_which_is_sound():
    scenario = example("scenario", Scenario)
    assert grade(example("call", CallRecord), scenario).verdict == "passed"
    assert self_test(scenario, RESTAURANT).status == "sound"


def test_the_example_call_passes_the_example_scorecards_checks():
    card = example("scorecard", Scorecard)
    groups = scored(example("call", CallRecord), card, unjudged(card, "skipped", "No key.")).scorecard
    assert [metric.outcome for group in groups.values() for metric in group.metrics] == ["passed", "skipped", "passed"]


def test_the_example_agent_and_backend_load():
    assert (example("agent", AgentSpec).backend, example("backend", Backend).tool["borrow"].writes) == (
        "restaurant",
        True,
    )


def test_the_example_voice_agent_loads():
    assert example("voice-agent", AgentSpec).audience == "wss://api.openai.com:443"
    assert example("sip-agent", AgentSpec).audience == "sip:127.0.0.1:5070"
    assert example("webrtc-agent", AgentSpec).audience == "http://localhost:7860"


def test_the_example_agent_passes_its_scenario(local):
    examples, port = ROOT / "docs/examples", free_port()
    agent = local.file("agent.json", (examples / "agent.json").read_bytes().replace(b"9000", str(port).encode()))
    local.processes.append(subprocess.Popen([sys.executable, examples / "agent.py", str(port)]))
    wait_for(lambda: is_listening("127.0.0.1", port))
    card = local.file("card.json", {"agent": {"metrics": [{"name": "Zebra", "kind": "said", "text": "zebra"}]}})
    done = local.run("run", examples / "scenario.json", "--agent", agent, "--repeats", 5, "--scorecard", card)
    assert done.returncode == 0
    assert re.search("Agent scorecard +0 passed, 5 failed", done.stdout)


def test_links_lead_to_files():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\(([^)#:]+)[#)]", page.read_text())]
    assert len(links) > len(PAGES)
    assert [link for page, link in links if not (page.parent / link).exists()] == []


def test_the_paths_in_the_architecture_exist():
    paths = re.findall(r"`([\w.]+/[\w./]*)`", (ROOT / "docs/architecture.md").read_text())
    assert paths
    assert [path for path in paths if not ((ROOT / path).exists() or (ROOT / "evaluations" / path).exists())] == []


def test_links_to_sections_lead_to_headings():
    def anchors_in(page):
        headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    links = [(page, *link) for page in PAGES for link in re.findall(r"\]\(([^)#:]*)#([^)]+)\)", page.read_text())]
    assert links
    assert [link for link in links if link[2] not in anchors_in(link[0].parent / (link[1] or link[0].name))] == []


def test_the_gates_second_scenario_is_sound():
    text = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/ci.md").read_text(), re.DOTALL)[1]
    (scenario,) = bundle_of(authored_in(text.encode(), "hours.yaml")).scenarios
    assert self_test(scenario, RESTAURANT).status == "sound"


def test_the_example_in_yaml_passes_the_example_call():
    text = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/formats.md").read_text(), re.DOTALL)[1]
    (scenario,) = bundle_of(authored_in(text.encode(), "example.yaml")).scenarios
    assert grade(example("call", CallRecord), scenario).verdict == "passed"
