"""Every route of the site, and a row of each model to visit it with."""

import re

import pytest
from django.contrib.admin import site
from django.urls import get_resolver
from django.utils import timezone

from evaluations.audio.stored import Audio
from evaluations.authoring.starters import install_starter
from evaluations.calls import recordings
from evaluations.calls.receiving import receive
from evaluations.models import (
    Agent,
    Alert,
    Call,
    Channel,
    ConnectedAgent,
    Delivery,
    Insight,
    LanguageModel,
    Metric,
    PlatformAccount,
    Price,
    Regrade,
    Review,
    Run,
    Schedule,
    Take,
    Topic,
    Watch,
)
from evaluations.scoring.scorecards import install_starter_metrics
from evaluations.storage import audio_files
from scenarios_app import publishing
from scenarios_app.models import ApiToken, Backend, Membership, ReferenceDocument, Scenario, Suite, Team
from scenarios_app.spec.documents import ReferenceText
from tests.support.playing import agent_spec, planned, played
from tests.support.services import http_agent

MODELS = {
    model._meta.model_name: model
    for model in (
        Agent,
        Delivery,
        Metric,
        Regrade,
        Call,
        Price,
        LanguageModel,
        Run,
        Backend,
        Membership,
        Scenario,
        Suite,
        Team,
        Alert,
        Channel,
        Schedule,
        Watch,
        ApiToken,
        Review,
        ReferenceDocument,
        PlatformAccount,
        ConnectedAgent,
        Insight,
        Topic,
    )
}
# The other routes: an address, and the statuses that a stranger and then any member get.
SITE = {
    "index": ("/", 302, 200),
    "login": ("/login/", 200, 302),
    "logout": ("/logout/", 302, 405),
    "password_change": ("/password_change/", 302, 200),
    "password_change_done": ("/password_change/done/", 302, 200),
    "jsi18n": ("/jsi18n/", 302, 200),
    "app_list": ("/evaluations/", 302, 302),
    "search": ("/search/?s=Secret&extended=1", 302, 200),
    "autocomplete": ("/autocomplete/?app_label=scenarios_app&model_name=suite&field_name=scenarios", 302, 200),
    "view_on_site": ("/r/1/1/", 302, 404),
    "tools": ("/tools/forged/tool", 405, 405),
    "inbound": ("/api/v1/inbound/forged/", 405, 405),
    "inbound_with_no_slash": ("/api/v1/inbound/forged", 405, 405),
    "traces": ("/api/v1/traces", 405, 405),
    "plotly": ("/plotly-1.min.js", 200, 200),
    "api_docs": ("/api/v1/docs", 200, 200),
    "health": ("/healthz", 200, 200),
    "readiness": ("/readyz", 200, 200),
    "metrics": ("/metrics", 404, 404),
    "new_password": ("/new-password/1/MQ/forged/", 200, 200),
    "sign_on": ("/sign-on/", 404, 404),
    "sign_on_return": ("/sign-on/return/", 404, 404),
}


def registered_models():
    """The pages register themselves when the URLs are loaded, which may not have happened yet."""
    assert get_resolver().url_patterns
    return set(site._registry)


def routes():
    found = list(_named(get_resolver().url_patterns, ""))
    assert len(found) > 100, "A test that walks the routes would pass with none."
    return found


def _named(patterns, prefix):
    for entry in patterns:
        if getattr(entry, "namespace", "") == "api":  # tests/api walks those
            continue
        if hasattr(entry, "url_patterns"):
            yield from _named(entry.url_patterns, prefix + str(entry.pattern))
        elif entry.name and entry.name not in SITE:
            yield entry.name, prefix + str(entry.pattern)
        elif not entry.name:  # only Django's own redirects have no name
            assert entry.callback.__module__.startswith("django."), entry


@pytest.fixture
def rows(team, member, serve):
    install_starter(team, "restaurant")
    played(planned(team, agent_spec(serve(http_agent()).url, name="Secret agent"), repeats=1))
    Price.objects.create(team=team, model="m", input=1, output=1)
    LanguageModel.objects.create(team=team, model="Secret agent", api="claude")
    member("viewer")
    install_starter_metrics(team)
    receive(Agent.objects.get(), "upload", b"Secret agent")
    Regrade.objects.create(team=team, title="Secret agent", planned=1)
    recordings.attach_if_missing(Call.objects.get(), Audio(b"Secret agent", 1000, [[1], [1]]))
    file = audio_files.save_file(team.pk, b"Secret agent", "flac")
    Take.objects.create(pk=1, team=team, scenario=Scenario.objects.order_by("pk").first(), file=file, duration_ms=1)
    ours = {"team": team, "agent": Agent.objects.get()}
    Schedule.objects.create(**ours, name="Secret agent", suite=Suite.objects.get(), cron="0 2 * * *", concurrency=1)
    Alert.objects.create(**ours, title="Secret agent", opened_at=timezone.now())
    Topic.objects.create(**ours, given_name="Secret agent")
    Insight.objects.get_or_create(**ours)
    Watch.objects.create(**ours, figure="latency", limit=1)
    account = PlatformAccount.objects.create(team=team, platform="vapi", address="http://127.0.0.1:9")
    ConnectedAgent.objects.create(**ours, account=account, name="Secret agent", step=ConnectedAgent.Step.READY)
    Channel.objects.create(team=team, name="Secret agent")
    ApiToken.objects.create(team=team, name="Secret agent")
    Review.objects.create(team=team, call=Call.objects.get())
    publishing.publish(ReferenceDocument(team=team), ReferenceText(name="Secret agent", text="Secret agent"))
    first = {name: model.objects.order_by("pk").first().pk for name, model in MODELS.items()}
    return first | {"metric": Metric.objects.filter(kind="judge").first().pk}


def address(path, rows):
    return "/" + (
        re.sub(r"<\w+:(pk|object_id)>", str(rows.get(path.split("/")[1])), path)
        .replace("<int:number>", "1")
        .replace("<int:take>", "1")
        .replace("<slug:kind>", "said")
    )


def visit(client, path, rows):
    response = client.get(address(path, rows))
    return client.post(address(path, rows)) if response.status_code == 405 else response
