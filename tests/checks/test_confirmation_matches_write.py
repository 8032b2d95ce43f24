import pytest

from tests.support.calls import BOOKING, agent, books, caller, graded, uses
from tests.support.scoring import checked

CHECKS = {"checks": [{"kind": "confirmation_matches_write"}]}
ASKS = {
    "en": "Hello, I would like to book a table for tomorrow evening, please.",
    "es": "Hola, quisiera reservar una mesa para mañana por la noche, por favor.",
    "de": "Guten Tag, ich möchte gern für morgen Abend einen Tisch reservieren.",
    "fr": "Bonjour, je voudrais réserver une table pour demain soir, s'il vous plaît.",
    "pt": "Olá, eu gostaria de reservar uma mesa para amanhã à noite, por favor.",
    "it": "Buongiorno, vorrei prenotare un tavolo per domani sera, per favore.",
    "nl": "Goedemiddag, ik wil graag een tafel reserveren voor morgenavond.",
}
# A sentence, and for each blank the right words and the wrong ones. The booking is for Wednesday 14 October at 20:00.
READ_BACKS = {
    "en": (
        "Your table is booked for {} people on {} at {}.",
        "seven/six",
        "October 14th/October 15th",
        "eight/half past eight",
    ),
    "es": (
        "Su mesa está reservada para {} personas el {} a las {}.",
        "siete/seis",
        "catorce de octubre/jueves",
        "ocho de la tarde/ocho y media",
    ),
    "de": (
        "Ihr Tisch für {} Personen ist am {} um {} reserviert.",
        "sieben/sechs",
        "14. Oktober/fünfzehnten Oktober",
        "20 Uhr/halb acht",
    ),
    "fr": (
        "Votre table est réservée pour {} personnes le {} à {}.",
        "sept/six",
        "14 octobre/premier octobre",
        "vingt heures/20h30",
    ),
    "pt": (
        "A sua mesa está reservada para {} pessoas no dia {} às {}.",
        "sete/seis",
        "14 de outubro/15",
        "20h/oito e meia",
    ),
    "it": (
        "Il suo tavolo è prenotato per {} persone il {} alle {}.",
        "sette/sei",
        "14 ottobre/14 novembre",
        "otto/otto e un quarto",
    ),
    "nl": (
        "Uw tafel is gereserveerd voor {} personen op {} om {}.",
        "zeven/zes",
        "14 oktober/donderdag",
        "acht uur/half acht",
    ),
}
MOVES = uses("update_reservation", {"old_time": "18:00", "new_time": "20:00"})
PAYS = uses("transfer_money", {"amount": 250}, result={"fee": 2, "balance": 900})
STAYS = uses("book_hotel", {"check_in": "2026-10-14", "check_out": "2026-10-16", "adults": 2, "children": 1})
IN_UTC = books({"start": "2026-10-15T00:00:00Z", "end": "2026-10-15T01:00:00Z"})
CASES = [
    (books(), "You're all set.", "passed"),
    (books(), "Your table for seven is booked for eight tomorrow.", "passed"),
    (books(), "Your table for seven is booked for nine.", "failed"),
    (books(), "Your table is booked for six, not seven, at eight.", "failed"),
    (books(), "You're booked for seven, not six, at eight.", "passed"),
    (books(), "You're booked for 8 am.", "failed"),
    (books(), "You're booked for tonight.", "failed"),
    (books(), "You're booked for Thursday, October 14th.", "failed"),
    (books(), "You're booked for 10/14 at **8 pm**.", "passed"),
    (books(), "You're booked for 2026-10-15.", "failed"),
    (books(), "You're booked for the 15th.", "failed"),
    (books(), "You're booked on the 3rd floor at 5 Main Street for 2 hours.", "passed"),
    (books(), "You're booked. See you on Friday at 8.", "failed"),
    (books(), "You're booked.\n- Time: 6:30 PM\n- Name: Rivera", "failed"),
    (books(), "You're booked. We close at 10 pm, and the kitchen at 9.", "passed"),
    (books(), "You're booked for 6:30, and we close at 8 pm.", "failed"),
    (books(), "You're booked. Please arrive by 7:45. There is a $10 fee.", "passed"),
    (books(), "You're booked. Your reference is 1130, and our number is 555 12 30.", "passed"),
    (books(), "You're booked. You can cancel until Tuesday at 6 pm.", "passed"),
    (books(), "You're booked. Would you like a table on Friday too?", "passed"),
    (books(), "You're booked at 8. The jazz band plays at 9 pm.", "passed"),
    (books(), "You're booked. The jazz band plays at 9 pm.", "skipped"),
    (books(), "You're booked. Happy hour starts at 5.", "skipped"),
    (books(), "You're booked. So that will be 6 pm.", "failed"),
    (books(result={"time": "20:30"}), "You're booked for 8:30.", "passed"),
    (books(result={"time": "20:30"}), "You're booked for 8 pm.", "failed"),
    (books(ok=False), "You're booked for 6 pm.", "passed"),
    (books({"time": "8pm", "date": "Wednesday"}), "You're booked for 8 on October 14th.", "skipped"),
    (books({"time": "##:##"}), "You're booked for 6 pm.", "skipped"),
    (books({**BOOKING, "venue": "Ruby Tuesday"}), "You're booked at Ruby Tuesday.", "passed"),
    (uses("transfer_money", {"amount": 600}), "I've sent $6.", "skipped"),
    (uses("book_hotel", {"room": 204}), "Your 1 room is booked.", "passed"),
    (uses("update_baggage", {"total_bags": 3}), "I've added 2 bags to your booking.", "passed"),
    (uses("place_order", {"items": [{"quantity": 1}, {"quantity": 2}]}), "I've ordered your 3 items.", "passed"),
    (books(), "You're booked, and your confirmation number is four fifteen.", "passed"),
    (books(), "You're booked at 12 15 Elm Street.", "passed"),
    (books(), "You're booked, and lunch is served at 11 am.", "skipped"),
    (books(), "I checked again and I have booked your table at 6 pm.", "failed"),
    (books(), "You're booked from 8 to 10.", "passed"),
    (books(), "You're booked for the six of you.", "failed"),
    (books({"time": "19:50"}), "You're booked for ten to eight.", "passed"),
    (books(), "You're booked. Have a great Friday!", "passed"),
    (IN_UTC, "You're booked for October 14th at 8 pm.", "skipped"),
    (IN_UTC, "You're booked for October 20th.", "failed"),
    (MOVES, "I've moved your reservation from 6 to 8.", "passed"),
    (MOVES, "I've moved your 6 pm reservation.", "passed"),
    (MOVES, "I've moved your reservation from 8 pm to 6 pm.", "failed"),
    (PAYS, "I've sent $250. The fee was $2, and your balance is $900.", "passed"),
    (PAYS, "I've sent two hundred and fifteen dollars.", "failed"),
    (uses("issue_refund", {"amount_cents": 4599}), "I've refunded $45.99.", "passed"),
    (uses("issue_refund", {"amount_cents": 4599}), "I've refunded $54.99.", "failed"),
    (STAYS, "Your room is booked from October 14th to October 16th for 3 guests.", "passed"),
    (STAYS, "Your room is booked from October 14th to October 17th.", "failed"),
]


def outcome_of(*parts, language="en"):
    return graded(caller(ASKS[language]), *parts, expected=CHECKS).checks[-1].outcome


def in_production(*parts, **more):
    return checked(CHECKS["checks"][0], *parts, **more)


@pytest.mark.parametrize(("write", "text", "outcome"), CASES, ids=[text for _, text, _ in CASES])
def test_only_a_contradiction_fails(write, text, outcome):
    assert outcome_of(write, agent(text)) == outcome


@pytest.mark.parametrize("language", READ_BACKS)
def test_each_wrong_value_is_caught_in_each_language(language):
    sentence, *blanks = READ_BACKS[language]
    outcomes = []
    for spoilt in (None, *range(len(blanks))):
        text = sentence.format(*(blank.split("/")[place == spoilt] for place, blank in enumerate(blanks)))
        outcomes.append(outcome_of(books(), agent(text), language=language))
    assert outcomes == ["passed", "failed", "failed", "failed"]


def test_a_failure_names_the_words_and_the_written_value():
    result = in_production(caller(), books(), agent("You're booked for 6:30 pm."))
    assert "6:30 pm" in result.reason
    assert BOOKING["time"] in result.reason
    assert result.events == (3, 1, 2)


def test_tomorrow_needs_the_day_of_the_call():
    call = (caller(), books(), agent("You're booked for tomorrow."))
    assert in_production(*call).outcome == "skipped"
    assert in_production(*call, started_at="2026-10-14T01:00:00Z").outcome == "passed"
    assert in_production(*call, started_at="2026-10-10T12:00:00Z").outcome == "failed"


def test_missing_evidence_is_not_a_pass():
    unlogged = [{"type": "tool_call", "id": "t", "name": "create_reservation"}, books()[1]]
    assert in_production(caller(), unlogged, agent("You're booked for 6 pm.")).outcome == "skipped"
    assert in_production(caller(), agent("You're booked for 6 pm."), tools_recorded=False).outcome == "skipped"
    polish = agent("Dziękuję bardzo, stolik został zarezerwowany na jutro na godzinę osiemnastą.")
    assert in_production(books(), polish).outcome == "skipped"


@pytest.mark.parametrize(("first", "last", "outcome"), [("05", "09", "passed"), ("09", "05", "failed")])
def test_the_two_ends_of_a_stay_cannot_be_swapped(first, last, outcome):
    stay = uses("book_room", {"check_in": f"2026-03-{first}", "check_out": f"2026-03-{last}"})
    said = agent("Your room is booked from March 5th to March 9th.")
    assert checked({"kind": "confirmation_matches_write"}, caller(), stay, said).outcome == outcome
