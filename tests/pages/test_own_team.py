"""A page keeps to the team that it was opened in, whatever another tab does."""

import re
from pathlib import Path

import pytest
from django.conf import settings
from django.db import transaction

from scenarios_app.models import ApiToken, AuditEntry, Membership, Role, Team
from tests.support.forms import Page, form_on
from tests.support.routes import routes, rows, visit  # noqa: F401

NEW_TOKEN = "/scenarios_app/apitoken/add/"


@pytest.fixture
def other(team):
    return Team.objects.create(name="Other")


@pytest.fixture
def both(member, other):
    """An admin of two teams, who is working in the first."""
    client = member("admin")
    Membership.objects.create(team=other, user=client.user, role=Role.ADMIN)
    return client


def switch(client, team):
    return client.post(f"/scenarios_app/team/{team.pk}/switch/")


def test_every_form_has_its_team_and_a_press_id_and_every_address_keeps_the_team(team, rows, both):  # noqa: F811
    forms = 0
    for name, path in [*routes(), ("index", "/")]:
        with transaction.atomic():
            response = both.get("/") if name == "index" else visit(both, path, rows)
            transaction.set_rollback(True)
        if response.status_code == 302:
            assert response.url.startswith(f"/t/{team.pk}/"), name
        if response.status_code != 200 or response.has_header("Content-Disposition") or response.streaming:
            continue
        page = Page(response)
        assert "<html" not in response.text or "voiceproof/requests.js" in response.text or "report" in name, name
        for form in (form for form in page.forms if form.method == "post"):
            assert (form.hidden["_team"], len(form.hidden["_press"])) == (str(team.pk), 32), name
            forms += 1
        ours = [address for address in page.addresses if address.startswith("/") and not address.startswith("/api/")]
        assert [address for address in ours if not address.startswith(f"/t/{team.pk}/")] == [], name
    assert forms > 60


def test_no_template_or_script_sends_in_a_way_that_is_not_stamped():
    forms = [
        (file, form)
        for file in Path(settings.ASSETS, "templates").rglob("*.html")
        for form in re.findall(r'<form[^>]*method="post".*?</form>', file.read_text(), re.DOTALL)
    ]
    scripts = list(Path(settings.ASSETS, "static").rglob("*.js"))
    assert len(forms) > 20
    assert len(scripts) > 3
    assert [file for file, form in forms if "{% csrf_token %}" not in form] == []
    assert [file for file in scripts if re.search("XMLHttpRequest|sendBeacon", file.read_text())] == []


def test_a_form_opened_before_there_was_a_second_team_keeps_its_own(team, other, member):
    client = member("admin")
    form = form_on(client.get(NEW_TOKEN))
    Membership.objects.create(team=other, user=client.user, role=Role.ADMIN)
    assert switch(client, other).url == f"/t/{other.pk}/"
    form.send(client, name="From a form", role=1)
    client.post(NEW_TOKEN, {"name": "From a script", "role": 1}, headers={"X-Team": str(team.pk)})
    client.post(NEW_TOKEN, {"name": "Plain", "role": 1})
    assert [token.team for token in ApiToken.objects.order_by("pk")] == [team, team, other]


def test_a_form_of_a_team_that_one_has_left_does_nothing(team, both):
    form = form_on(both.get(NEW_TOKEN))
    Membership.objects.filter(team=team).delete()
    for address in (form.action, NEW_TOKEN):
        refused = both.post(address, {**form.hidden, "name": "CI", "role": 1})
        assert (refused.status_code, "not in this team" in refused.text) == (403, True)
    assert not ApiToken.objects.exists()
    assert both.post(f"/t/{team.pk}/logout/").url == "/"


def test_the_role_is_the_one_in_the_pages_team(other, both):
    Membership.objects.filter(team=other).update(role=Role.VIEWER)
    assert both.post(f"/t/{other.pk}{NEW_TOKEN}", {"name": "CI", "role": 3}).status_code == 403


def test_a_link_to_another_of_ones_teams_opens_there_and_moves_no_other_tab(team, other, rows, both):  # noqa: F811
    switch(both, other)
    for link in [
        f"/evaluations/run/{rows['run']}/change/",
        f"/evaluations/call/?kind=production&agent={rows['agent']}",
        f"/evaluations/run/compare/?baseline={rows['run']}&runs={rows['run']}",
        f"/t/{team.pk}/evaluations/run/",
    ]:
        response = both.get(link)
        assert (response.status_code, response.wsgi_request.team) == (200, team), link
    assert both.get("/").wsgi_request.team == other


def test_a_link_keeps_its_team_through_signing_in_and_only_pages_have_one(team, both, client):
    assert client.get(f"/t/{team.pk}/evaluations/run/").url == f"/login/?next=/t/{team.pk}/evaluations/run/"
    assert both.get(f"/t/{team.pk}/api/v1/runs").status_code == 404


@pytest.mark.django_db(transaction=True)
def test_a_teams_settings_go_in_its_own_trail(other, both):
    both.post(f"/scenarios_app/team/{other.pk}/change/", {"name": "Renamed", "masks": "on"})
    assert AuditEntry.objects.get(kind="change").team == other
