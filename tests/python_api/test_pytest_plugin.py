import os
import subprocess
import sys

from tests.support.scoring import judge_answers

AGENT = """\
def reply(request):
    if "Monday" in request["messages"][-1]["text"]:
        raise KeyError("Monday")
    return {"say": "We are closed."}
"""
SCENARIOS = """\
id: Hours
input:
  turns: ["Are you open on {{day}}?"]
expected:
  spoken_confirmation: {must_mention: ["{{answer}}"]}
variations:
  - {day: Sunday, answer: closed}
  - {day: Friday, answer: noon}
  - {day: Monday, answer: closed}
"""
UNTOUCHED = """\
import sys

def test_little_is_loaded():
    assert {name for name in sys.modules if name.startswith(("voiceproof.", "portal", "scenarios_app"))} == {
        "voiceproof.pytest_plugin"
    }
"""


def pytest_in(folder, files, *options):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    command = [sys.executable, "-P", "-m", "pytest", "-p", "voiceproof.pytest_plugin", "--strict-markers", *options]
    environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "COLUMNS": "200"}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True).stdout


def test_scenarios_become_tests_and_only_a_pass_passes(tmp_path):
    files = {
        "pytest.ini": "[pytest]\nvoiceproof_agent = my_agent:reply\nvoiceproof_backend = restaurant",
        "my_agent.py": AGENT,
        "scenarios/hours.yaml": SCENARIOS,
        "broken.scenario.yml": SCENARIOS.replace("turns", "turn"),
        "compose.yaml": "services: {}",
    }
    output = pytest_in(tmp_path, files, "--voiceproof-repeats=2", "--continue-on-collection-errors")
    assert "2 failed, 1 passed, 1 error" in output
    failed, inconclusive = (line for line in output.splitlines() if line.startswith("FAILED"))
    assert "Hours #2" in failed
    assert "noon" in failed
    assert "KeyError" in inconclusive
    assert "caller: Are you open on Friday?" in output
    assert 'Did you mean "turns"? See line 3.' in output


def test_a_project_that_names_no_agent_is_untouched(tmp_path):
    output = pytest_in(tmp_path, {"scenarios/hours.yaml": SCENARIOS, "test_own.py": UNTOUCHED})
    assert "collected 1 item" in output
    assert "1 passed" in output


def test_a_criterion_is_judged_against_the_document_beside_its_scenario(tmp_path, anthropic):
    anthropic.answer = judge_answers({"right_days": "fail"}, "It is open all week.")
    scenario = "id: Days\ninput: {turns: [Hello]}\nexpected: {criteria: [{text: Right days, document: days.md}]}"
    files = {"my_agent.py": AGENT, "scenarios/days.yaml": scenario, "scenarios/days.md": "Open daily."}
    output = pytest_in(tmp_path, files, "--voiceproof-agent=my_agent:reply", "--voiceproof-repeats=1")
    assert "“Right days” was not met. It is open all week." in output
    assert "Open daily." in str(anthropic.bodies)
