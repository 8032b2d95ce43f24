"""Joining and leaving a team, names, and links for a new password."""

import re

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client

from scenarios_app.models import ApiToken, AuditEntry, Membership, Role, Team
from scenarios_app.teams import team_named
from tests.stored.steps import run_step
from tests.support.forms import form_on

MEMBERS, PASSWORD = "/scenarios_app/membership/", "a long password"


@pytest.fixture(autouse=True)
def _quick_hashes(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


@pytest.fixture
def admin(member):
    return member("admin")


def sign_in(name, password=PASSWORD):
    return Client().post("/login/", {"username": name, "password": password}).status_code


def page_of(user, team):
    return f"{MEMBERS}{Membership.objects.get(user=user, team=team).pk}/"


def trail(client, user):
    entries = client.get("/scenarios_app/auditentry/?kind__exact=sign_in").context["cl"].result_list
    return [entry.action for entry in entries if entry.user == user][::-1]


@pytest.mark.django_db(transaction=True)
def test_a_token_follows_its_makers_role_and_ends_when_they_leave_and_the_trail_says_so(team, admin, member):
    maker = member("admin")
    secret = re.search(r"vp_[\w-]{40,}", maker.post("/scenarios_app/apitoken/add/", {"name": "CI", "role": 2}).text)[0]
    api, page = Client(headers={"Authorization": f"Bearer {secret}"}), page_of(maker.user, team)
    admin.post(f"{page}change/", {"role": 1})
    assert (api.get("/api/v1/runs").status_code, api.post("/api/v1/scenarios").status_code) == (200, 403)
    assert "stop working too: CI" in admin.get(f"{page}delete/").text
    admin.post(f"{page}delete/", {"post": "yes"})
    assert (api.get("/api/v1/runs").status_code, ApiToken.objects.count()) == (401, 0)
    token, name = f"“CI” (Author, begins with {secret[:8]})", f"member “{maker.user}”"
    assert [entry.detail for entry in AuditEntry.objects.filter(kind="change").order_by("pk")] == [
        f"API token “CI”; Made {token}",
        f"{name}; Role: Viewer (was Admin)",
        f"{name}; Role: Viewer; Revoked API token {token}",
    ]


def test_the_token_of_someone_who_left_before_the_upgrade_is_refused_for_good(team, admin):
    token = ApiToken(team=team, name="CI", made_by=User.objects.create_user("gone"))
    secret = token.mint()
    token.save()
    assert Client().get("/api/v1/runs", headers={"Authorization": f"Bearer {secret}"}).status_code == 401
    admin.post(f"{MEMBERS}add/", {"username": "gone", "same_person": "gone", "role": 3})
    assert not ApiToken.objects.exists()


def test_a_team_sees_what_someone_did_while_a_member_and_only_that(team, admin, member):
    other = Team.objects.create(name="Other")
    kim = member(of=other)
    membership = Membership.objects.create(team=team, user=kim.user)
    kim.post("/logout/")
    assert [sign_in(name, "wrong") for name in [kim.user.username, kim.user.username.upper()] * 5][-1] == 429
    membership.delete()
    kim.force_login(kim.user)
    assert sorted(trail(admin, kim.user)) == ["Failed to sign in", "Locked out", "Signed out"]
    assert trail(member("admin", of=other), kim.user).count("Signed in") == 2


@pytest.mark.parametrize(("name", "typed"), [("o'brien@example.com", "O’Brien@Example.com"), ("Émile", "éMILE")])
def test_a_user_name_is_one_name_in_any_case(admin, name, typed):
    assert admin.post(f"{MEMBERS}add/", {"username": name, "password": PASSWORD, "role": 1}).status_code == 302
    assert sign_in(typed) == 302
    assert "in the team already" in admin.post(f"{MEMBERS}add/", {"username": typed, "role": 1}).text


def test_stored_user_names_that_differ_only_in_case_each_keep_their_account(team, admin):
    for name in ("kim", "Kim"):
        Membership.objects.create(team=team, user=User.objects.create_user(name, password=name + PASSWORD))
    assert [sign_in(name, name + PASSWORD) for name in ("kim", "Kim", "KIM")] == [302, 302, 200]
    assert "Several accounts" in admin.post(f"{MEMBERS}add/", {"username": "KIM", "password": PASSWORD, "role": 1}).text


def test_a_team_name_is_one_name_in_any_case(team, admin):
    other = Team.objects.create(name="Équipe")
    assert team_named("éQUIPE") == other
    assert "There is a team called" in admin.post(f"/scenarios_app/team/{team.pk}/change/", {"name": "équipe"}).text


def test_someone_elses_name_is_added_only_after_a_question_that_names_no_other_team(team, admin, member):
    kim = member(of=Team.objects.create(name="Rivals")).user
    sent = {"username": kim.username.upper(), "role": 1}
    for answer in ("", "someone-else"):
        asked = admin.post(f"{MEMBERS}add/", {**sent, "same_person": answer}).text
        assert ("outside this team" in asked, "Rivals" in asked, kim.memberships.count()) == (True, False, 1)
    admin.post(f"{MEMBERS}add/", {**sent, "same_person": kim.username})
    assert kim.memberships.count() == 2


def link_for(user, team, admin):
    found = re.search(r'/new-password/[^"]+', admin.post(f"{page_of(user, team)}password-link/").text)
    return found and found[0]


def test_a_link_sets_a_password_once_and_ends_a_lock_out_and_old_sessions(team, admin, member):
    kim, visitor = member(), Client()
    assert [sign_in(kim.user.username) for _ in range(10)][-1] == 429
    link = link_for(kim.user, team, admin)
    form = form_on(visitor.get(link, follow=True))
    assert "too short" in form.send(visitor, new_password1="short", new_password2="short").text
    form.send(visitor, new_password1=PASSWORD, new_password2=PASSWORD)
    assert "no longer works" in Client().get(link, follow=True).text
    assert (sign_in(kim.user.username), kim.get("/").status_code) == (302, 302)
    assert "Set a new password" in trail(admin, kim.user)
    assert AuditEntry.objects.get(action="Member: password link").team == team


def test_a_link_never_opens_more_than_its_maker_can(team, admin, member):
    kim, other = member().user, Team.objects.create(name="Other")
    link = link_for(kim, team, admin)
    Membership.objects.create(team=other, user=kim)
    assert "no longer works" in Client().get(link, follow=True).text
    assert link_for(kim, team, admin) is None
    Membership.objects.create(team=other, user=admin.user, role=Role.ADMIN)
    assert link_for(kim, team, admin)
    User.objects.filter(pk=kim.pk).update(is_superuser=True)
    assert link_for(kim, team, admin) is None


def test_the_upgrade_numbers_teams_whose_names_differ_only_in_case(db):
    connection.cursor().execute("DROP INDEX one_team_a_name")
    Team.objects.bulk_create(Team(name=name) for name in ("alpha", "Alpha", "ALPHA (2)", "Beta"))
    run_step("scenarios_app", "number_teams_of_one_name")
    assert [team.name for team in Team.objects.order_by("pk")] == ["alpha (3)", "Alpha", "ALPHA (2)", "Beta"]
    assert "is now “alpha (3)”" in AuditEntry.objects.get().detail


def test_the_upgrade_shows_stored_sign_ins_to_the_teams_of_their_time(team):
    sign_ins = []
    for move in ("Member: add", "Member: delete", "Run: delete"):
        sign_ins.append(AuditEntry.objects.create(kind="sign_in", who="kim", action="Signed in"))
        AuditEntry.objects.create(kind="change", team=team, action=move, detail="member “kim”")
    run_step("scenarios_app", "show_sign_ins_to_their_teams")
    assert [list(entry.shown_to.all()) for entry in sign_ins] == [[], [team], []]
