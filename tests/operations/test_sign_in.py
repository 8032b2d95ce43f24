"""Throttled passwords, and single sign-on against a real OpenID provider on loopback."""

import subprocess

import httpx2
import pytest
from django.contrib.auth.models import User
from django.test import Client

from portal.launcher import is_listening
from scenarios_app.models import AuditEntry, Membership
from tests.support import programs
from tests.support.servers import free_port, wait_for

EMAIL = "qa@example.com"


def test_ten_wrong_passwords_pause_that_name_from_that_address_only(member):
    user = member().user
    user.set_password("the right one")
    user.save()

    def sign_in(password, address="127.0.0.1"):
        return Client(REMOTE_ADDR=address).post("/login/", {"username": user.username, "password": password})

    assert [sign_in("wrong").status_code for _ in range(10)] == [200] * 9 + [429]
    assert "Too many wrong passwords" in sign_in("the right one").text
    assert sign_in("the right one", "127.0.0.2").status_code == 302
    assert AuditEntry.objects.filter(action="Failed to sign in").count() == 1


@pytest.fixture(scope="module")
def issuer():
    port = free_port()
    process = subprocess.Popen([programs.peer("openid") / "oidc-provider-mock", "--port", str(port)])
    wait_for(lambda: is_listening("127.0.0.1", port))
    yield f"http://127.0.0.1:{port}"
    process.terminate()
    process.wait()


@pytest.fixture
def sign_on(settings, monkeypatch, member, issuer):
    """Returns the page that someone with these claims ends on."""
    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
    settings.OIDC_ISSUER, settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET = issuer, "voiceproof", "a secret"
    member("admin").post("/scenarios_app/membership/add/", {"username": EMAIL, "role": 1})

    def through(subject="one", onward="/evaluations/run/", returning=None, **claims):
        httpx2.put(f"{issuer}/users/{subject}", json={"email": EMAIL, "email_verified": True, **claims})
        there = (client := Client()).get("/sign-on/", {"next": onward}).url
        assert "code_challenge=" in there
        back = httpx2.post(there, data={"sub": subject}).headers["location"]
        return (returning or client).get(back, follow=True)

    return through


def test_a_member_signs_on_and_is_known_by_the_subject_from_then_on(sign_on):
    assert "Use single sign-on" in Client().get("/login/").text
    (user := User.objects.get(username=EMAIL)).set_password("known to the admin")
    user.save()
    page = sign_on()
    assert (page.request["PATH_INFO"], page.context["user"]) == ("/evaluations/run/", user)
    assert not User.objects.get(pk=user.pk).has_usable_password()
    assert sign_on(email="renamed@example.com", onward="//example.com/").redirect_chain == [("/", 302)]
    assert "belongs to someone else" in sign_on("two").text
    Membership.objects.filter(user=user).delete()
    assert "not in any team" in sign_on().text


def test_an_admin_cannot_keep_a_password_to_someone_elses_name(sign_on, member):
    sent = {"username": "other@example.com", "password": "known to the admin", "role": 1}
    assert "single sign-on here" in member("admin").post("/scenarios_app/membership/add/", sent).text


def test_nobody_else_gets_in(sign_on):
    assert "did not vouch" in sign_on(email_verified=False).text
    assert "No member has" in sign_on(email="stranger@example.com").text
    assert "did not work" in sign_on(returning=Client()).text


def test_a_provider_that_is_away_or_absent_is_no_crash(db, settings):
    assert Client().get("/sign-on/").status_code == 404
    settings.OIDC_ISSUER = "http://127.0.0.1:1"
    assert "did not work" in Client().get("/sign-on/", follow=True).text
