"""As much of LiveKit's native library as works with no server: its audio tracks, and its failure to join."""

import asyncio
from types import SimpleNamespace
from unittest import mock

import numpy as np
from aiohttp import web
from livekit import rtc

from evaluations.audio.sound import from_pcm, to_pcm
from evaluations.connectors.agent import AgentSpec
from evaluations.connectors.livekit.happenings import RATE
from evaluations.connectors.livekit.room import MICROPHONE, RoomLine
from tests.support.playing import trial
from tests.support.voice_agents import SECRETS
from tests.support.voice_agents.livekit import participant


def test_a_server_that_will_not_let_us_in_is_an_outage_and_the_room_is_deleted(serve):
    server = serve(lambda body, request: {} if request.path.startswith("/twirp/") else web.Response(status=401))
    settings = {"url": server.url.replace("http", "ws"), "key_id": "API1", "routes_tools": True}
    agent = AgentSpec(name="Room", connector="livekit_room_text", **settings)
    attempt = trial(agent, other_secrets=SECRETS)
    assert "could not be joined" in attempt.setup_fault
    assert "eyJ" not in attempt.call.model_dump_json()
    assert server.requests[-1].path.endswith("/DeleteRoom")


def test_a_tone_that_we_publish_comes_back_through_real_tracks(monkeypatch):
    room = mock.create_autospec(rtc.Room, instance=True)
    room.local_participant = mock.create_autospec(rtc.LocalParticipant, instance=True)
    room.remote_participants = {"agent": participant("agent")}
    monkeypatch.setattr(rtc, "Room", lambda: room)
    tone = to_pcm(0.3 * np.sin(2 * np.pi * 500 * np.arange(RATE // 50) / RATE))

    async def echo():
        line = RoomLine(mock.Mock(delete_room=mock.AsyncMock(), settings=mock.Mock(test_secret=None)), has_voice=True)
        await line.open("7", "{}")
        handlers = dict(call.args for call in room.on.call_args_list)
        track = room.local_participant.publish_track.call_args.args[0]
        handlers["track_subscribed"](track, SimpleNamespace(source=MICROPHONE), None)
        heard = b""
        async with asyncio.timeout(30):
            while np.count_nonzero(np.abs(from_pcm(heard)) > 0.2) < RATE // 4:
                await line.send_audio(tone)
                heard += (await line.receive()).pcm
        await line.close()
        return from_pcm(heard)

    heard = asyncio.run(echo())
    assert round(np.abs(np.fft.rfft(heard)).argmax() * RATE / len(heard), -2) == 500
