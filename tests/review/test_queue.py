"""Sorting failures, correcting verdicts and mending the grader."""

import pytest
from django.utils import timezone

from evaluations.models import Call, Comment, Review
from scenarios_app.models import Team
from tests.support.calls import agent, books, call_file, caller, scenario
from tests.support.playing import agent_spec, planned, played
from tests.support.scoring import BOOKED
from tests.support.services import http_agent

QUEUE, SAVE = "/evaluations/review/?kind=production", "/evaluations/review/save/?kind=production"
IN_TIME = {"name": "In time", "kind": "no_early_claim"}


@pytest.fixture
def calls(line):
    line.use(BOOKED, IN_TIME)
    parts = [
        [books()],
        *[[agent("Sorry.")]] * 3,
        [agent("You're all set to go on."), books()],
        [agent("It is booked."), books()],
    ]
    now = timezone.now().isoformat()
    line.deliver(*(call_file(caller(), *its, id=f"c{n}", started_at=now) for n, its in enumerate(parts)))
    return list(Call.objects.order_by("pk").values_list("pk", flat=True))


def groups(client, more=""):
    return {group["title"]: len(group["calls"]) for group in client.get(QUEUE + more).context["groups"]}


def test_like_failures_are_assigned_and_sorted_together(calls, member):
    client = member()
    assert groups(client) == {"Booked": 3, "In time": 2}
    alike = {"calls": ",".join(map(str, calls[1:4])), "group": ""}
    client.post(SAVE, {**alike, "assign": "", "assignee": client.session["_auth_user_id"]})
    assert groups(client, "&mine=on") == {"Booked": 3}
    client.post(SAVE, {**alike, "fault": "assistant"})
    assert (groups(client), Review.objects.exclude(assignee=None).count()) == ({"In time": 2}, 3)
    assert f"/{calls[4]}/" in client.post(SAVE, {"calls": calls[5], "fault": "grader"}).url


def test_a_correction_stands_beside_the_verdict_and_the_figures_say_so(calls, member):
    client, sent = member(), {"calls": calls[4], "fault": "grader", "correction": "passed"}
    assert "Say why" in client.post(SAVE, sent, follow=True).text
    client.post(SAVE, {**sent, "text": "<b>No claim</b>"})
    page = member("viewer").get(f"/evaluations/call/{calls[4]}/change/")
    assert (
        page.context["call"].verdict,
        "&lt;b&gt;No claim" in page.text,
        "corrected this from failed" in page.text,
    ) == ("failed", True, True)
    assert client.get(f"/evaluations/call/{calls[4]}/change/").context["review_form"]["correction"].value() == "passed"
    client.post(SAVE, {**sent, "fault": "outside"})
    page = client.get("/?kind=production")
    assert (page.context["total"].passed, page.context["corrected"].rate.value) == (1, 2 / 6)
    assert "With 1 correction by reviewers" in page.text
    Call.objects.filter(pk=calls[4]).update(verdict="inconclusive")
    assert client.get("/?kind=production").context["corrected"] is None


def test_another_teams_calls_are_left_alone(calls, member):
    member("admin", of=Team.objects.create(name="Rivals")).post(SAVE, {"calls": calls[1], "fault": "grader"})
    assert (Review.objects.count(), Comment.objects.count()) == (0, 0)


def test_a_phrase_is_previewed_before_an_admin_adds_it(calls, member, team, serve):
    steps = [("You're all set to go on.", [])]
    only_the_rule = {
        "forbidden": [{"rule": "spoken_confirmation_before_tool_success", "tools": ["create_reservation"]}]
    }
    run = played(planned(team, agent_spec(serve(http_agent(steps)).url), scenario(only_the_rule), repeats=1))
    path, sent = f"/evaluations/call/{calls[4]}/mend/", {"phrase": "all set to go on", "means": "not_claims"}
    assert f"{path}?event=1" in member().get(f"/evaluations/call/{calls[4]}/change/").text
    assert member().get(f"{path}?event=1").context["form"]["phrase"].value() == "You're all set to go on"
    adding, admin = {**sent, "add": "not_claims all set to go on"}, member("admin")
    changes = admin.post(path, sent).context["preview"].changes
    assert [(call.pk, *rest) for call, *rest in changes] == [
        (pk, "failed", "passed") for pk in (run.calls.get().pk, calls[4])
    ]
    member().post(path, adding)
    admin.post(path, {**adding, "phrase": "booked"})
    assert Team.objects.get().not_claims == ""
    assert f"calls={calls[4]}" in admin.post(path, adding).text
    assert (Team.objects.get().not_claims, Call.objects.get(pk=calls[4]).verdict) == ("all set to go on", "failed")
