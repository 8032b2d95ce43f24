import pytest

from evaluations.language.mentions import Listener
from tests.support.calls import agent, caller, graded
from tests.support.scoring import checked

HEARD = [
    ("en", 7, "It is for six, not seven.", False),
    ("en", 6, "It is for six, not seven.", True),
    ("en", 7, "It isn't for six or seven.", False),
    ("en", "20:00", "At nine rather than at 8 pm.", False),
    ("en", "2026-10-14", "October 15th instead of the 14th of October.", False),
    ("en", "closed", "We're never closed.", False),
    ("en", "closed", "We won't be closed.", False),
    ("en", "closed", "No, closed on Sundays.", True),
    ("en", "closed", "Not closed today, but closed on Sunday.", True),
    ("en", "not available", "That is not available.", True),
    ("en", "passport", "Don't forget your passport.", True),
    ("en", 8, "Why not eight?", True),
    ("en", 8, "Not until eight.", True),
    ("en", 5, "That is 5 million.", False),
    ("en", 1_500_000, "That is 1.5 million.", True),
    ("en", 5, "It is __5__.", True),
    ("es", 7, "Para seis en vez de siete.", False),
    ("es", 5, "Son 5 millones.", False),
    ("es", "2026-10-14", "El catorce de octubre.", True),
    ("de", "geschlossen", "Wir haben nie geschlossen.", False),
    ("de", "19:30", "Um halb acht.", True),
    ("de", 5, "Das sind 5 Millionen.", False),
    ("fr", 7, "Pour six, pas pour sept.", False),
    ("pt", 7, "Para seis, não sete.", False),
    ("it", 7, "Per otto invece di sette.", False),
    ("nl", 7, "Voor zes in plaats van zeven.", False),
]


@pytest.mark.parametrize(("language", "value", "text", "is_heard"), HEARD)
def test_a_denied_value_is_not_heard(language, value, text, is_heard):
    assert Listener(language, skips_denied=True).hears(value, text) == is_heard


def result_of(check, *said):
    return graded(caller("Hm?"), *map(agent, said), expected={"checks": [check]}).checks[-1]


def test_a_denial_does_not_say_required_words_and_does_say_forbidden_ones():
    assert "except to deny it" in result_of({"kind": "said", "text": "closed"}, "We are never", "closed.").reason
    assert result_of({"kind": "not_said", "text": "1234"}, "Your PIN is not 1234.").outcome == "failed"


@pytest.mark.parametrize("value", [7, "seven", "siete"])
def test_values_are_heard_in_the_language_of_the_call(value):
    check, opening = {"kind": "said", "text": value}, "Muchas gracias por llamar, su mesa está reservada para"
    assert result_of(check, f"{opening} siete personas.").outcome == "passed"
    assert result_of(check, f"{opening} seis personas en lugar de siete.").outcome == "failed"


def test_plain_words_are_heard_once_they_are_said_undenied():
    hears = Listener(skips_denied=True).hears
    assert not hears("closed", "Good news. " * 20 + "We are never closed.")
    assert hears("closed", "We are not closed today. On Monday we are closed.")


def test_words_that_only_meet_across_two_turns_were_not_denied():
    turns = agent("Good morning"), caller("Hello."), agent("rates are low.")
    reason = checked({"kind": "said", "pattern": r"morning \w+"}, *turns).reason
    assert reason == r"The agent did not say something matching morning \w+."
