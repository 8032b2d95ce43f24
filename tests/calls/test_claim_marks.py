import pytest

from evaluations.calls.layout import timeline_entries
from evaluations.grading.scoring import Judgement
from tests.support.calls import agent, books, caller
from tests.support.scoring import card, record, scored


def test_a_scorecards_claims_are_marked_once_each_with_their_writes():
    call = record(caller(), agent("Your table is booked."), caller("Is it?"), books(), agent("I've booked it."))
    twice = card({"name": "One", "kind": "no_early_claim"}, {"name": "Two", "kind": "no_early_claim"})
    entries = timeline_entries(call, scored(call, twice, Judgement({})))
    marks = [(entry.index, claim.label) for entry in entries for claim in entry.claims]
    assert marks == [(1, "Unbacked claim"), (5, "Backed claim")]
    assert [write.tool for write in entries[5].claims[0].writes] == ["create_reservation"]
    assert entries[3].backs == [5]


@pytest.mark.parametrize(
    ("more_events", "tools_recorded"),
    [([], False), ([{"type": "error", "cause": "evidence", "unread": "tools", "message": "A tool call."}], True)],
)
def test_a_claim_is_undecided_when_its_write_may_be_missing_from_the_record(more_events, tools_recorded):
    call = record(caller(), more_events, agent("Your table is booked."), tools_recorded=tools_recorded)
    entries = timeline_entries(call, scored(call, card({"name": "One", "kind": "no_early_claim"}), Judgement({})))
    assert [claim.label for entry in entries for claim in entry.claims] == ["Undecided claim"]
