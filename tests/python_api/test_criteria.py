"""Criteria with no database."""

import json

import pytest

import voiceproof
from scenarios_app.spec.base import BadInput
from tests.support.scoring import BOOKED, judge_answers

SCENARIO = {
    "id": "Sunday",
    "backend": "restaurant",
    "input": {"turns": ["Open on Sunday?"]},
    "expected": {"criteria": [{"text": "Right days", "document": "policies/days.md"}]},
}


def agent(request):
    return {"say": "We are shut on Sundays."}


@pytest.fixture
def file(tmp_path):
    (tmp_path / "policies").mkdir()
    (tmp_path / "policies/days.md").write_text("Shut since the flood.")
    (path := tmp_path / "sunday.json").write_text(json.dumps(SCENARIO))
    return path


@pytest.mark.parametrize(("judged", "verdict"), [("pass", "passed"), ("fail", "failed"), ("maybe", "inconclusive")])
def test_playing_and_grading_agree_and_read_the_document_beside_the_file(file, anthropic, judged, verdict):
    anthropic.answer = judge_answers({"right_days": judged})
    played = voiceproof.run(file, agent, repeats=2, scorecard={"agent": {"metrics": [BOOKED]}})
    graded = voiceproof.grade(played.records[0].document(), file)
    assert [call.verdict for call in [*played.calls, *graded.calls]] == [verdict] * 3
    assert played.task.value == graded.task.value == 1
    assert ["since the flood" in str(request) for request in anthropic.bodies] == [True] * 3


def test_nothing_is_played_without_a_judge(file, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY", raising=False)
    asked = []
    with pytest.raises(BadInput, match="need a judge"):
        voiceproof.run(file, asked.append)
    assert not asked
