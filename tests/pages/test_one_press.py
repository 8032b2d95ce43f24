"""One press is one action. That every form has a press id is tested in test_own_team.py."""

import re
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from evaluations.models import Agent, Delivery
from portal.middleware import presses
from scenarios_app.models import ApiToken, Membership, Press, Team
from tests.support.forms import form_on
from tests.support.routes import rows  # noqa: F401

NEW_TOKEN, NEW_MEMBER = "/scenarios_app/apitoken/add/", "/scenarios_app/membership/add/"
KIM = {"username": "kim", "password": "a long password", "role": 1}


@pytest.fixture
def admin(member):
    return member("admin")


def test_a_reload_shows_the_same_token_whose_secret_is_not_stored(admin):
    form = form_on(admin.get(NEW_TOKEN))
    first, second = (re.search(r"vp_[\w-]{40,}", form.send(admin, name="CI", role=1).text)[0] for _ in range(2))
    assert (first, ApiToken.objects.count()) == (second, 1)
    assert first not in str(list(Press.objects.values()))


def test_the_token_page_keeps_the_capitals_of_its_lists_name(admin):
    page = admin.get(NEW_TOKEN).text
    assert ("API tokens" in page, "Api tokens" in page) == (True, False)


def test_the_second_press_gets_the_first_ones_redirect_and_message(admin):
    form = form_on(admin.get(NEW_MEMBER))
    first = form.send(admin, **KIM)
    del admin.cookies["messages"]  # a browser drops the answer to the first click
    assert form.send(admin, **KIM).url == first.url
    assert admin.get(first.url).text.count("was added successfully") == 1


def test_a_new_page_other_values_and_another_person_are_other_presses(admin, member):
    form = form_on(admin.get(NEW_TOKEN))
    form.send(admin, name="CI", role=1)
    form.send(admin, name="Nightly", role=1)
    form.send(member("admin"), name="CI", role=1)
    form_on(admin.get(NEW_TOKEN)).send(admin, name="CI", role=1)
    assert ApiToken.objects.count() == 4


def test_a_refused_form_is_tried_afresh(admin, member):
    form, taken = form_on(admin.get(NEW_MEMBER)), member(of=Team.objects.create(name="Other")).user
    sent = {**KIM, "username": taken.username}
    assert form.send(admin, **sent).status_code == 200
    taken.delete()
    assert form.send(admin, **sent).status_code == 302
    assert Membership.objects.filter(user__username=taken.username).exists()


def test_an_upload_is_told_apart_by_its_content_and_arrives_whole(admin, rows, settings):  # noqa: F811
    settings.FILE_UPLOAD_MAX_MEMORY_SIZE, before = 1, Delivery.objects.count()
    for content in (b"one", b"one", b"two"):
        sent = {"files": SimpleUploadedFile("calls.json", content), "_press": "same"}
        admin.post(f"/evaluations/agent/{Agent.objects.get().pk}/incoming/upload/", sent)
    assert Delivery.objects.count() == before + 2


def test_a_press_whose_process_died_is_not_done_again_and_old_ones_are_forgotten(admin, monkeypatch):
    form = form_on(admin.get(NEW_TOKEN))
    form.send(admin, name="CI", role=1)
    Press.objects.update(answer="")
    monkeypatch.setattr(presses, "LONGEST_WAIT", timedelta())
    assert (form.send(admin, name="CI", role=1).status_code, ApiToken.objects.count()) == (409, 1)
    Press.objects.update(expires_at=timezone.now() - timedelta(days=1))
    form.send(admin, name="Nightly", role=1)
    assert Press.objects.count() == 1


AT_ONCE = """
import multiprocessing, re
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from scenarios_app.models import ApiToken
(client := Client(HTTP_HOST="localhost")).force_login(User.objects.create_superuser("kim"))
client.get("/scenarios_app/apitoken/add/")
connection.close()
forks = multiprocessing.get_context("fork")
ready, shown = forks.Barrier(4), forks.Queue()

def press():
    ready.wait()
    page = client.post("/scenarios_app/apitoken/add/", {"name": "CI", "role": 1, "_press": "same"})
    shown.put(re.findall(r"vp_[\\w-]{40,}", page.text))

for _ in range(4):
    forks.Process(target=press).start()
secrets = [secret for _ in range(4) for secret in shown.get(timeout=60)]
print(json.dumps([len(secrets), len(set(secrets)), ApiToken.objects.count()]))
"""


def test_presses_in_four_processes_at_once_are_one(either):
    assert either.python(AT_ONCE) == [4, 1, 1]
