"""What a SIP agent's settings mean, and what is made of a far end's addresses and silences. Nothing here is sent."""

import asyncio
import random
from contextlib import nullcontext

import pytest

from evaluations.connectors.agent import AgentSpec
from evaluations.connectors.packet_loss import PacketLoss
from evaluations.connectors.sip import sdp
from evaluations.connectors.sip.connector import SipConnector
from evaluations.connectors.sip.media_watch import MediaWatch
from evaluations.connectors.sip.route import Route
from evaluations.net.outage import Outage
from scenarios_app.spec.base import BadInput, parse

TRUNK = {"proxy": "trunk.example"}


def settings(url="sip:bot@pbx.example", **more):
    return parse(AgentSpec, {"name": "Desk", "connector": "sip", "url": url, **more}).settings


@pytest.mark.parametrize(
    ("url", "more", "number"),
    [
        ("sip:bot@127.0.0.1:5070", {}, None),
        ("sip:bot@[::1]", TRUNK, None),
        ("sip:1000@pbx.example", {}, None),
        ("sip:911@pbx.example", TRUNK, "911"),
        ("sip:112@pbx.example", {"username": "desk"}, "112"),
        (" +1 (202) 555-0143 ", TRUNK, "+12025550143"),
        ("TEL:+44 (0)20 7946 0018", TRUNK, "+442079460018"),
        ("sip:12025550143@trunk.example", {}, "12025550143"),
        ("SIP:%2B1-202-555-0143;npdi@trunk.example;user=phone", {}, "+12025550143"),
    ],
)
def test_a_number_is_known_however_it_is_written_and_gets_few_calls_at_once(url, more, number):
    chosen = settings(url, **more)
    assert (chosen.telephone_number, chosen.trials_at_once(100)) == (number, 2 if number else 100)
    assert settings(url, **more, calls_at_once=5).trials_at_once(100) == 5


@pytest.mark.parametrize(
    ("url", "more", "is_refused"),
    [
        ("sip:bot@127.0.0.1:5070", {}, False),
        ("sip:1000@[::1]", {}, False),
        ("sip:bot@pbx.example", {"uses_tools_url": True}, True),
        ("sip:bot@localhost", {"proxy": "127.0.0.1"}, True),
        ("sip:+12025550143@127.0.0.1", {}, True),
        ("+12025550143", TRUNK | {"allow_production_tools": True}, False),
    ],
)
def test_only_an_agent_on_this_host_is_called_without_an_admins_permission(url, more, is_refused):
    with pytest.raises(Outage, match="allow production tools") if is_refused else nullcontext():
        asyncio.run(SipConnector(settings(url, **more)).start(None))


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"url": "+12025550143"}, "through a trunk"),
        ({"url": "sips:bot@pbx.example"}, "cannot encrypt"),
        ({"url": "sip:bot:secret@pbx.example"}, "Leave the password out"),
        ({"url": "sip:bot@pbx.example;transport=tls"}, "udp or tcp"),
        ({"url": "sip:bot@pbx.example:70000"}, "Give a SIP address"),
        ({"url": "sip:bot@pbx.example\r\nTo: x"}, "Give a SIP address"),
        ({"url": "wss://pbx.example"}, "Give a SIP address"),
        ({"username": 'a", realm="b'}, "only letters"),
        ({"headers": {"Route": "x"}}, "begins with X-"),
        ({"headers": {"x-voiceproof-trial": "x"}}, "own headers"),
        ({"headers": {"X-Site": "a\r\nTo: b"}}, "one line"),
        ({"advertised_address": "somewhere"}, "IP address"),
    ],
)
def test_bad_settings_say_what_is_wrong(given, words):
    with pytest.raises(BadInput, match=words):
        settings(**given)


def test_the_password_belongs_to_whoever_is_sent_the_call():
    assert settings(**TRUNK).audience == settings("+12025550143", **TRUNK).audience != settings().audience


@pytest.mark.parametrize(
    ("far_end", "named", "used"),
    [
        ("10.0.0.1", "10.0.0.2", "10.0.0.2"),
        ("10.0.0.1", "127.0.0.1", "10.0.0.1"),
        ("192.0.0.9", "10.0.0.2", "192.0.0.9"),
        ("192.0.0.9", "192.0.0.10", "192.0.0.10"),
        ("192.0.0.9", "media.example", "192.0.0.9"),
    ],
)
def test_a_far_end_cannot_send_our_audio_nearer_to_us_than_it_is(far_end, named, used):
    route = Route("The desk", (far_end, 5060), "10.0.0.9", "10.0.0.9")
    assert sdp.read_terms(sdp.describe((named, 4000), 1), route).place == (used, 4000)


@pytest.mark.parametrize("sends_silence", [True, False])
def test_only_a_stream_that_had_sent_its_silences_is_lost_when_it_stops(sends_silence):
    now = [0]
    watch = MediaWatch("The desk", lambda: now[0])
    assert "No audio came" in watch.setback().message
    watch.note_packet(bytes(16_000) if sends_silence else b"\x00\x20" * 8000)
    assert watch.setback() is None
    now[0] = 6
    assert bool(watch.setback(is_there=True)) == sends_silence
    if sends_silence:
        with pytest.raises(Outage, match="stopped arriving"):
            watch.setback()
    watch.note_hold(is_on_hold=True)
    now[0] = 60
    assert watch.setback() is None


@pytest.mark.parametrize("seed", range(5))
def test_lost_packets_are_counted_and_repeats_are_not(seed):
    dice, loss = random.Random(seed), PacketLoss()
    numbers = range(65_000, 66_000)
    lost = set(dice.sample(numbers[1:-1], 100))
    for number in numbers:
        if number not in lost:
            assert (loss.admits(7, number % 65_536), loss.admits(7, number % 65_536)) == (True, False)
    assert (loss.received, loss.lost) == (900, 100)
    assert "over 5%" in loss.setback("the desk").message
