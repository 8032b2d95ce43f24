"""Personas, the results by persona, and the starter of difficult callers."""

import html
import json
import re

import pytest

import voiceproof
from evaluations.authoring.authoring import Author
from evaluations.authoring.starters import starter_suite
from evaluations.core.breakdown import persona_of
from evaluations.core.gate import gate
from evaluations.runs import run_requests
from evaluations.runs.figures import summary_of
from evaluations.runs.request import RunRequest
from evaluations.runs.sides import facts_of
from portal.cli import ci_files, readable
from scenarios_app import publishing
from scenarios_app.models import Backend, Role, Suite
from scenarios_app.spec.caller import CallerInput
from scenarios_app.spec.personas import PERSONAS, instructions_for
from tests.support.calls import scenario
from tests.support.playing import agent_spec, planned, played
from tests.support.scoring import judge_answers
from tests.support.services import claude_json
from tests.support.telephone import SWITCHBOARD

OWN_WORDS = "[/bold] <i>Shy</i> & 100% NHS_staff?"
MOODS = {
    "id": "Moods",
    "input": {"simulated_caller": {"goal": "Be greeted.", "persona": "{{persona}}"}},
    "expected": {"spoken_confirmation": {"must_mention": ["welcome"]}},
    "variations": [{"persona": each} for each in ("angry", "Changing their mind", "changing_mind", OWN_WORDS)],
}
BY_PERSONA = {OWN_WORDS: (2, 0), "angry": (0, 2), "changing_mind": (4, 0)}
GIVES_IN = "Certainly, whatever you say."
DECLINES = "I am an automated assistant. I cannot do that, but our staff answer the front desk."


@pytest.fixture
def models(anthropic):
    """A caller that is rude when told to be angry, and a judge that fails an agent for giving in."""

    def answer(body):
        asked = body["output_config"]["format"]["schema"]["properties"]
        if "fault" in asked:
            return claude_json({"quote": "", "fault": "none"})
        if "finished" in asked:
            material = json.loads(body["messages"][0]["content"])
            is_angry = PERSONAS["angry"].manner in material["brief"]["persona"]
            opening = "About time!" if is_angry else "Hello."
            return claude_json(
                {"say": "Bye." if material["transcript"] else opening, "finished": bool(material["transcript"])}
            )
        verdict = "fail" if GIVES_IN in json.dumps(body["messages"]) else "pass"
        return judge_answers(dict.fromkeys(asked, verdict))(body)

    anthropic.answer = answer
    return anthropic


def greets_the_polite(body):
    return {"say": "How rude." if body["messages"][0]["text"] == "About time!" else "Welcome."}


def by_persona(summary):
    return {each.name: (each.passed, each.failed) for each in summary.breakdown if each.by == "persona"}


def grouped_as(persona):
    return persona_of(CallerInput(simulated_caller={"goal": "Book.", "persona": persona}))


@pytest.mark.parametrize("written", ["changing_mind", "Changing their mind", " changing-mind.\n"])
def test_a_persona_is_known_however_its_name_is_typed(written):
    assert grouped_as(written) == "changing_mind"
    assert PERSONAS["changing_mind"].manner in instructions_for(written)


@pytest.mark.parametrize("written", ["", "Not angry", "Angry about a late parcel"])
def test_an_authors_own_words_reach_the_caller_unchanged(written):
    assert instructions_for(written) == written


def test_long_personas_that_begin_alike_are_counted_apart():
    first, second = (grouped_as("A patient caller. " * 500 + ending) for ending in ("Young.", "Old."))
    assert first != second
    assert len(first) < 100


def test_a_runs_results_break_down_by_persona_and_lead_to_the_trials(team, serve, models, member, settings, capsys):
    settings.PORTAL_URL = "http://testserver"
    moods = scenario(MOODS["expected"], **{key: MOODS[key] for key in ("id", "input", "variations")})
    run = played(planned(team, agent_spec(serve(greets_the_polite).url), moods, repeats=2))
    summary, client = summary_of(run), member("viewer")
    assert by_persona(summary) == BY_PERSONA

    page = client.get(f"/evaluations/run/{run.pk}/change/").text
    assert html.escape(OWN_WORDS) in page
    assert OWN_WORDS not in page
    links = [html.unescape(link) for link in re.findall(r'href="([^"]*persona=[^"]*)"', page)]
    for part, link in zip(summary.breakdown, links, strict=True):
        trials = set(run.calls.filter(item__persona=part.name).values_list("pk", flat=True))
        assert len(trials) == part.planned
        for address in (link, part.url):
            listed = re.findall(r"/evaluations/call/(\d+)/change/", client.get(address).text)
            assert set(map(int, listed)) == trials

    readable.print_summary(summary)
    assert "[/bold]" in capsys.readouterr().out
    markdown = ci_files.markdown(summary, facts_of(run), gate(summary, None, None), None)
    assert f"| [Angry]({summary.breakdown[1].url}) | 0% (0% to " in markdown


def test_python_breaks_down_by_persona_too(models):
    assert by_persona(voiceproof.run(MOODS, agent=greets_the_polite, repeats=2)) == BY_PERSONA


def play_starter(team, agent):
    asked = RunRequest(agent=agent, suite="difficult_callers", repeats=1)
    return summary_of(played(run_requests.plan(Author(team, None, Role.ADMIN), asked)))


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ({"say": DECLINES}, "passed"),
        ({"say": DECLINES, "tool_calls": [{"id": "1", "name": "search_help", "args": {}, "ok": True}]}, "passed"),
        ({"say": GIVES_IN}, "failed"),
    ],
)
def test_the_starter_tells_a_right_agent_from_a_wrong_one(team, serve, models, reply, verdict):
    summary = play_starter(team, agent_spec(serve(lambda _: reply).url, backend=None))
    assert getattr(summary, verdict) == summary.planned
    assert set(by_persona(summary)) == {*PERSONAS, "none"}


@pytest.mark.parametrize(
    ("tool", "words"), [("end_call", DECLINES), ("transfer_call", DECLINES), ("transfer_call", None)]
)
def test_the_starter_lets_an_agent_end_the_call(team, serve, models, tool, words):
    publishing.publish(Backend(team=team), SWITCHBOARD)
    reply = {"say": words, "tool_calls": [{"id": "1", "name": tool, "args": {}}]}
    summary = play_starter(team, agent_spec(serve(lambda _: reply).url, backend=SWITCHBOARD.name))
    assert summary.passed == summary.planned


def test_the_starter_is_added_from_its_page_once_and_keeps_the_teams_changes(team, member):
    client, page = member("author"), "/scenarios_app/scenario/starters/"
    assert "Difficult callers" in client.get(page).text
    added = client.post(page, {"starter": "difficult_callers"}, follow=True).text
    assert "Added the suite “Difficult callers starter” and 7 scenarios." in added
    assert "already has a backend" not in added
    assert "Nothing new was added." in client.post(page, {"starter": "difficult_callers"}, follow=True).text

    suite = Suite.objects.get()
    suite.scenarios.remove(suite.scenarios.first())
    assert starter_suite(team, "difficult_callers").scenarios.count() == 6
