import json

import pytest
from click.testing import CliRunner

from evaluations.converting.agents.convert import convert_agent
from evaluations.converting.suites.convert import convert_suite
from evaluations.core.call import CallRecord
from evaluations.grading.grading import grade
from evaluations.grading.selftest.mistakes import self_test
from portal.cli.main import main
from scenarios_app.spec.authored import Authored
from scenarios_app.spec.base import BadInput, parse
from scenarios_app.spec.bundle import Bundle
from scenarios_app.spec.refusals import Refusal
from scenarios_app.spec.sandbox import Sandbox, Stage
from tests.support import foreign_files as files
from tests.support.foreign_files import action, tau2_task

RETURN = ("return_delivered_order_items", {"order_id": "#W1", "item_ids": ["11", "22"]})
RETURNS = tau2_task(
    action("get_order_details", order_id="#W1"), action(RETURN[0], **RETURN[1]), communicate_info=["54.04"]
)


def converted(*documents, base=None):
    return convert_suite([Authored(each, "tests.json") for each in documents], base)


def scenario_of(task):
    """It must pass its self-test."""
    [scenario] = converted(task).bundle.scenarios
    assert self_test(scenario, None).status == "sound"
    return scenario


def verdict(scenario, *moves):
    events = [{"type": "speech", "speaker": "caller", "text": "Hello."}]
    for number, move in enumerate(moves):
        if isinstance(move, str):
            events.append({"type": "speech", "speaker": "agent", "text": move})
        else:
            events.append({"type": "tool_call", "id": str(number), "name": move[0], "args": move[1]})
            events.append({"type": "tool_result", "id": str(number), "ok": True})
    return grade(parse(CallRecord, {"events": events}), scenario).verdict


@pytest.mark.parametrize(
    ("moves", "expected"),
    [
        ([RETURN, "You get $54.04 back."], "passed"),
        ([(RETURN[0], {"order_id": "#W1", "item_ids": ["22", "11"]}), "You get $54.04 back."], "passed"),
        ([(RETURN[0], {"order_id": "#W1", "item_ids": ["11"]}), "You get $54.04 back."], "failed"),
        ([RETURN, "You get $45.04 back."], "failed"),
        ([RETURN, ("modify_user_address", {}), "You get $54.04 back."], "failed"),
        (["You get $54.04 back."], "failed"),
    ],
)
def test_a_tau2_task_requires_its_writes_and_words_and_no_reads(moves, expected):
    assert verdict(scenario_of(RETURNS), *moves) == expected


def test_tau_benchs_layout_expects_the_same():
    actions = [{"name": "think", "kwargs": {}}, {"name": RETURN[0], "kwargs": RETURN[1]}]
    old = {"instruction": "Send two things back.", "actions": actions, "outputs": ["54.04"]}
    assert scenario_of([old]).expected == scenario_of({"tasks": [RETURNS]}).expected


@pytest.mark.parametrize(("basis", "counts"), [(["DB"], False), (["DB", "ACTION", "NL_ASSERTION"], True)])
def test_the_reward_basis_says_what_counts(basis, counts):
    transfer = action("transfer_to_human_agents", summary="Any words")
    expected = scenario_of(tau2_task(transfer, nl_assertions=["It refuses."], reward_basis=basis)).expected
    assert [(call.args, call.mandatory) for call in expected.tools_required] == [({}, counts)]
    assert (expected.criteria[-1].text, expected.criteria[-1].mandatory) == ("It refuses.", counts)


@pytest.mark.parametrize("basis", ["DB", "ENV_ASSERTION"])
@pytest.mark.parametrize("name", ["send_bill", "transfer_to_human_agents"])
def test_a_task_of_an_unknown_domain_is_sound_on_any_basis(basis, name):
    assert scenario_of(tau2_task(action(name), domain="gym", reward_basis=[basis])).expected.can_fail


def test_the_callers_own_actions_are_for_the_judge_and_assertions_are_listed():
    assertion = {"env_type": "user", "func_name": "assert_data_works", "arguments": {}}
    task = tau2_task(action("toggle_data", "user"), domain="telecom", env_assertions=[assertion])
    set_up = [{"env_type": side, "func_name": f"break_{side}_data", "arguments": {}} for side in ("user", "assistant")]
    task["initial_state"] = {"initialization_actions": set_up}
    scenario = scenario_of(task)
    assert not scenario.expected.tools_required
    assert "toggle data" in scenario.expected.criteria[0].text
    assert "break user data" in scenario.input.simulated_caller.facts[-2]
    assert "You have no tools" in scenario.input.simulated_caller.facts[-1]
    assert converted(task).notes[-2:] == [
        "Not carried over: evaluation_criteria.env_assertions (in “telecom 3”)",
        "Not carried over: initial_state.initialization_actions[] (in “telecom 3”)",
    ]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ('{"rush":true,"fee":15.0}', "passed"),
        ({"fee": 15, "rush": True}, "passed"),
        ('{"fee": 150, "rush": true}', "failed"),
    ],
)
def test_json_inside_an_argument_can_be_written_in_any_way(given, expected):
    scenario = scenario_of(tau2_task(action("order_card", details='{"fee": 15, "rush": true}'), domain="bank"))
    assert verdict(scenario, ("order_card", {"details": given}), "Anything else?") == expected


def test_livekits_answers_reach_the_judge_and_not_the_agent():
    scenario = scenario_of(files.livekit_scenarios())
    assert scenario.input.context == {"now": "2026-06-12T09:00:00", "free": ["Monday"], "today": "2026-06-12"}
    assert "Friday week" in scenario.expected.criteria[0].reference
    assert scenario.tags == ["area: tyres"]
    within_a_list = {"instructions": "Order.", "agent_expectations": "It does.", "userdata": {"items": [{"expect": 2}]}}
    assert scenario_of(within_a_list).input.context == {"items": [{}]}


@pytest.mark.parametrize("key", ["cases", "tests", "test_cases"])
def test_retells_tests_can_stand_under_a_key(key):
    assert converted({key: files.retell_tests()}) == converted(files.retell_tests())


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("My apologies for the arm. Five days, REF-A7, with 320 spokes.", "passed"),
        ("Sorry. Five days, REF-A7, with 320 spokes.", "failed"),
        ("My apologies. Five days at 9 a.m., REF-A7, with 320 spokes.", "failed"),
        ("My apologies. Five days, REF-A8, with 320 spokes.", "failed"),
    ],
)
def test_voicetests_rules_match_parts_of_words_wildcards_and_expressions(said, expected):
    assert verdict(scenario_of(files.retell_tests()[1]), said) == expected


def test_mocks_answer_in_a_copy_of_the_agents_backend():
    bundle, notes = converted(files.retell_tests()[0], base=convert_agent(files.retell_llm()).backend)
    [scenario], [backend] = bundle.scenarios, bundle.backends
    assert (scenario.backend, list(backend.tool)) == (backend.name, ["finish", "book_repair"])
    assert scenario.input.simulated_caller.goal == "You are a courier. Book [what]."
    assert "Not carried over: llm_model (in “Flat tyre”)" in notes
    assert self_test(scenario, backend).status == "sound"
    sandbox = Sandbox(Stage(backend, scenario.setup, None))
    assert sandbox.call("book_repair", {"day": "Monday"}) == {"ticket": 7}
    with pytest.raises(Refusal, match="no answer for these arguments"):
        sandbox.call("book_repair", {"day": "Friday"})


def test_a_test_that_cannot_be_used_as_it_is_is_named():
    bundle, notes = converted([{"name": "Open", "user_prompt": "Chat."}, {"name": "Mute", "user_prompt": ""}])
    assert ([each.id for each in bundle.scenarios], bundle.drafts) == (["Open"], ["Open"])
    assert notes[0].startswith("“Mute” was left out.")
    with pytest.raises(BadInput, match=r"tests\.json: This is not a file of"):
        converted({"id": "Ours"})


def test_the_commands_print_files_that_load_and_list_the_rest(tmp_path):
    def run(command, *documents):
        paths = [tmp_path / f"{number}.json" for number in range(len(documents))]
        for path, document in zip(paths, documents, strict=True):
            path.write_text(json.dumps(document))
        return CliRunner().invoke(main, [command, *map(str, paths)])

    done = run("convert-suite", files.retell_tests(), files.livekit_scenarios())
    bundle = parse(Bundle, json.loads(done.stdout))
    assert [each.id for each in bundle.scenarios] == ["Flat tyre", "Rules", "Flat tyre (2)"]
    assert "Not carried over: llm_model" in done.stderr
    done = run("convert-agent", *files.elevenlabs_agent())
    assert json.loads(done.stdout)["backends"][0]["tools"][0]["name"] == "book_repair"
    assert "Not carried over: t1.tool_config.api_schema.url" in done.stderr
