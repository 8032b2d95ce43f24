"""Topics, with the real models."""

import json
import random
from datetime import timedelta
from decimal import Decimal
from itertools import count

import pytest
from django.db.models.functions import Coalesce
from django.utils import timezone
from sklearn.metrics import normalized_mutual_info_score

from evaluations.calls import deleting
from evaluations.calls.history import Search
from evaluations.core.call import CallRecord
from evaluations.insights import refreshing
from evaluations.insights.topics import editing, extra, grouping, reading, steps
from evaluations.insights.topics.openings import opening_of
from evaluations.models import Agent, Call, Identifier, JudgeSpend, Opening, Topic
from evaluations.storage import storing
from scenarios_app import publishing
from scenarios_app.admin.base import url_of
from scenarios_app.models import Scenario
from tests.insights.clinic_requests import REQUESTS
from tests.support import calls as written
from tests.support.forms import main_form
from tests.support.services import claude_json

NUMBERS = count()
PREAMBLES = [
    [],
    ["Hello?", "How can I help?"],
    ["Hello?", "Is that Ann Lee?", "Yes.", "How can I help?"],
    ["hi this is omar haddad", "Go ahead."],
    ["Hi.", "Who am I speaking with?", "Priya", "And your date of birth?", "March 3rd, 1980.", "What do you need?"],
]


def record(*lines):
    """The caller speaks first, and the two take turns."""
    events = [written.says(("caller", "agent")[place % 2], line)[0] for place, line in enumerate(lines)]
    return CallRecord(events=events)


@pytest.fixture
def agent(team):
    return Agent.objects.create(team=team, name="Clinic")


def store(agent, said, days_ago=0, lines_before=(), **columns):
    call = record(*lines_before, said)
    call = call.model_copy(update={"id": f"c{next(NUMBERS)}", "started_at": timezone.now() - timedelta(days=days_ago)})
    row = Call(team=agent.team, agent=agent, kind=Call.Kind.PRODUCTION, key=call.id)
    storing.store_calls([storing.Entry(row, call)])
    Call.objects.filter(pk=row.pk).update(**columns)
    return row.pk


def about(agent, subject, times=2, language="en", **options):
    return [store(agent, said, **options) for said in REQUESTS[language][subject] * times]


def grouped(agent, seconds=60):
    while not steps.advance(agent, seconds):
        pass
    return dict(Opening.objects.exclude(topic=None).values_list("pk", Coalesce("topic__merged_into", "topic")))


def topic_of(agent, calls):
    found = grouped(agent)
    (pk,) = {found[call] for call in calls}
    return Topic.objects.get(pk=pk)


@pytest.mark.parametrize(
    ("lines", "opening"),
    [
        *(([*before, "I need a refill."], "I need a refill.") for before in PREAMBLES),
        (["Hi, my name is Ann Lee, and I need a refill."], "and I need a refill."),
        (["Yes, it's Ann Lee.", "Hello, Ann.", "Refill."], "Refill."),
        (["Hello?", "My name is Sam. How can I help?", "Billing, please."], "Billing,"),
        (["Hi", "Your name?", "Ann Lee, I want to pay my bill."], "I want to pay my bill."),
        (["Hi", "Which number shall I text?", "Cancel my order instead."], "Cancel my order instead."),
        (["This is about my bill."], "This is about my bill."),
        (["this is regarding my bill"], "this is regarding my bill"),
        (["¿Diga?", "Buenos días.", "Sí, me llamo Ana Ruiz. Quiero pagar mi factura."], "Quiero pagar mi factura."),
        (["A refill.", "Of what?", "Yes.", "Of what?", "∗∗∗∗ 1234", "Sorry?", "Insulin."], "A refill.\nInsulin."),
        (["Hello? Hello?", "Hello.", "Okay, bye."], ""),
    ],
)
def test_the_opening_is_where_the_caller_says_what_they_want(lines, opening):
    assert opening_of(record(*lines)) == opening


def test_calls_are_grouped_by_what_was_wanted_in_steps_that_keep_few_vectors(agent, monkeypatch):
    monkeypatch.setattr(grouping, "AT_ONCE", 50)
    monkeypatch.setattr(grouping, "MOST_ANCHORS", 12)
    monkeypatch.setattr(grouping, "MOST_LOOSE", 30)
    chance = random.Random(1)
    asked = [(subject, said) for subject, lines in REQUESTS["en"].items() for said in lines] * 5
    chance.shuffle(asked)
    subjects = {store(agent, said, lines_before=chance.choice(PREAMBLES)): subject for subject, said in asked}
    silent = store(agent, "Hello?")

    found = grouped(agent, seconds=0)

    assert normalized_mutual_info_score(list(subjects.values()), [found.get(pk, 0) for pk in subjects]) > 0.8
    assert silent not in found
    assert Opening.objects.exclude(vector=None).count() <= 12 * Topic.objects.count() + 30
    names = " ".join(reading.topic_names(agent).values()).lower()
    assert all(word in names for word in ("refill", "bill", "results", "appointment"))


def test_topics_keep_their_identity_names_and_merges_and_a_new_one_is_flagged(agent, team):
    bills, results = about(agent, "bill", days_ago=9), about(agent, "results", days_ago=9)
    billing, lab = topic_of(agent, bills), topic_of(agent, results)
    billing.given_name, lab.merged_into = "Paperwork", billing
    editing.save(billing)
    editing.save(lab)

    more = about(agent, "results", verdict="passed", cost_usd=Decimal("0.5"), cost_complete=True)
    more += about(agent, "bill", times=1, verdict="passed", overrule="failed", cost_usd=1, cost_complete=True)
    refills = about(agent, "refill", times=3)

    assert topic_of(agent, [*bills, *results, *more]) == billing
    paperwork, refill = reading.topics_json(agent, timezone.localdate() - timedelta(days=1), with_calls=True)
    assert (paperwork["name"], paperwork["share"], paperwork["is_new"]) == ("Paperwork", 0.5, False)
    assert (paperwork["pass_rate"]["value"], paperwork["cost_per_success_usd"]) == (12 / 18, 1)
    assert (refill["is_new"], *map(refill["trend"].get, ("direction", "before", "now"))) == (True, "rising", 0, 0.5)
    assert (refill["cost_per_success_usd"], len(refill["call_ids"])) == (None, len(refills))
    assert {call.pk for call in Search(topic=billing.pk).calls(team)} == {*bills, *results, *more}


def test_calls_in_other_languages_join_the_same_topics(agent):
    calls = {subject: about(agent, subject) for subject in ("bill", "results")}
    for subject, its in calls.items():
        its += about(agent, subject, language="es") + about(agent, subject, language="de")

    assert topic_of(agent, calls["bill"]) != topic_of(agent, calls["results"])


def test_no_name_shows_what_one_caller_said_or_what_was_masked(agent, team):
    for _ in range(6):
        call = store(agent, "Zebulon wants his methadone.")
        Identifier.objects.create(team=team, call_id=call, field="number", digest="one", the_callers=True)
        store(agent, "Charge card ∗∗∗∗ 4242.")
    grouped(agent)

    assert sorted(topic.shared_words for topic in Topic.objects.all()) == ["", "Charge card"]


def test_erasure_reaches_vectors_names_and_topics_even_with_the_model_off(agent, team, monkeypatch):
    rare = [store(agent, "Refill my methadone prescription.") for _ in range(5)]
    usual = [store(agent, "Refill my prescription.") for _ in range(3)]
    bills = about(agent, "bill")
    refills = topic_of(agent, rare)
    assert "methadone" in str(refills).lower()

    monkeypatch.setenv(extra.ENGLISH[0], extra.OFF)
    deleting.delete_calls(team.pk, Call.objects.filter(pk__in=[*rare[1:], *bills]))

    assert set(Opening.objects.values_list("pk", flat=True)) == {rare[0], *usual}
    assert topic_of(agent, usual) == refills
    assert reading.topic_names(agent) == {refills.pk: "Refill my prescription"}


def test_the_judge_names_topics_once_from_shared_phrases_and_within_its_cap(agent, team, serve, monkeypatch):
    asked = []

    def answer(body):
        asked.append(body["messages"][0]["content"])
        return claude_json({"answers": [{"number": 1, "name": "Asking about\na bill"}]})

    monkeypatch.setenv("ANTHROPIC_BASE_URL", serve(answer).url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "test-key")
    bills = [*about(agent, "bill"), store(agent, "The bill for my vasectomy is wrong.")]
    team.judge_daily_cap_usd = Decimal("0.0000001")
    assert (str(topic_of(agent, bills)), asked) == ("Bill", [])

    team.judge_daily_cap_usd = Decimal(1)
    grouped(agent)

    assert str(topic_of(agent, bills)) == "Asking about a bill"
    assert (len(asked), "vasectomy" in json.dumps(asked)) == (1, False)
    assert JudgeSpend.objects.get().usd > 0


def test_a_model_that_cannot_be_loaded_is_named_and_topics_outlast_it(agent, monkeypatch, tmp_path):
    bills = about(agent, "bill")
    billing = topic_of(agent, bills)
    monkeypatch.setenv(extra.ENGLISH[0], str(tmp_path))
    later = about(agent, "bill")

    assert set(grouped(agent)) == set(bills)
    assert "the folder has no tokenizer.json" in reading.summary_of(agent).trouble

    monkeypatch.delenv(extra.ENGLISH[0])
    assert (topic_of(agent, later), reading.summary_of(agent).trouble) == (billing, "")


def add_scenario(team, name, caller):
    row = Scenario(team=team)
    publishing.publish(row, written.scenario(id=name, input={**caller, "context": {"today": "2026-10-13"}}))
    return row


def test_coverage_follows_the_scenarios(agent, team):
    bills, _, results = (about(agent, subject) for subject in ("bill", "refill", "results"))
    add_scenario(team, "table", {"turns": [written.REQUEST]})
    scripted = add_scenario(team, "one", {"turns": ["Hello?", "Yes, this is Ann Lee.", "Could I settle my bill?"]})
    grouped(agent)
    simulated = add_scenario(team, "two", {"simulated_caller": {"goal": "Find out the results of your blood test."}})

    expected = {topic_of(agent, bills).pk: [scripted.pk], topic_of(agent, results).pk: [simulated.pk]}
    assert reading.coverage_in(reading.summary_of(agent)).scenarios == expected


def test_people_rename_merge_and_part_topics_and_follow_them_to_their_calls(agent, member, monkeypatch):
    bills, results = about(agent, "bill"), about(agent, "results")
    billing, lab = topic_of(agent, bills), topic_of(agent, results)
    refreshing.catch_up(agent)
    author, insights = member(), f"/evaluations/insight/?agent={agent.pk}"
    first, second, third = (main_form(author.get(url_of(topic))) for topic in (billing, lab, billing))

    author.post(url_of(billing), first | {"given_name": "<b>Money</b>"})
    shown = author.post(url_of(lab), second | {"merged_into": billing.pk}, follow=True)
    circular = author.post(url_of(billing), third | {"merged_into": lab.pk})

    (row,) = shown.context["topic_rows"]
    assert ("&lt;b&gt;Money" in shown.text, "1 topic with no scenario" in shown.text) == (True, True)
    assert len(author.get(row.calls_url).context["calls"]) == row.figures.calls == 24
    assert "has been merged or removed since" in circular.text

    author.post(url_of(lab), main_form(author.get(url_of(lab))) | {"merged_into": ""})
    monkeypatch.setenv(extra.ENGLISH[0], extra.OFF)
    shown = author.get(insights)
    assert (len(shown.context["topic_rows"]), "To get them, unset" in shown.text) == (2, True)
