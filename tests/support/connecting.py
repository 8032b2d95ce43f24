"""Connecting a stand-in platform through the portal's pages, and doing the worker's part in this process."""

from datetime import timedelta

from django.utils import timezone

from evaluations.models import Call, ConnectedAgent, PlatformAccount
from evaluations.platforms import accounts, syncing
from scenarios_app.admin.base import url_of
from tests.support.elevenlabs import ElevenLabs
from tests.support.hosted import AGENT_ID, AGENT_NAME
from tests.support.retell import Retell
from tests.support.vapi import Vapi

STAND_INS = {"elevenlabs": ElevenLabs, "retell": Retell, "vapi": Vapi}
ADD = "/evaluations/platformaccount/add/"


def ago(**span):
    return (timezone.now() - timedelta(**span)).replace(microsecond=0)


def enter_key(admin, platform, **more):
    return admin.post(ADD, {"platform": platform.vendor, "key": platform.key, "address": platform.url, **more})


def pick(admin, platform, **more):
    url = url_of(PlatformAccount.objects.get(), "connect_an_agent")
    return admin.post(url, {"picked": AGENT_ID, "connector": f"{platform.vendor}_text", **more})


def connected(admin, platform, **more):
    enter_key(admin, platform)
    pick(admin, platform, **more)
    return visited()


def followed(team, platform, step=ConnectedAgent.Step.READY):
    """As `connected`, but quicker, since it uses no page and, at its last step, is given no scorecard or suite."""
    accounts.save(account := PlatformAccount(team=team, platform=platform.vendor, address=platform.url), platform.key)
    names = {"external_id": AGENT_ID, "name": AGENT_NAME, "connector": f"{platform.vendor}_text"}
    account.agents.create(team=team, step=step, **names)
    return visited()


def visited():
    accounts.pull_now(ConnectedAgent.objects.all())
    syncing.sync_platforms()
    return ConnectedAgent.objects.get()


def production_calls():
    return sorted(Call.objects.filter(kind=Call.Kind.PRODUCTION).values_list("external_id", flat=True))
