import asyncio
import json
from datetime import date

import pytest
from click.testing import CliRunner

import voiceproof
from portal.cli.main import main
from tests.support.calls import call_file, caller, good_call, outage, scenario_file

CALLS = [good_call(id="a"), call_file(caller(), after=[], id="b"), call_file(caller(), outage(), after=[], id="c")]


def test_the_report_is_the_commands_from_values_or_from_paths(tmp_path):
    calls, scenario = tmp_path / "calls.json", tmp_path / "scenario.json"
    calls.write_text(json.dumps(CALLS))
    scenario.write_text(json.dumps(scenario_file()))
    printed = json.loads(CliRunner().invoke(main, ["grade", str(calls), "--scenario", str(scenario), "--json"]).stdout)
    for given in ((CALLS, scenario_file()), (str(calls), scenario), (tmp_path.glob("calls.*"), str(scenario))):
        report = voiceproof.grade(*given)
        assert (report.passed, report.failed, report.inconclusive) == (1, 1, 1)
        assert json.loads(report.model_dump_json()) == {**printed, "run": None}


def test_what_was_given_is_not_changed():
    scenario = {"$schema": "schema.json", **scenario_file()}
    scenario["input"]["context"]["today"] = date(2026, 10, 13)
    report = voiceproof.grade(good_call(), scenario=scenario)
    assert (report.passed, report.calls[0].id, "$schema" in scenario) == (1, "call-1", True)


def test_the_judge_is_asked_from_inside_a_running_loop(anthropic):
    card = {"agent": {"metrics": [{"name": "Polite", "kind": "judge", "prompt": "The agent is polite."}]}}

    async def in_a_notebook():
        return voiceproof.grade(good_call(), scorecard=card)

    assert asyncio.run(in_a_notebook()).passed == 1


@pytest.mark.parametrize(
    ("calls", "scenario", "message"),
    [
        ([], scenario_file(), "no calls"),
        ({"colour": "red"}, scenario_file(), "not a call"),
        (CALLS, None, "nothing to grade against"),
        (CALLS, [scenario_file(), scenario_file(id="other")], "with scenario_id"),
    ],
)
def test_bad_input(calls, scenario, message):
    with pytest.raises(voiceproof.BadInput, match=message):
        voiceproof.grade(calls, scenario)
