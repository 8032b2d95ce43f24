"""Slow work that a page asks for is done by a worker, once, and is kept no longer than it is needed."""

from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from evaluations.authoring.starters import install_starter, install_starter_agent
from evaluations.calls import deleting
from evaluations.jobs import page_tasks, presence
from evaluations.models import Agent, Call, Metric, PageTask, Process
from evaluations.upkeep import rekeying, tick
from scenarios_app.models import Backend, Scenario, Team
from tests.support.calls import agent, call_file, caller
from tests.support.page_tasks import do_page_tasks, outcome, poll_address
from tests.support.services import claude_json, error

DRAFT = "/scenarios_app/scenario/draft/"
TRY = "/evaluations/metric/try/said/"
DRAFTED = {"name": "Late table", "caller_says": "Hi", "must_call": "check_availability(party_size=2)"}


@pytest.fixture
def asked(team, anthropic):
    install_starter(team, "restaurant")
    install_starter_agent(team, "restaurant")
    anthropic.answer = lambda _: claude_json({"scenarios": [DRAFTED]})
    return {"agent": Agent.objects.get().pk, "backend": Backend.objects.get().pk, "count": 2, "focus": "Late diners"}


def lose_the_worker(attempts=1):
    PageTask.objects.update(token="0" * 32, attempts=attempts, due_at=timezone.now() - timedelta(seconds=1))


def test_drafts_are_paid_for_once_and_wait_for_their_team(asked, anthropic, member):
    client = member()
    address = client.post(DRAFT, asked).url
    assert client.post(DRAFT, asked).url == address
    waiting = client.get(address).text
    assert ("This will start when one does" in waiting, "Late diners" in waiting, anthropic.bodies) == (True, True, [])
    presence.report(Process.Role.WORKER, [])
    assert "Waiting for a worker" in client.get(address, headers={"HX-Request": "true"}).text

    do_page_tasks()
    do_page_tasks()
    assert client.get(address, headers={"HX-Request": "true"})["HX-Refresh"] == "true"
    assert "You have not kept your last drafts" in client.get(DRAFT).text
    assert "Late table" not in member("admin", Team.objects.create(name="Rivals")).get(address).text
    assert member("viewer").get(address).status_code == 403
    shown = client.get(address).context
    client.post("/scenarios_app/scenario/import/confirm/", shown["sent"] | {"task": shown["task"].pk})
    assert (len(anthropic.bodies), Scenario.objects.get(is_draft=True).name) == (1, "Late table")
    assert "no longer kept" in client.get(address).text


def test_a_failure_is_shown_with_what_was_typed(asked, anthropic, member):
    anthropic.answer = lambda _: error(400, "Your credit balance is too low")
    page = outcome(member(), DRAFT, asked).text
    assert ("credit balance is too low" in page, "Late diners" in page) == (True, True)


def test_a_draft_whose_worker_died_says_so_and_is_not_paid_for_again(asked, anthropic, member):
    client = member()
    address = client.post(DRAFT, asked).url
    lose_the_worker()
    assert page_tasks.INTERRUPTED in client.get(address).text
    do_page_tasks()
    assert (page_tasks.INTERRUPTED in client.get(address).text, anthropic.bodies) == (True, [])
    assert client.post(DRAFT, asked).url != address


def test_a_task_that_nobody_began_in_time_is_never_begun(asked, anthropic, member):
    member().post(DRAFT, asked)
    PageTask.objects.update(expires_at=timezone.now())
    do_page_tasks()
    tick.keep_time()
    assert (PageTask.objects.count(), anthropic.bodies) == (0, [])


def test_uploads_go_in_order_and_outlive_their_worker(asked, member, monkeypatch):
    added = []
    monkeypatch.setattr("evaluations.authoring.takes.add_upload", lambda task: added.append(task.attachment))
    client, page = member(), f"/scenarios_app/scenario/{Scenario.objects.first().pk}/recordings/"
    files = [SimpleUploadedFile(f"{name}.wav", name.encode()) for name in ("one", "two")]
    waiting = client.post(
        f"{page}add/", {"line": client.get(page).context["lines"][0].key, "files": files}, follow=True
    )
    assert ("one.wav" in waiting.text, poll_address(waiting)) == (True, page)
    assert waiting.context["changing_lists"] == [f"#takes-{waiting.context['lines'][0].key}"]
    page_tasks.perform_page_task(PageTask.objects.latest("pk").pk)
    lose_the_worker()
    do_page_tasks()
    assert (added, poll_address(client.get(page))) == ([b"one", b"two"], None)
    assert [task.attachment for task in PageTask.objects.all()] == [b"", b""]


def test_a_try_comes_back_after_a_reload_and_goes_with_its_call(line, member):
    line.deliver(call_file(caller("Hi"), agent("You are booked."), id="first"))
    client = member()
    started = client.post(TRY, {"name": "Says so", "text": "booked"})
    do_page_tasks()
    editor = client.get(f"/evaluations/metric/add/?kind=said&task={started['X-Task']}")
    assert (editor.context["form"]["text"].value(), Metric.objects.count()) == ("booked", 0)
    assert "The agent said “booked”" in client.get(poll_address(started)).text
    deleting.delete_call(Call.objects.get())
    assert ("no longer kept" in client.get(poll_address(started)).text, PageTask.objects.count()) == (True, 0)


def test_a_fault_of_ours_ends_the_wait(member, monkeypatch):
    monkeypatch.setattr("evaluations.scoring.metric_tries.try_metric", None)
    assert "because of a fault in Voiceproof" in outcome(member(), TRY, {"text": "booked"}).text


def test_a_typed_key_is_encrypted_follows_a_new_secret_key_and_is_dropped(member, serve, settings):
    endpoint = serve(lambda _: error(401, "Wrong key"))
    typed = {"api": "openai_chat", "url": endpoint.url, "model": "m", "key": "the-typed-key"}
    member("admin").post("/evaluations/languagemodel/test/", typed)
    assert b"the-typed-key" not in bytes(PageTask.objects.get().sealed_attachment)
    settings.SECRET_KEY_FALLBACKS, settings.SECRET_KEY = [settings.SECRET_KEY], "another"
    rekeying.rotate(forget_unreadable=False)
    settings.SECRET_KEY_FALLBACKS = []
    do_page_tasks()
    assert endpoint.requests[0].headers["authorization"] == "Bearer the-typed-key"
    assert PageTask.objects.get().attachment == b""


def test_a_tool_that_calls_another_system_is_tried_once_by_a_worker(member, serve):
    system, client, path = serve(lambda _: {"open": True}), member("admin"), "/scenarios_app/backend/try/"
    tool = {"name": "hours", "description": "Opening hours.", "steps": [{"do": "forward", "url": system.url}]}
    sent = {"draft": {"name": "real", "tools": [tool]}, "extra": {"tool": "hours"}}
    first, second = (client.post(path, sent, content_type="application/json").json() for _ in range(2))
    assert (first["task"], system.requests) == (second["task"], [])
    do_page_tasks()
    assert client.get(f"{path}?task={first['task']}").json()["tried"]["result"] == {"open": True}
    assert len(system.requests) == 1
