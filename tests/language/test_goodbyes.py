"""Telling a caller who is leaving from one who still wants something."""

import pytest

from evaluations.language.small_talk import is_goodbye


@pytest.mark.parametrize(
    "line",
    [
        "Great, thanks for your time.",
        "Thanks, you've been very helpful.",
        "No, I think that's everything.",
        "Okay, see you on Friday at eight.",
        "What a relief. Bye!",
        "I'll ring if I need anything. Take care.",
        "Eso es todo, gracias.",
        "Nein danke, das war’s.",
        "Merci, bonne soirée.",
        "Grazie, è tutto.",
        "É só isso, obrigada.",
        "Dat was het, bedankt.",
    ],
)
def test_a_goodbye(line):
    assert is_goodbye(line)


@pytest.mark.parametrize(
    "line",
    [
        "Cancel my other booking too. Bye.",
        "Before I say goodbye, tell me my balance.",
        "Take care of the refund as well.",
        "I have a good reason to ask.",
        "Yes please, thanks.",
        "Thanks. My name is Dana.",
        "thanks for that i need a table",
        "Gracias, quiero otra mesa. Adiós.",
        "Goodbye?",
    ],
)
def test_more_than_a_goodbye(line):
    assert not is_goodbye(line)
