"""Whatever is done to one of a platform's replies, a visit reads it or blames the platform."""

from copy import deepcopy

import pytest
from django.db import transaction
from hypothesis import strategies as st

from evaluations.connectors.hosted.catalogue import platforms
from evaluations.connectors.hosted.transport import Transport
from evaluations.models import ConnectedAgent, PlatformAccount
from evaluations.net.outage import Outage
from evaluations.platforms import accounts
from tests.limits.mutations import fuzz, mutated_json
from tests.support.connecting import ago, followed, production_calls


@pytest.mark.parametrize("vendor", platforms())
def test_a_visit(team, platform, monkeypatch):
    platform.add_call("call_1", ago(hours=2))
    sound, fetch = [], Transport.json

    def visit():
        with transaction.atomic():
            assert "itself broke" not in followed(team, platform, ConnectedAgent.Step.READING).trouble
            calls = production_calls()
            accounts.agents_on(PlatformAccount.objects.get())
            transaction.set_rollback(True)
        return calls

    async def note(*request):
        reply = await fetch(*request)
        sound.append(deepcopy(reply))
        return reply

    def replay(replies):
        left = deepcopy(replies)

        async def next_reply(*_):
            if not left:
                raise Outage("It has said all that it had to say.", "setup")
            return left.pop(0)

        monkeypatch.setattr(Transport, "json", next_reply)
        visit()

    def with_one_damaged(place):
        return mutated_json(sound[place]).map(lambda reply: [*sound[:place], reply, *sound[place + 1 :]])

    monkeypatch.setattr(Transport, "json", note)
    assert visit() == ["call_1"]
    fuzz(replay, sound, st.sampled_from(range(len(sound))).flatmap(with_one_damaged), 8)
