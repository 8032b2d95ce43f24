"""Endings, groups and tools: each figure equals the calls that it links to."""

import io
import random
from importlib import import_module

import openpyxl
import pytest
from django.apps import apps

from evaluations.calls import deleting
from evaluations.connectors.agent import AgentSpec
from evaluations.core.results import Grade, Timing
from evaluations.core.timeline import Timeline
from evaluations.facts.disposition import disposition_of
from evaluations.models import Agent, BlockTally, Call, CallLabel, GroupTally
from evaluations.storage import counting, storing, tallying
from scenarios_app import publishing
from tests.support.calls import agent, caller, outage, uses
from tests.support.scoring import record

PAGE = "/evaluations/call/trends/breakdown/"
DONE = [caller(), agent("You are booked. Is there anything else?")]
MIDWAY = [caller(), agent("For which day?")]


@pytest.mark.parametrize(
    ("reason", "parts", "expected"),
    [
        ("assistant-forwarded-call", MIDWAY, "transferred"),
        ("transfer_bridged", MIDWAY, "transferred"),
        ("participant_disconnected", [*MIDWAY, uses("transfer_call")], "transferred"),
        ("Call ended by remote party", [*MIDWAY, uses("transfer_to_number", ok=False)], "abandoned"),
        ("customer-ended-call-during-transfer", DONE, "abandoned"),
        ("user_hangup", MIDWAY, "abandoned"),
        ("user_hangup", [agent("Welcome to the clinic.")], "abandoned"),
        ("user_hangup", [*MIDWAY, caller("Friday."), agent("One moment, please.")], "abandoned"),
        ("user_hangup", [*MIDWAY, caller("Friday. Are you there?")], "abandoned"),
        ("inactivity", MIDWAY, "abandoned"),
        ("user_hangup", DONE, "contained"),
        ("customer-ended-call", [*DONE, caller("No.")], "contained"),
        ("end_call tool was called.", DONE, "contained"),
        ("user_hangup", [], None),
        ("user_hangup", [*DONE, outage()], None),
        *((reason, DONE, None) for reason in (None, "max_duration_reached", "transfer_cancelled", "voicemail")),
    ],
)
def test_what_became_of_a_caller(reason, parts, expected):
    assert disposition_of(Timeline(record(*parts, end_reason=reason))) == expected


def store(team, number):
    dice, entries = random.Random(number), []
    owner = publishing.freeze(Agent, team, AgentSpec(name="Line")).owner
    for n in range(number):
        tools = [uses("calendar", {}, 0, 800, ok=dice.random() < 0.7), uses("Find caller", key="f")]
        metadata = {"Clinic": dice.choice(["Old Town", "=a&b <i>"]), "ticket": n, "caller_number": "+15550100"}
        reason = dice.choice(["user_hangup", "agent_hangup", "call_transfer", None])
        call = record(*MIDWAY, *tools[: dice.randrange(3)], end_reason=reason, metadata=metadata)
        grade = Grade(verdict=dice.choice(["passed", "failed"]), timing=Timing()) if n % 7 else None
        entries.append(storing.Entry(Call(team=team, agent=owner, kind="production", key=str(n)), call, grade))
    storing.store_calls(entries)
    assert tallying.catch_up(team, 60)


def test_each_figure_is_of_the_calls_behind_its_link(team, member, monkeypatch):
    for module in (tallying, counting):
        monkeypatch.setattr(module, "BLOCK", 16)
    store(team, 45)
    deleting.delete_calls(team.pk, Call.objects.filter(key__in=["3", "20", "40"]))
    client = member("viewer")

    def listed(link):
        return len(client.get(link).context["calls"])

    page = client.get(PAGE, {"by": "CLINIC"}).context
    assert sum(row["figures"].calls for row in page["groups"]) == 42
    for row in page["groups"]:
        its, link = row["figures"], row["link"]
        assert (its.calls, its.failed) == (listed(link), listed(f"{link}&result=failed"))
        assert its.unknown_endings == listed(f"{link}&disposition=unknown") > 0
        for name, rate in its.dispositions.items():
            assert round(rate.value * rate.n) == listed(f"{link}&disposition={name}")
    for tool, used, failed in page["tools"]:
        assert (tool.calls, tool.errors) == (listed(used), listed(failed))
    times = {tool.name: tool.time.p50 for tool, _, _ in page["tools"]}
    assert times == {"calendar": pytest.approx(800, rel=0.02), "Find caller": None}
    book = openpyxl.load_workbook(
        io.BytesIO(client.get("/evaluations/call/trends/export/?by=clinic&format=xlsx").content)
    )
    assert {row[1] for row in book["Groups"].values} == {"Value", "old town", "=a&b <i>"}
    assert book["Tools"].max_row == 3


def test_ids_and_telephone_numbers_stay_out_of_the_tallies(team, member):
    store(team, 40)
    assert set(GroupTally.objects.values_list("key", flat=True)) == {"clinic", GroupTally.TOOLS}
    assert "leaves out 40 calls" in member("viewer").get(PAGE, {"by": "ticket"}).text


def test_a_value_leaves_the_tallies_with_its_last_call(team, transactional_db):
    store(team, 3)
    deleting.delete_call(Call.objects.get(key="1"))
    assert set(GroupTally.objects.filter(key="ticket").values_list("value", flat=True)) == {"0", "2"}
    assert "ticket=1" not in BlockTally.objects.get().document


def test_calls_from_before_the_upgrade_are_counted_alike(team):
    def counted():
        assert tallying.catch_up(team, 60)
        return {(row.key, row.value): sorted(row.document.strip("{}").split(",")) for row in GroupTally.objects.all()}

    store(team, 20)
    expected = counted()
    Call.objects.update(disposition="")
    CallLabel.objects.filter(kind__in=CallLabel.TOOLS).delete()
    tallying.mark_everything(team)
    assert counted() != expected
    for step in import_module("evaluations.migrations.0022_count_groups").Migration.operations:
        step.code(apps, None)
    assert counted() == expected
