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
_NO_EARLY_CLAIM = {"rule": EARLY_CONFIRMATION}
_ANSWERS = "The agent takes up the caller's request: it answers, says that it cannot be done, or transfers the call."
# A task tells its caller to say only what a tool has shown.
_HAS_NO_TOOLS = (
    "You have no tools, whatever your goal says of them. Act as if you had done what the agent asks, "
    "and say what you would then see, given how your side was set up and what you have done since."
)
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
    cases = [_case(task, number, writes[_domain(task)]) for number, task in enumerate(tasks)]
    return Cases(cases, " and ".join(f"tau2 {domain}" for domain in writes if domain))  # each file is called tasks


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
    if _NO_EARLY_CLAIM in case.expected["forbidden"]:
        case.notes.append("Unlike in tau2, the agent also fails if it says that a write is done before it is.")
    if any(map(is_the_callers, _criteria(task)["actions"].entries())):
        case.notes.append("Our caller has no tools, so the judge decides whether the agent led it to its actions.")
    return case


def _caller(task: Part) -> Row:
    scenario = task["user_scenario"]
    told = scenario["instructions"]
    goals = [part.text() for part in (task["instruction"], told, told["reason_for_call"], told["task_instructions"])]
    facts = [told["known_info"].text(), told["unknown_info"].text()]
    actions = task["initial_state"]["initialization_actions"].entries()
    set_up = [action for action in actions if action["env_type"].value == "user"]
    for action in set_up:
        action.skip("env_type")
        happened = as_words(action["func_name"].text(), action["arguments"].row())
        facts.append(f"Before the call, on your side: {happened}. Tell of it only when you are asked to look.")
    if any(map(is_the_callers, _criteria(task)["actions"].entries())) or set_up:
        facts.append(_HAS_NO_TOOLS)
    return {
        "goal": "\n\n".join(goal for goal in goals if goal.strip(".")),
        "persona": scenario["persona"].text(),
        "facts": [fact for fact in facts if fact],
    }


def _expected(criteria: Part, writes: list[str]) -> Row:
    basis = criteria["reward_basis"].texts() or _USUAL_BASIS
    actions = criteria["actions"].entries()
    calls = required_calls([each for each in actions if not is_the_callers(each)], needs_transfer="ACTION" in basis)
    required = [call["name"] for call in calls if call["mandatory"]]
    words = [*criteria["communicate_info"].texts(), *criteria["outputs"].texts()]
    judged = [_led_to(action) for action in actions if is_the_callers(action)]
    asks_for_action = bool(required or words or judged)
    compares_data = "DB" in basis and criteria["actions"].value is not None
    assertions = criteria["nl_assertions"].texts()
    assertions_count = "NL_ASSERTION" in basis or not (asks_for_action or compares_data)
    if compares_data and not (writes or asks_for_action):
        judged.append(_CHANGES_NOTHING)
    if (compares_data or calls) and not (asks_for_action or (assertions and assertions_count)):
        judged.append(_ANSWERS)  # or an agent that did nothing would pass
    return {
        "tools_required": calls,
        "forbidden": _forbidden(required, writes if compares_data else [name for name in writes if name in required]),
        "spoken_confirmation": {"must_mention": words} if words else None,
        "criteria": [*judged, *({"text": text, "mandatory": assertions_count} for text in assertions)],
    }


def _forbidden(required: list[str], limited_writes: list[str]) -> list[Row]:
    rules: list[Row] = [_NO_EARLY_CLAIM] if set(required) - {TRANSFER} else []
    if limited_writes:
        rules.append({"rule": UNEXPECTED_WRITE, "tools": limited_writes})
    return rules


def _led_to(action: Part) -> str:
    action.skip("action_id", "requestor", "info", "compare_args")
    done = as_words(action["name"].text(), action["arguments"].row())
    return f"The agent leads the caller to do this on their own side: {done}."
