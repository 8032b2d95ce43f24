"""The WebRTC transport and Pipecat's signalling, with no speech."""

import asyncio
import hmac
import random
import re
import sys
import threading
from contextlib import asynccontextmanager
from types import SimpleNamespace

import numpy as np
import pytest
from aioice import stun

from evaluations.audio import keypad
from evaluations.audio.sound import to_pcm
from evaluations.connectors.agent import AgentSpec
from evaluations.connectors.base import Brief, TrialLink
from evaluations.connectors.catalogue import connector_class
from evaluations.connectors.signing import SIGNATURE
from evaluations.connectors.webrtc import ice, opus, peer
from evaluations.connectors.webrtc.pipecat import PipecatConnector, PipecatSettings
from evaluations.connectors.webrtc.playout import MOST_BEHIND_SECONDS, Playout
from evaluations.connectors.webrtc.session import RATE, IceServer
from evaluations.net.outage import Outage
from evaluations.net.outbound import Closed, Http
from evaluations.simulation.plan import Plan
from evaluations.simulation.trial_loop import TrialLoop
from scenarios_app.spec.base import BadInput, parse
from tests.support.webrtc import FRAME_BYTES, FRAME_SECONDS, FarEnd

LOUD, QUIET = (to_pcm(np.full(FRAME_BYTES // 2, level, np.float32)) for level in (0.2, 0.004))
ANSWER = {"sessionId": "a/b", "sdp": "v=0"}


@asynccontextmanager
async def both_ends(*servers):
    ours, theirs = peer.Peer("The bot", await ice.configuration(servers), "chat", is_on_this_host=True), FarEnd()
    try:
        yield ours, theirs
    finally:
        await asyncio.gather(ours.close(), theirs.close())


def test_keys_and_messages_cross_and_a_hang_up_leaves_nothing_running():
    async def call():
        async with both_ends() as (ours, theirs):
            theirs.sends_silence = False
            await ours.connect(theirs.answer)
            tones = to_pcm(keypad.sound_of("147*2580369#", RATE))
            for start in range(0, len(tones), FRAME_BYTES):
                ours.outgoing.send(tones[start : start + FRAME_BYTES].ljust(FRAME_BYTES, b"\0"))
            heard = b"".join([await theirs.arrivals.get() for _ in range(0, len(tones), FRAME_BYTES)])
            assert keypad.KeyReader(RATE).feed(heard) == "147*2580369#"
            theirs.send("hello")
            assert await ours.receive() == "hello"
            await theirs.close()
            with pytest.raises(Closed):
                await ours.receive()

    asyncio.run(call())
    assert "audio-decoder" not in [thread.name for thread in threading.enumerate()]


@pytest.mark.parametrize(
    ("spoil", "kind", "cause"),
    [
        (lambda sdp: "<html>", "unreadable", "not a WebRTC answer"),
        (lambda sdp: sdp.replace("opus/48000/2", "G729/8000"), "unreadable", "Opus"),
        (lambda sdp: re.sub("a=ice-pwd:.*", "a=ice-pwd:" + "x" * 22 + "\r", sdp), "unreachable", "UDP"),
    ],
)
def test_an_answer_that_leads_nowhere_is_an_outage(monkeypatch, spoil, kind, cause):
    monkeypatch.setattr(peer, "CONNECT_SECONDS", 0.2)

    async def call():
        async with both_ends() as (ours, theirs):

            async def exchange(offer):
                return spoil(await theirs.answer(offer))

            await ours.connect(exchange)

    with pytest.raises(Outage, match=cause) as caught:
        asyncio.run(call())
    assert caught.value.kind == kind


def test_media_goes_to_no_barred_address_and_to_no_name():
    def candidates(*addresses):
        return "".join(f"a=candidate:1 1 udp 1 {address} 9 typ host\r\n" for address in addresses)

    barred = candidates("169.254.0.1", "fe80::1", "::ffff:169.254.0.1", "224.0.0.1", "bot.local")
    allowed = candidates("127.0.0.1", "10.0.0.1", "::1")
    assert ice.without_barred_candidates(f"v=0\r\n{barred}{allowed}") == f"v=0\r\n{allowed}"


def test_only_the_ice_servers_that_were_named_are_used():
    assert asyncio.run(ice.configuration([])).iceServers == []
    (server,) = asyncio.run(ice.configuration([IceServer("quic:x"), IceServer("turn:127.0.0.1", "a", "b")])).iceServers
    assert (server.urls, server.username, server.credential) == ("turn:127.0.0.1", "a", "b")
    with pytest.raises(Outage, match="always refused"):
        asyncio.run(ice.configuration([IceServer("stun:169.254.0.1")]))


class StunServer(asyncio.DatagramProtocol):
    def connection_made(self, transport):
        self.transport = transport

    def datagram_received(self, data, sender):
        reply = stun.Message(stun.Method.BINDING, stun.Class.RESPONSE, stun.parse_message(data).transaction_id)
        reply.attributes["XOR-MAPPED-ADDRESS"] = self.transport.get_extra_info("sockname")
        self.transport.sendto(bytes(reply), sender)


def test_the_address_that_a_stun_server_sees_is_offered():
    async def call():
        server, _ = await asyncio.get_running_loop().create_datagram_endpoint(StunServer, ("127.0.0.1", 0))
        port = server.get_extra_info("sockname")[1]
        async with both_ends(IceServer(f"stun:127.0.0.1:{port}")) as (ours, theirs):

            async def exchange(offer):
                assert f"127.0.0.1 {port} typ srflx" in offer
                return await theirs.answer(re.sub("a=candidate.*srflx.*\n", "", offer))

            await ours.connect(exchange)
        server.close()

    asyncio.run(call())


def test_packets_are_counted_across_the_wrap_and_stale_ones_are_left_out():
    audio = opus.IncomingAudio(SimpleNamespace(), print)
    packets = audio.packets
    for number in (65_534, 65_535, 65_535, 2, 1, 3):
        audio.add(SimpleNamespace(ssrc=1, sequence_number=number, payload=b""))
    assert (packets.received, packets.lost, packets.most_lost_in_a_row) == (4, 2, 2)


@pytest.mark.parametrize("seed", range(20))
def test_late_audio_is_made_up_for_in_the_next_pause_and_no_speech_is_left_out(seed):
    dice, playout, now = random.Random(seed), Playout(RATE), 0
    stream = [LOUD] * 20 + [QUIET] * 4 + [LOUD] * 20 + [QUIET] * 60
    stalled_at, stall = dice.randrange(40), dice.uniform(0.05, 0.9)
    played = []
    for number, frame in enumerate(stream):
        now = max(now, number * FRAME_SECONDS + stall * (number == stalled_at))
        played.append(playout.admits(frame, now))
    assert all(played[:44])
    assert playout.behind(now) <= MOST_BEHIND_SECONDS + FRAME_SECONDS


def signalled(url, **settings):
    """Returns the ICE servers that would be used."""

    async def signal():
        connector, http = (
            PipecatConnector(PipecatSettings(routes_tools=True, url=url, key="sesame", **settings)),
            Http(),
        )
        await connector.start(http)
        session = connector.open(Brief({}, []), TrialLink("trial", lambda _: "tools", None), None)
        try:
            servers = await session.prepare()
            await session.exchange("offer")
        finally:
            await http.close()
        return servers

    return asyncio.run(signal())


@pytest.mark.parametrize(
    ("path", "requested"),
    [
        ("", ["/start", "/sessions/a%2Fb/api/offer"]),
        ("/client/", ["/start", "/sessions/a%2Fb/api/offer"]),
        ("/v1/desk/start?x=1", ["/v1/desk/start?x=1", "/v1/desk/sessions/a%2Fb/api/offer?x=1"]),
        ("/api/offer", ["/api/offer"]),
    ],
)
def test_any_address_of_a_bot_leads_to_its_offer_endpoint(serve, path, requested):
    service = serve(lambda body: ANSWER)
    assert signalled(service.url + path) == []
    assert [request.raw_path for request in service.requests] == requested
    assert {request.headers["Authorization"] for request in service.requests} == {"Bearer sesame"}
    ours = {"conversation_id": "trial", "tools_url": "tools", "context": {}, "voiceproof_routed": True}
    assert service.bodies[-1]["request_data"] == ours


def test_ice_servers_come_from_the_settings_and_the_runner_and_its_public_default_is_declined(serve):
    service = serve(lambda body: ANSWER | {"iceConfig": {"iceServers": [{"urls": ["stun:a.test", "stun:b.test"]}]}})
    servers = signalled(service.url, ice_servers=["turn:c.test"], turn_username="u", turn_password="p")
    assert servers == [IceServer("turn:c.test", "u", "p"), IceServer("stun:a.test"), IceServer("stun:b.test")]
    assert service.bodies[0]["enableDefaultIceServers"] is False


def test_only_the_turn_password_must_be_entered_again_for_another_turn_server():
    bot = {"name": "Bot", "connector": "webrtc", "url": "http://localhost:7860"}
    one, other = (AgentSpec(**bot, ice_servers=[url]).secret_audiences() for url in ("turn:a.test", "turn:b.test"))
    assert [name for name in one if one[name] != other[name]] == ["turn_password"]


def test_the_tools_address_is_signed_with_the_test_secret(serve):
    service = serve(lambda body: ANSWER)
    signalled(service.url, test_secret="ours")
    assert service.bodies[0]["body"][SIGNATURE] == hmac.digest(b"ours", b"tools", "sha256").hex()


def test_a_worker_takes_no_more_calls_than_it_can_keep_in_time():
    bot = AgentSpec(name="Bot", connector="webrtc", url="http://127.0.0.1:1", routes_tools=True)
    with TrialLoop(Plan(bot, concurrency=100)) as loop:
        assert loop.limit == 20


def test_a_server_of_another_kind_is_named(serve):
    with pytest.raises(Outage, match='it has no "sessionId"'):
        signalled(serve(lambda body: {"dailyRoom": "room"}).url)


def test_an_ice_server_that_could_not_be_used_is_refused_when_it_is_entered():
    agent = {"name": "Bot", "connector": "webrtc", "url": "http://localhost:7860", "ice_servers": ["stun.example.com"]}
    with pytest.raises(BadInput, match="Write it like stun:"):
        parse(AgentSpec, agent)


def test_a_missing_library_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "aiortc", None)
    monkeypatch.delitem(sys.modules, peer.__name__)
    with pytest.raises(BadInput, match=r"\[speech,webrtc\]"):
        connector_class("webrtc")
