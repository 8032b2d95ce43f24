"""Making and ending a SIP call, against a stand-in on this host."""

import asyncio
from contextlib import asynccontextmanager
from functools import wraps

import pytest
import uvloop

from evaluations.connectors.sip import signalling, transaction
from evaluations.connectors.sip.call import Call, Ending
from evaluations.connectors.sip.route import route_to
from evaluations.connectors.sip.settings import SipSettings
from evaluations.net import reach
from evaluations.net.outage import Outage
from tests.support.voice_agents.sip import PASSWORD, USER, Manner, SipServer

LOUD = b"\x00\x20" * 160
SIGN_IN = {"username": USER, "password": PASSWORD}


class Line:
    def __init__(self, manner):
        self.server, self.far_ends, self.tasks = SipServer(self._carry, manner), asyncio.Queue(), []

    def _carry(self, far_end):
        self.far_ends.put_nowait(far_end)
        self.tasks.append(asyncio.create_task(far_end.carry()))

    async def new_call(self, **settings):
        settings = SipSettings(**{"url": self.url, **settings})
        return Call(settings, await route_to(settings.first_hop, "The desk", settings.advertised_address))

    async def answered(self, **settings):
        call = await self.new_call(**settings)
        await call.dial({"X-Site": "harbour"})
        far_end = await self.far_ends.get()
        await far_end.ready.wait()
        return call, far_end


@asynccontextmanager
async def line(transport="udp", **manner):
    made = Line(Manner(**manner))
    made.url = await made.server.start(transport)
    async with asyncio.timeout(30):
        yield made
    made.server.close()


def on_a_loop(test):
    @wraps(test)
    def run(*arguments, **named):
        uvloop.run(test(*arguments, **named))

    return run


async def next_event(call):
    while isinstance(arrival := await call.arrivals.get(), bytes):
        pass
    return arrival


@pytest.mark.parametrize("transport", ["udp", "tcp"])
@pytest.mark.parametrize("challenges", [(401,), (407,), (407, 401)])
@on_a_loop
async def test_signing_in_keeps_our_headers_and_acknowledges_each_challenge(transport, challenges):
    async with line(transport, challenges=challenges) as made:
        call, far_end = await made.answered(**SIGN_IN)
        assert await call.hang_up()
    assert far_end.request.get_header("X-Site") == "harbour"
    assert {ack.cseq.seq for ack in made.server.received("ACK")} == set(range(1, len(challenges) + 2))
    assert made.server.received("BYE")[0].cseq.seq == len(challenges) + 2
    assert not any(PASSWORD in request.serialize() for request in made.server.requests)


@pytest.mark.parametrize(
    ("manner", "settings", "words", "kind", "invites"),
    [
        ({"challenges": (407,)}, {**SIGN_IN, "password": "wrong"}, "refused the sign-in", "setup", 2),
        ({"challenges": (401,)}, {}, "refused the sign-in", "setup", 1),
        ({"status": 486}, {}, "was busy", "unavailable", 1),
        ({"status": 480}, {}, "did not answer", "unavailable", 1),
        ({"status": 302}, {}, "redirected", "rejected", 1),
        ({"status": 603}, {}, "declined", "rejected", 1),
    ],
)
@on_a_loop
async def test_a_call_that_is_not_put_through_says_why(manner, settings, words, kind, invites):
    async with line(**manner) as made:
        with pytest.raises(Outage, match=words) as raised:
            await made.answered(**settings)
    assert (raised.value.kind, len({each.cseq.seq for each in made.server.received("INVITE")})) == (kind, invites)


@on_a_loop
async def test_a_call_that_only_rings_is_cancelled(monkeypatch):
    async with line(status=180) as made:
        call = await made.new_call()
        monkeypatch.setattr(signalling, "FIRST_REPLY_SECONDS", 1)
        monkeypatch.setattr(signalling, "RING_SECONDS", 0)
        with pytest.raises(Outage, match=r"no answer|no reply"):
            await call.dial({})
    assert made.server.received("CANCEL")[0].via[0].branch == made.server.received("INVITE")[0].via[0].branch


@on_a_loop
async def test_a_call_that_is_answered_just_as_its_run_is_stopped_is_hung_up():
    async with line(status=180, answers_when_cancelled=True) as made:
        dialling = asyncio.create_task((await made.new_call()).dial({}))
        far_end = await made.far_ends.get()
        dialling.cancel()
        await asyncio.gather(dialling, return_exceptions=True)
    assert far_end.is_over.is_set()


@on_a_loop
async def test_lost_requests_are_sent_again(monkeypatch):
    monkeypatch.setattr(transaction, "FIRST_WAIT_SECONDS", 0.02)
    async with line(ignores=("INVITE", "BYE")) as made:
        call, far_end = await made.answered()
        assert await call.hang_up()
    assert far_end.is_over.is_set()


@on_a_loop
async def test_early_media_is_not_heard():
    async with line(early_media=LOUD * 5) as made:
        call, _ = await made.answered()
        assert not any(await call.arrivals.get())
        await call.hang_up()


@pytest.mark.parametrize("audio_type", [0, 8])
@on_a_loop
async def test_audio_and_keys_go_in_the_types_that_the_far_end_chose(audio_type):
    async with line(audio_type=audio_type, key_type=96) as made:
        call, far_end = await made.answered()
        pressing = asyncio.create_task(call.media.press("11#"))
        while not pressing.done():
            call.media.send(LOUD)
            await asyncio.sleep(0)
        assert [await far_end.cues.get() for _ in range(3)] == ["1", "1", "#"]
        assert far_end.audio[1] == pytest.approx(LOUD[1], abs=1)
        assert sum(packet.marker for packet in far_end.packets if packet.payload_type == 96) == 3
        await call.hang_up()


@on_a_loop
async def test_a_request_that_comes_twice_is_answered_twice_and_acted_on_once():
    async with line() as made:
        call, far_end = await made.answered()
        await far_end.ask("INFO", "Signal=11\r\nDuration=160", times=2, Content_Type="application/dtmf-relay")
        held = await far_end.ask("INVITE", far_end.description("sendonly"))
        await far_end.ask("BYE", Reason="Q.850;cause=16")
        assert [await next_event(call), await next_event(call)] == ["#", Ending.HANG_UP]
        await call.hang_up()
    assert "a=recvonly" in held.text
    assert not made.server.received("BYE")


@on_a_loop
async def test_a_number_goes_to_the_trunk_from_the_advertised_address():
    async with line(sends_silence=False) as made:
        trunk = f"127.0.0.1:{made.server.port}"
        settings = {"proxy": trunk, "caller_id": "+1 202 555 0100", "advertised_address": "127.0.0.2"}
        call, far_end = await made.answered(url="+1 (202) 555-0143", **settings)
        assert call.media._socket.get_extra_info("sockname")[0] == "127.0.0.1"
        await call.hang_up()
    invite = far_end.request
    assert (invite.uri, invite.from_addr.uri.user) == (f"sip:+12025550143@{trunk};user=phone", "+12025550100")
    assert (invite.contact[0].uri.host, "c=IN IP4 127.0.0.2" in invite.text) == ("127.0.0.2", True)


@on_a_loop
async def test_a_barred_address_is_neither_called_nor_sent_audio(monkeypatch):
    monkeypatch.setattr(reach, "is_barred", lambda address: address == "127.0.0.2")
    async with line(media_host="127.0.0.2") as made:
        with pytest.raises(Outage, match="always refused"):
            await made.answered()
        assert made.server.received("BYE")
        monkeypatch.setattr(reach, "is_barred", lambda address: True)
        with pytest.raises(Outage, match="always refused"):
            await made.new_call()


@on_a_loop
async def test_many_calls_at_once_each_have_their_own_line():
    async with line() as made:
        answered = await asyncio.gather(*(made.answered() for _ in range(30)))
        assert all(await asyncio.gather(*(call.hang_up() for call, _ in answered)))
    assert len({bye.call_id for bye in made.server.received("BYE")}) == 30
