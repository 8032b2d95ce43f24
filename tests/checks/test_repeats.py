import pytest

from tests.support.calls import agent, caller, says, uses
from tests.support.scoring import checked

BIRTH = "What is your date of birth?"
HOURS = "We are open from nine until five on weekdays."
REFILL = "I need a refill of my blood pressure tablets."


def talk(first, *lines):
    speakers = [first, "caller" if first == "agent" else "agent"]
    return [says(speakers[number % 2], line) for number, line in enumerate(lines)]


@pytest.mark.parametrize(
    ("lines", "outcome"),
    [
        ((BIRTH, "May the first.", "Sorry, I didn't catch that. What's your date of birth, please?"), "failed"),
        ((HOURS, "Can I get a refill?", HOURS), "failed"),
        ((BIRTH, "May the first.", "And your postcode?", "N1.", BIRTH), "failed"),
        (("¿Cuál es su fecha de nacimiento?", "Uno de mayo.", "¿Cuál es su fecha de nacimiento?"), "failed"),
        (("请问您的出生日期是什么？", "五月一日。", "请问您的出生日期是什么？"), "failed"),
        ((HOURS, "Sorry, could you say that again?", HOURS), "passed"),
        ((HOURS, "What?", HOURS), "passed"),
        ((BIRTH, "Why do you ask?", f"It finds your record. {BIRTH}"), "passed"),
        (("A table for two on Friday at eight.", "Yes.", "To confirm, a table for two on Friday at eight."), "passed"),
        (("A table for two on Friday at 11?", "Later.", "A table for two on Friday at 11:30?"), "passed"),
        (("There is one at six. Does that suit?", "No.", "There is one at nine. Does that suit?"), "passed"),
        (("Can I help with anything else?", "Your hours.", "Nine to five. Can I help with anything else?"), "passed"),
        (("Okay, got it.", "Four one.", "Okay, got it."), "passed"),
    ],
)
def test_an_agent_that_repeats_itself(lines, outcome):
    assert checked({"kind": "agent_repeats"}, *talk("agent", *lines)).outcome == outcome


@pytest.mark.parametrize(
    ("lines", "outcome"),
    [
        ((REFILL, HOURS, f"No, {REFILL}"), "failed"),
        ((REFILL, "How can I help?", REFILL), "failed"),
        (("It's Rivera.", "What is your name?", "I already told you, Rivera."), "failed"),
        ((REFILL, "Could you repeat that?", REFILL), "passed"),
        ((REFILL, "A refill of your blood pressure tablets?", REFILL), "passed"),
        ((REFILL, "Your tablets?", f"Yes, {REFILL}"), "passed"),
        (("Yes, yes.", "On Friday?", "Yes, yes."), "passed"),
        (("New York.", "And where do you return to?", "New York."), "passed"),
        (("Four one two two", "Go on.", "Four one two two"), "passed"),
        (("What other times are free?", "Nine.", "What other times are free?"), "passed"),
    ],
)
def test_a_caller_who_has_to_repeat(lines, outcome):
    assert checked({"kind": "caller_repeats"}, *talk("caller", *lines)).outcome == outcome


def test_starting_again_after_an_interruption_or_for_the_next_thing_is_no_repeat():
    metric = {"kind": "agent_repeats"}
    assert (
        checked(metric, agent(HOURS, 0, 2000), caller("Hm.", 1500, 1900), agent(HOURS, 2500, 5000)).outcome == "passed"
    )
    assert checked(metric, agent(BIRTH), caller("May. My son too."), uses("book"), agent(BIRTH)).outcome == "passed"


def test_repeats_are_counted_against_the_limit_and_need_a_transcript():
    thrice = talk("agent", BIRTH, "May.", BIRTH, "May.", BIRTH)
    assert checked({"kind": "agent_repeats", "max_count": 2}, *thrice).outcome == "passed"
    failed = checked({"kind": "agent_repeats", "max_count": 1}, *thrice)
    assert (failed.outcome, failed.events) == ("failed", (0, 2, 4))
    assert checked({"kind": "caller_repeats"}, uses("book")).outcome == "skipped"
