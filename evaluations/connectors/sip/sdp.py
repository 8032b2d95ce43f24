"""Agreeing on the audio: what we say that we take, and what the far end says."""

from typing import NamedTuple

from aiosipua import parse_sdp

from evaluations.connectors.sip.route import Place, Route
from evaluations.net.outage import Outage

RATE = 8000
G711 = {0: "PCMU", 8: "PCMA"}  # by payload type
KEYS = "telephone-event"
OUR_KEY_TYPE = 101
_OUR_DIRECTION = {"sendonly": "recvonly", "recvonly": "sendonly"}


class Terms(NamedTuple):
    """The far end's. With `is_a_guess`, it named an address that we cannot reach, as one behind NAT does."""

    place: Place
    is_a_guess: bool
    audio_type: int
    key_type: int | None
    direction: str


def read_terms(text: str, route: Route) -> Terms:
    unusable = Outage(f"{route.name} does not take our audio. It must allow G.711 without encryption.", "rejected")
    try:
        description = parse_sdp(text)
    except ValueError:
        raise unusable from None
    audio, place = description.audio, description.rtp_address
    if not (audio and place and 0 < audio.port < 65_536) or "SAVP" in audio.proto.upper():
        raise unusable
    audio_types = [codec.payload_type for codec in audio.codecs if codec.payload_type in G711]
    if not audio_types:
        raise unusable
    key_types = [
        codec.payload_type
        for codec in audio.codecs
        if codec.encoding_name.lower() == KEYS and codec.clock_rate == RATE and 0 < codec.payload_type < 128
    ]
    is_a_guess = not route.may_follow(place[0])
    return Terms(
        place=(route.far_end[0], audio.port) if is_a_guess else place,
        is_a_guess=is_a_guess,
        audio_type=audio_types[0],
        key_type=key_types[0] if key_types else None,
        direction="inactive" if place[0] == "0.0.0.0" else audio.direction,  # the old way to put a call on hold
    )


def describe(place: Place, version: int, theirs: Terms | None = None) -> str:
    """Our offer, or our answer to `theirs`."""
    host, port = place
    formats = {**G711, OUR_KEY_TYPE: KEYS}
    direction = "sendrecv"
    if theirs:
        formats = {theirs.audio_type: G711[theirs.audio_type]}
        if theirs.key_type:
            formats[theirs.key_type] = KEYS
        direction = _OUR_DIRECTION.get(theirs.direction, theirs.direction)
    address = f"IN {'IP6' if ':' in host else 'IP4'} {host}"
    lines = [
        "v=0",
        f"o=- {port} {version} {address}",
        "s=-",
        f"c={address}",
        "t=0 0",
        f"m=audio {port} RTP/AVP {' '.join(map(str, formats))}",
        *(f"a=rtpmap:{number} {name}/{RATE}" for number, name in formats.items()),
        "a=ptime:20",
        f"a={direction}",
    ]
    return "\r\n".join(lines) + "\r\n"
