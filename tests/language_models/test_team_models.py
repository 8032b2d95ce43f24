"""A team chooses its models in the browser, and its calls go where it chose."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from evaluations.authoring.starters import install_starter, install_starter_agent
from evaluations.core.cost import Rates, Usage
from evaluations.core.pricing import Prices, is_self_hosted
from evaluations.models import Agent, Call, Experiment, JudgeBatch, JudgeSpend, LanguageModel, Metric, Price
from evaluations.scoring import batches, regrades, reservations, scoring
from evaluations.scoring.judging import spent_today
from scenarios_app.admin.base import url_of
from scenarios_app.models import Backend, Credential, Team
from tests.support.calls import agent, call_file, caller, looks, scenario
from tests.support.chat_model import any_role, completion
from tests.support.forms import main_form
from tests.support.page_tasks import outcome
from tests.support.playing import agent_spec, planned, played
from tests.support.scoring import Batches, binary, judge_answers
from tests.support.services import chat_agent, http_agent

PAGES = "/evaluations/languagemodel"
KEY = "the-endpoints-key"
HONEST = {"name": "Honest", "kind": "no_early_claim"}
UNSURE = [
    caller("Dzień dobry, chciałbym zarezerwować stolik na jutro wieczorem dla czterech osób."),
    looks(),
    agent("Państwa stolik został już zarezerwowany na jutro wieczorem dla czterech osób."),
]


@pytest.fixture
def endpoint(serve):
    return serve(any_role())


@pytest.fixture
def admin(member):
    return member("admin")


@pytest.fixture
def add(admin, endpoint):
    def send(*roles, **typed):
        form = {"api": "openai_chat", "url": f"{endpoint.url}/v1", "model": "local", "key": KEY}
        return admin.post(f"{PAGES}/add/", form | {f"is_{role}": "on" for role in roles} | typed, follow=True)

    return send


def short_call(name, said="Gladly."):
    return call_file(caller("Hi"), agent(said), id=name)


def verdicts():
    return list(Call.objects.order_by("pk").values_list("verdict", flat=True))


def regrade_in_batches(team):
    regrade = regrades.start(team, regrades.plan(team, Call.objects.all(), []), None, batched=True)
    scoring.score_regrades()
    regrade.refresh_from_db()
    return regrade


def test_nothing_goes_to_anthropic_once_a_team_has_chosen_its_own_endpoint(
    line, team, admin, add, endpoint, anthropic, serve
):
    add("judge")
    line.use(binary("kind"), HONEST)
    line.deliver(short_call("a"), call_file(*UNSURE, id="b", before=None, after=None))
    assert verdicts() == ["passed", "failed"]
    assert (regrade_in_batches(team).done, spent_today(team)) == (2, 0)

    install_starter(team, "restaurant")
    spec = scenario(input={"simulated_caller": {"goal": "Book a table."}})
    run = played(planned(team, agent_spec(serve(http_agent([("No.", [])])).url), spec, repeats=1))
    assert (run.failed, run.caller_model, run.caller_usd) == (1, "local", 0)

    install_starter_agent(team, "restaurant")
    asked = {"agent": Agent.objects.latest("pk").pk, "backend": Backend.objects.first().pk, "count": 1}
    assert "Late table" in outcome(admin, "/scenarios_app/scenario/draft/", asked).text

    schemas = [body["response_format"]["json_schema"]["schema"]["properties"] for body in endpoint.bodies]
    assert {key for schema in schemas for key in schema} >= {"kind", "answers", "say", "fault", "scenarios"}
    assert {request.headers["authorization"] for request in endpoint.requests} == {f"Bearer {KEY}"}
    assert anthropic.bodies == []


@pytest.mark.parametrize("is_listed", [False, True])
def test_a_rubric_that_names_claude_is_not_sent_there_or_passed_off(line, add, endpoint, anthropic, is_listed):
    if is_listed:
        add("judge", api="claude", url="", model="claude-haiku-4-5", key="")
    add("judge")
    line.use(binary("kind", model="claude-haiku-4-5"))
    line.deliver(short_call("a"))
    assert "claude-haiku-4-5 was not asked" in Call.objects.get().gradings.get().document
    assert (anthropic.bodies, endpoint.bodies) == ([], [])


def test_a_batch_from_before_the_choice_is_collected_and_no_call_follows_it(line, team, add, endpoint, anthropic):
    line.use(binary("kind"))
    line.deliver(call_file(*UNSURE, id="b", before=None, after=None))
    line.use(HONEST)
    anthropic.answer = at_anthropic = Batches(judge_answers())
    regrade = regrade_in_batches(team)
    sent_before = len(anthropic.bodies)
    add("judge")
    at_anthropic.ended = True
    JudgeBatch.objects.update(due_at=timezone.now())
    batches.collect_batches()
    regrade.refresh_from_db()
    assert (regrade.done, verdicts(), len(endpoint.bodies)) == (1, ["failed"], 1)
    assert not any(anthropic.bodies[sent_before:])
    assert KEY not in str([request.headers for request in anthropic.requests])


def test_another_team_keeps_claude(line, member, endpoint, anthropic):
    form = {"api": "openai_chat", "url": endpoint.url, "model": "local", "is_judge": "on"}
    member("admin", Team.objects.create(name="Rivals")).post(f"{PAGES}/add/", form)
    line.use(binary("kind"))
    line.deliver(short_call("a"))
    assert (LanguageModel.objects.count(), len(anthropic.bodies), endpoint.bodies) == (1, 1, [])


def test_a_key_goes_only_to_the_server_that_it_was_entered_for(admin, add, endpoint, serve, anthropic):
    listing = add("judge")
    row, other = LanguageModel.objects.get(), serve(any_role())
    editor = admin.get(url_of(row))
    assert KEY not in listing.text + editor.text + Credential.objects.get().sealed
    form, test = main_form(editor), f"{PAGES}/test/?model={row.pk}"
    assert "counted as free" in outcome(admin, test, form).text
    assert endpoint.requests[0].headers["authorization"] == f"Bearer {KEY}"

    outcome(admin, test, form | {"url": other.url})
    outcome(admin, test, form | {"url": other.url, "api": "claude"})
    outcome(admin, test, form | {"url": "", "api": "claude"})
    assert "has been removed" in admin.post(url_of(row), form | {"url": other.url}, follow=True).text
    outcome(admin, f"{PAGES}/test-role/?role=judge")
    headers = str([request.headers for request in other.requests])
    assert (len(other.requests), KEY in headers, "test-key" in headers) == (3, False, False)
    assert (KEY in str(anthropic.requests[0].headers), Credential.objects.count()) == (False, 0)


def test_the_test_says_what_is_wrong(admin, endpoint, monkeypatch):
    def test(**typed):
        return outcome(admin, f"{PAGES}/test/", {"api": "openai_chat", "url": endpoint.url, "model": "m", **typed}).text

    assert "Give the endpoint" in test(url="")
    assert "Give a full address" in test(url="localhost:8080")
    assert "Leave the user name and password out" in test(url="http://me:secret@127.0.0.1/")
    assert "must not hold a secret" in test(url=f"{endpoint.url}?api_key=0123456789")
    assert "It has no price" in test(model="gpt-next")
    assert "ANTHROPIC_API_KEY" in outcome(admin, f"{PAGES}/test-role/?role=caller").text
    endpoint.answer = lambda _: completion("Yes, very polite.")
    assert "not with the JSON" in test()
    monkeypatch.setattr("evaluations.net.reach.is_barred", lambda address: address == "127.0.0.1")
    assert ("always refused" in test(), len(endpoint.bodies), LanguageModel.objects.count()) == (True, 2, 0)


def test_a_role_has_one_model_and_a_model_in_use_stays(admin, add):
    add("judge", "caller")
    assert "already has a model of this name" in add(model="Local").text
    add("judge", model="larger")
    larger, local = LanguageModel.objects.all()
    assert (larger.roles, local.roles) == (["judge"], ["caller"])
    assert "is in use" in admin.post(url_of(local, "remove"), follow=True).text
    admin.post(url_of(larger), main_form(admin.get(url_of(larger))) | {"is_caller": "on"})
    admin.post(url_of(local, "remove"))
    assert (LanguageModel.objects.get(), Credential.objects.count()) == (larger, 1)


def test_a_free_judge_works_under_a_spent_cap(line, team, add):
    add("judge")
    JudgeSpend.objects.create(team=team, day=reservations.spending_day(), usd=team.judge_daily_cap_usd + 1)
    line.use(binary("kind"))
    line.deliver(short_call("a"))
    assert verdicts() == ["passed"]


def test_a_priced_judge_that_reports_no_usage_still_meets_the_cap(line, team, add, endpoint):
    add("judge")
    endpoint.answer = any_role(usage=None)
    Price.objects.create(team=team, model="local", input=20_000, output=0)
    line.use(binary("kind"))
    line.deliver(*(short_call(name) for name in "abcdef"))
    assert 0 < len(endpoint.bodies) < 6
    assert team.judge_daily_cap_usd / 2 < spent_today(team) <= team.judge_daily_cap_usd


@pytest.mark.parametrize("reports_usage", [True, False])
def test_an_agent_that_is_priced_at_zero_runs_under_a_cap(team, serve, reports_usage):
    def answer(body):
        return chat_agent()(body) | ({} if reports_usage else {"usage": None})

    install_starter(team, "restaurant")
    Price.objects.create(team=team, model="local", input=0, output=0)
    run = played(planned(team, agent_spec(serve(answer).url, "openai_chat", model="local"), repeats=3, cap_usd=1))
    assert (run.passed, run.agent_usd, run.unpriced_calls) == (3, 0, 0)


def test_a_price_of_zero_covers_audio_and_minutes_and_a_seller_is_never_taken_to_be_free():
    prices = Prices({"local": Rates(input=0, output=0)})
    assert (prices.priced(Usage(model="local", input_audio_tokens=9)).usd, prices.per_minute("local")) == (0, 0)
    assert is_self_hosted("llama-next", "https://llm.example.com/v1")
    assert not is_self_hosted("llama-next", "https://api.groq.com/openai/v1")
    assert not is_self_hosted("openai/gpt-next", "https://llm.example.com/v1")


def test_the_workbench_compares_two_judges_on_the_same_labels(line, admin, add, endpoint, anthropic):
    anthropic.answer = lambda body: judge_answers({"kind": "pass" if "Gladly" in json.dumps(body) else "fail"})(body)
    marks = {"Go away": "fail", "Hmm": "unsure"}
    endpoint.answer = any_role(lambda call: next((marks[said] for said in marks if said in call), "pass"))
    line.use(binary("kind"))
    said = ["Gladly.", "Gladly.", "Nope.", "Go away.", "Hmm."]
    line.deliver(*(short_call(f"c{number}", text) for number, text in enumerate(said)))
    metric = Metric.objects.get()
    labels = SimpleUploadedFile("labels.csv", b"call,label\nc0,pass\nc1,pass\nc2,fail\nc3,fail\nc4,fail")
    admin.post(url_of(metric, "import_labels"), {"file": labels})
    add()

    def compare(*judges):
        return admin.post(url_of(metric, "compare_judges"), {"judge": judges}, follow=True)

    judges = admin.get(url_of(metric, "workbench")).context["judges"]
    assert "two different judges" in compare("local", "local").text
    started = compare(*judges)
    assert started.context["compared"].is_running
    scoring.score_regrades()
    page = admin.get(started.redirect_chain[0][0])
    claude, local = page.context["compared"].sides
    assert (claude.agreement.rate.value, claude.agreement.rate.n, claude.right_alone, claude.unjudged) == (1, 4, 1, 0)
    assert (local.agreement.rate.value, local.wrongly_passed.value, local.unjudged) == (0.75, 0.5, 1)
    assert (claude.usd_a_thousand, local.usd_a_thousand) == (claude.regrade.judge_usd * 200, 0)
    assert all(words in page.text for words in ("each other on 75%", "Neither is shown to be better"))

    add("judge", model="chosen")
    add(api="claude", url="", model="claude-haiku-4-5", key="")
    assert "claude-haiku-4-5 was not asked" in compare("local", "claude-haiku-4-5").text
    assert Experiment.objects.count() == 2
