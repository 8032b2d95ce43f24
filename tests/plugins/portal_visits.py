"""What an admin does with the example plug-in. These run in a new process, which reads the entry points afresh."""

import hmac
import json

from django.contrib.auth import get_user_model
from django.test import Client

from evaluations.calls.deliveries import digest_deliveries
from evaluations.models import Agent, Call, Inbox, Metric
from evaluations.scoring.scoring import score_new_calls
from scenarios_app.models import Membership, Role, Team


def browser():
    return Client(headers={"host": "localhost"})


def admin():
    user, is_new = get_user_model().objects.get_or_create(username="plug-in-admin")
    if is_new:
        Membership.objects.create(team=Team.objects.create(name="Plug-ins"), user=user, role=Role.ADMIN)
    client = browser()
    client.force_login(user)
    return client


def page(client, path):
    response = client.get(path)
    assert response.status_code == 200, path
    return response.text


def deliver(call, secret):
    body = json.dumps(call).encode()
    signature = hmac.digest(secret, body, "sha256").hex()
    address = f"/api/v1/inbound/{Inbox.objects.get().token}/"
    return browser().post(address, body, content_type="application/json", headers={"x-proof": signature}).status_code


def with_the_plug_in(call):
    client = admin()
    assert "An agent on Acme" in page(client, "/evaluations/agent/add/")
    client.post(
        "/evaluations/agent/add/", {"name": "Desk", "connector": "acme", "url": "http://127.0.0.1:1/", "flow": "night"}
    )
    agent = Agent.objects.get()
    assert 'value="night"' in page(client, f"/evaluations/agent/{agent.pk}/change/")

    assert "At most this many words" in page(client, "/scenarios_app/scenario/add/")
    new_metric = f"/evaluations/metric/add/?kind=short_turns&agent={agent.pk}&group=agent"
    assert "At most this many words" in page(client, new_metric)
    client.post(new_metric, {"name": "Brief", "max_words": 3})
    Agent.objects.update(evaluation_enabled=True)

    incoming = f"/evaluations/agent/{agent.pk}/incoming/"
    assert 'aria-label="Set up Acme"' in page(client, incoming)
    client.post(f"{incoming}set-up/", {"vendor": "acme", "secret": "from-acme"})
    client.post(f"{incoming}set-up/", {"vendor": "acme", "settings": "", "setting-signature_header": "X-Proof"})
    assert "paste here the secret that Acme then shows" in page(client, incoming)
    answers = [deliver(call, secret) for secret in (b"another", b"from-acme", b"from-acme")]
    digest_deliveries()
    score_new_calls()
    assert "The agent said 6 words at once." in page(client, f"/evaluations/call/{Call.objects.get().pk}/change/")
    return answers


def without_it(call):
    client, agent = admin(), Agent.objects.get()
    for path in (f"agent/{agent.pk}/change", f"agent/{agent.pk}/incoming", f"metric/{Metric.objects.get().pk}/change"):
        assert "plug-in" in page(client, f"/evaluations/{path}/").replace("plug-in-admin", "")
    for path in ("agent", "metric", "call", "delivery", f"agent/{agent.pk}/evaluation"):
        page(client, f"/evaluations/{path}/")
    assert "The agent said 6 words at once." in page(client, f"/evaluations/call/{Call.objects.get().pk}/change/")
    return deliver(call, b"from-acme")
