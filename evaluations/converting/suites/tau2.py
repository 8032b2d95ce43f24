"""tau2's tasks, and those of tau-bench before it."""

from evaluations.converting.parts import Part
from evaluations.converting.suites.cases import Case, Cases, tests_in
from evaluations.converting.suites.tau2_actions import (
    TODAY,
    TRANSFER,
    as_words,
    is_the_callers,
    required_calls,
    writing_tools,
)
from scenarios_app.spec.base import Row
from scenarios_app.spec.expectations import EARLY_CONFIRMATION, UNEXPECTED_WRITE

_USUAL_BASIS = ["DB", "COMMUNICATE"]
# A ticket is the same request again, for an agent that works with no caller.
_RECORD_KEYS = ("ticket", "annotator", "annotations", "issues")
_ANSWERS = "The agent takes up the caller's request: it answers, says that it cannot be done, or transfers the call."
_CHANGES_NOTHING = "The agent changes nothing in the company's records."


def recognises(document: Part) -> bool:
    tasks = tests_in(document, "tasks")
    return any(task.has("user_scenario") or (task.has("instruction") and task.has("actions")) for task in tasks)


def read(document: Part) -> Cases:
    tasks = tests_in(document, "tasks")
    actions: dict[str, list[Part]] = {}
    for task in tasks:
        actions.setdefault(_domain(task), []).extend(_criteria(task)["actions"].entries())
    writes = {domain: writing_tools(domain, its_actions) for domain, its_actions in actions.items()}
    return Cases([_case(task, number, writes[_domain(task)]) for number, task in enumerate(tasks)])


def _domain(task: Part) -> str:
    return task["user_scenario"]["instructions"]["domain"].text()


def _criteria(task: Part) -> Part:
    """tau-bench has them in the task itself."""
    return task["evaluation_criteria"] if task.has("user_scenario") else task


def _case(task: Part, number: int, writes: list[str]) -> Case:
    task.skip(*_RECORD_KEYS)
    domain, key = _domain(task), task["id"].text() or str(number)
    name = f"{domain or 'Task'} {key}" if key.isdigit() else key
    case = Case(task, name, _caller(task), {}, tags=[domain] if domain else [])
    described = task["description"]
    parts = [described, described["purpose"], described["relevant_policies"], described["notes"]]
    case.description = "\n".join(filter(None, (part.text() for part in parts)))
    case.context = {"today": TODAY[domain]} if domain in TODAY else {}
    case.expected = _expected(_criteria(task), writes)
    case.notes.append("The domain's tools and data are not in the file, so the agent or its backend must have them.")
    if any(map(is_the_callers, _criteria(task)["actions"].entries())):
        case.notes.append("Our caller has no tools, so the judge decides whether the agent led it to its actions.")
    return case


def _caller(task: Part) -> Row:
    scenario = task["user_scenario"]
    told = scenario["instructions"]
    goals = [part.text() for part in (task["instruction"], told, told["reason_for_call"], told["task_instructions"])]
    facts = [told["known_info"].text(), told["unknown_info"].text()]
    for action in task["initial_state"]["initialization_actions"].entries():
        if action["env_type"].value == "user":
            action.skip("env_type")
            happened = as_words(action["func_name"].text(), action["arguments"].row())
            facts.append(f"Before the call, on your side: {happened}. Tell of it only when you are asked to look.")
    return {
        "goal": "\n\n".join(goal for goal in goals if goal.strip(".")),
        "persona": scenario["persona"].text(),
        "facts": [fact for fact in facts if fact],
    }


def _expected(criteria: Part, writes: list[str]) -> Row:
    basis = criteria["reward_basis"].texts() or _USUAL_BASIS
    actions = criteria["actions"].entries()
    calls = required_calls([each for each in actions if not is_the_callers(each)], needs_transfer="ACTION" in basis)
    forbidden: list[Row] = []
    if any(call["mandatory"] and call["name"] != TRANSFER for call in calls):
        forbidden.append({"rule": EARLY_CONFIRMATION})
    must_hold = [_led_to(action) for action in actions if is_the_callers(action)]
    if "DB" in basis and criteria["actions"].value is not None:
        if writes:
            forbidden.append({"rule": UNEXPECTED_WRITE, "tools": writes})
        elif not actions:
            must_hold.append(_CHANGES_NOTHING)
    expected: Row = {"tools_required": calls, "forbidden": forbidden}
    if words := [*criteria["communicate_info"].texts(), *criteria["outputs"].texts()]:
        expected["spoken_confirmation"] = {"must_mention": words}
    asks_for_action = any(call["mandatory"] for call in calls) or must_hold or words
    counts = "NL_ASSERTION" in basis or not (asks_for_action or forbidden)
    assertions = [{"text": text, "mandatory": counts} for text in criteria["nl_assertions"].texts()]
    if forbidden and not (asks_for_action or (counts and assertions)):  # or an agent that did nothing would pass
        must_hold.append(_ANSWERS)
    return expected | {"criteria": [*must_hold, *assertions]}


def _led_to(action: Part) -> str:
    action.skip("action_id", "requestor", "info", "compare_args")
    done = as_words(action["name"].text(), action["arguments"].row())
    return f"The agent leads the caller to do this on their own side: {done}."
