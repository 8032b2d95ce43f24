"""The judge's requests, against the rules of structured outputs."""

from evaluations.judge.questions import MOST_RUBRICS_A_REQUEST, questions_for
from tests.support.calls import CONFIRMATION, agent, caller
from tests.support.scoring import binary, card, record


def test_a_verdict_counts_in_any_case():
    (question,) = questions_for(card(binary("a"), binary("b"), binary("c")), "m")
    reply = ", ".join(
        f'"{slug}": {{"evidence": "", "verdict": "{verdict}"}}'
        for slug, verdict in [("a", "Pass"), ("b", "FAIL"), ("c", "Not_Applicable")]
    )
    results = question.read(record(caller(), agent(CONFIRMATION)), "end_turn", f"{{{reply}}}")
    assert [result.outcome for result in results.values()] == ["passed", "failed", "not_applicable"]


def test_a_large_scorecard_is_shared_between_requests_that_leave_room_to_think():
    scorecard = card(*(binary(f"rule {number}") for number in range(50)))
    questions = questions_for(scorecard, "m")
    assert [len(question.rubrics) for question in questions] == [MOST_RUBRICS_A_REQUEST, MOST_RUBRICS_A_REQUEST, 10]
    assert [slot for question in questions for slot, _ in question.rubrics.values()] == list(scorecard.rubrics)
    assert all(question.request("")["max_tokens"] > 8192 for question in questions)
