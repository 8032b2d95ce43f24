import pytest

from evaluations.authoring.starters import install_starter
from evaluations.models import Agent
from evaluations.runs import runs
from scenarios_app import publishing
from scenarios_app.models import Backend, Credential, Scenario
from tests.support.calls import scenario
from tests.support.page_tasks import do_page_tasks, outcome
from tests.support.playing import played
from tests.support.services import error, http_agent

PAGES = "/evaluations/agent"


@pytest.fixture
def service(serve):
    return serve(lambda _: {"say": "<b>Hello</b> there."})


@pytest.fixture
def admin(member, service):
    client = member("admin")
    client.post(f"{PAGES}/add/", {"name": "Ours", "connector": "http", "url": service.url, "key": "sk-private"})
    return client


def edit(client, page="change", **changes):
    agent = Agent.objects.get()
    form = {**agent.current.spec.document(), "base": agent.current.number, **changes}
    if page == "test":
        return outcome(client, f"{PAGES}/test/?agent={agent.pk}", form)
    return client.post(f"{PAGES}/{agent.pk}/change/", form)


def test_a_key_is_encrypted_and_never_shown_again(admin):
    agent = Agent.objects.get()
    pages = [admin.get(f"{PAGES}/{agent.pk}/{page}/").text for page in ("change", "history")]
    pages.append(edit(admin, name="", key="sk-private").text)
    assert "A key is stored" in pages[0]
    assert "sk-private" not in "".join([*pages, Credential.objects.get().sealed, agent.current.document])


def test_the_connection_test_says_what_the_agent_answered_or_what_is_wrong(admin, service):
    assert "&lt;b&gt;Hello" in edit(admin, "test").text
    assert (service.requests[0].headers["authorization"], service.bodies[0]["tools"]) == ("Bearer sk-private", [])
    service.answer = lambda _: error(401)
    assert "Check the key" in edit(admin, "test").text


def test_the_connection_is_not_tested_with_a_key_that_is_being_removed(admin, service):
    edit(admin, "test", remove_key="on")
    assert "authorization" not in service.requests[0].headers


def test_a_new_address_does_not_get_the_old_key(admin, serve):
    elsewhere = serve(http_agent())
    edit(admin, "test", url=elsewhere.url)
    edit(admin, url=elsewhere.url)
    edit(admin, "test")
    assert {request.headers.get("authorization") for request in elsewhere.requests} == {None}


def test_an_author_edits_the_prompt_but_not_the_address_or_the_key(admin, member, service):
    author, sealed = member("author"), Credential.objects.get().sealed
    edit(author, prompt="Be kind.", url="http://127.0.0.1:1", key="mine", remove_key="on")
    spec = Agent.objects.get().current.spec
    assert (spec.prompt, spec.url, Credential.objects.get().sealed) == ("Be kind.", service.url, sealed)
    edit(admin, url="http://127.0.0.1:2")
    assert "Only an admin" in author.post(f"{PAGES}/{Agent.objects.get().pk}/restore/1/", follow=True).text


def test_a_stale_form_does_not_overwrite_a_newer_version(admin):
    edit(admin, prompt="Theirs")
    page = edit(admin, prompt="Mine", base=1)
    assert all(word in page.text for word in ("saved version 2", "Theirs", "Mine"))
    assert Agent.objects.get().current.spec.prompt == "Theirs"


def test_a_changed_secret_key_is_a_clear_error_and_an_old_one_can_be_kept(team, admin, settings):
    old, settings.SECRET_KEY = settings.SECRET_KEY, "another"
    version = publishing.freeze(Scenario, team, scenario(backend="restaurant"))
    run = played(runs.plan_run(Agent.objects.get().current, [version], runs.RunOptions(repeats=1)))
    assert (run.status, "another VOICEPROOF_SECRET_KEY" in run.message) == ("stopped", True)
    settings.SECRET_KEY_FALLBACKS = [old]
    runs.resume(run, None)
    assert played(run).status == "finished"


def test_only_an_admin_can_point_a_backend_at_an_address_or_give_it_a_key(team, member, service):
    install_starter(team, "restaurant")
    draft = {"name": "real", "tools": [{"name": "ping", "steps": [{"do": "forward", "url": service.url}]}]}
    sent = {"draft": draft, "extra": {"tool": "ping", "keys": {service.url: "their-key"}}}

    def post(client, action):
        return client.post(f"/scenarios_app/backend/{action}/", sent, content_type="application/json").json()

    assert all(
        "Only an admin" in post(member("author"), action)["problems"][0]["message"] for action in ("try", "save")
    )
    assert service.bodies == []
    admin = member("admin")
    task = post(admin, "try")["task"]
    do_page_tasks()
    assert admin.get(f"/scenarios_app/backend/try/?task={task}").json()["tried"]["ok"]
    assert "their-key" not in admin.get(post(admin, "save")["go"]).text
    assert (Backend.objects.count(), Credential.objects.count()) == (2, 1)
