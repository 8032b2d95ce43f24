"""A stand-in for an agent behind a SIP address. SIPp, baresip and Kamailio are the independent checks."""

import asyncio
import hashlib
import itertools
import socket
import time
from dataclasses import dataclass
from urllib.parse import unquote

from aiohttp import ClientSession
from aiortp import DtmfEvent, DtmfReceiver, RtpPacket, get_codec
from aiosipua import SipMessage, SipRequest, create_dialog_from_request, parse_auth, parse_sdp

from tests.support.voice_agents.call import Call

HOST = "127.0.0.1"
FRAME_BYTES = 320
USER, PASSWORD, NONCE = "tester", "a-sip-password", "n0nce"
CHALLENGES = {407: ("Proxy-Authenticate", "Proxy-Authorization"), 401: ("WWW-Authenticate", "Authorization")}


@dataclass
class Manner:
    """How calls are taken. With a `status` of 180 they ring until they are cancelled."""

    status: int = 200
    challenges: tuple = ()
    ignores: tuple = ()  # the first request with each of these methods, as if it had been lost
    answers_when_cancelled: bool = False
    early_media: bytes = b""
    audio_type: int = 0
    key_type: int | None = 101
    media_host: str = HOST
    sends_silence: bool = True


class Datagrams(asyncio.DatagramProtocol):
    def __init__(self, take):
        self.datagram_received = take

    @classmethod
    async def listening(cls, take):
        transport, _ = await asyncio.get_running_loop().create_datagram_endpoint(lambda: cls(take), (HOST, 0))
        return transport


def _md5(*parts):
    return hashlib.md5(":".join(parts).encode()).hexdigest()


def is_signed(request, header):
    given = parse_auth(request.get_header(header) or "Digest").params
    secret, asked = _md5(USER, "bistro", PASSWORD), _md5(request.method, request.uri)
    return given.get("response") == _md5(secret, NONCE, given.get("nc", ""), given.get("cnonce", ""), "auth", asked)


class SipServer:
    """It gives `on_call` each call as it is dialled. `requests` has all that came, repeats included."""

    def __init__(self, on_call, manner=None):
        self.on_call, self.manner = on_call, manner or Manner()
        self.requests, self.calls = [], {}
        self._to_ignore = list(self.manner.ignores)

    async def start(self, transport="udp"):
        if transport == "udp":
            self._listener = await Datagrams.listening(self._take_datagram)
            self.port = self._listener.get_extra_info("sockname")[1]
        else:
            self._listener = await asyncio.start_server(self._take_stream, HOST, 0)
            self.port = self._listener.sockets[0].getsockname()[1]
        return f"sip:bot@{HOST}:{self.port}" + ";transport=tcp" * (transport == "tcp")

    def close(self):
        self._listener.close()

    def received(self, method):
        return [request for request in self.requests if request.method == method]

    def _take_datagram(self, data, source):
        self._take(SipMessage.parse(data), lambda message: self._listener.sendto(bytes(message), source))

    async def _take_stream(self, reader, writer):
        while first := await reader.read(1):
            message = SipMessage.parse(first + await reader.readuntil(b"\r\n\r\n"))
            message.body = await reader.readexactly(int(message.get_header("Content-Length")))
            self._take(message, lambda reply: writer.write(bytes(reply)))
        writer.close()

    def _take(self, message, send):
        if isinstance(message, SipRequest):
            self.requests.append(message)
            if message.method in self._to_ignore:
                self._to_ignore.remove(message.method)
                return
        if call := self.calls.get(message.call_id):
            call.take(message)
        elif isinstance(message, SipRequest) and message.method == "INVITE":
            self._take_invite(message, send)

    def _take_invite(self, invite, send):
        for status in self.manner.challenges:
            asking, answering = CHALLENGES[status]
            if not is_signed(invite, answering):
                challenge = create_dialog_from_request(invite).create_response(invite, status)
                challenge.set_header(asking, f'Digest realm="bistro", nonce="{NONCE}", qop="auth"')
                send(challenge)
                return
        self.calls[invite.call_id] = call = Sip(invite, send, self.manner, f"<sip:bot@{HOST}:{self.port}>")
        self.on_call(call)


class Sip(Call):
    hears_at = speaks_at = 8000

    def __init__(self, invite, send, manner, contact):
        super().__init__(self, invite)
        self._send, self.manner, self._contact = send, manner, contact
        self.dialog, self.responses = create_dialog_from_request(invite), asyncio.Queue()
        self.tools_url = invite.get_header("X-Voiceproof-Tools-Url")
        self.context = unquote(invite.get_header("X-Voiceproof-Context") or "")
        self.packets, self.is_over = [], asyncio.Event()
        self.sends_audio = self.is_alive = True
        self._waiting = bytearray()
        self._codec, self._numbers, self._timestamp = get_codec(manner.audio_type), itertools.count(65_500), 0
        self._keys = DtmfReceiver(lambda key, _: self.cues.put_nowait(key))
        self._caller = parse_sdp(invite.text).rtp_address
        self._media = socket.socket(type=socket.SOCK_DGRAM)
        self._media.bind((HOST, 0))
        self._media.setblocking(False)

    async def carry(self):
        with self._media:
            if self.manner.early_media:
                self.respond(self.request, 183, self.description())
                self._waiting += self.manner.early_media
                await self._stream(until=lambda: not self._waiting)
            self.respond(self.request, self.manner.status, self.description() * (self.manner.status == 200))
            await self._stream(until=self.is_over.is_set)

    async def _stream(self, until):
        began = time.monotonic()
        for frame in itertools.count(1):
            await asyncio.sleep(began + frame * 0.02 - time.monotonic())
            if until():
                return
            pcm = bytes(self._waiting[:FRAME_BYTES])
            del self._waiting[:FRAME_BYTES]
            self._timestamp += FRAME_BYTES // 2
            if pcm or self.manner.sends_silence:
                self.send_packet(self.manner.audio_type, self._codec.encode(pcm.ljust(FRAME_BYTES, b"\0")))
            await self._hear_packets()

    async def _hear_packets(self):
        while True:
            try:
                packet = RtpPacket.parse(self._media.recv(2000))
            except BlockingIOError:
                return
            self.packets.append(packet)
            if packet.payload_type == self.manner.key_type:
                self._keys.handle_packet(packet)
            else:
                assert packet.payload_type == self.manner.audio_type
                await self.hear(self._codec.decode(packet.payload))

    def description(self, direction="sendrecv"):
        manner = self.manner
        lines = ["v=0", f"o=- 1 1 IN IP4 {HOST}", "s=-", f"c=IN IP4 {manner.media_host}", "t=0 0"]
        lines += [f"m=audio {self._media.getsockname()[1]} RTP/AVP {manner.audio_type} {manner.key_type or ''}"]
        lines += [f"a=rtpmap:{manner.key_type} telephone-event/8000"] * bool(manner.key_type)
        return "\r\n".join([*lines, f"a={direction}", ""])

    def respond(self, request, status, description=""):
        response = self.dialog.create_response(request, status, contact=self._contact)
        if description:
            response.set_header("Content-Type", "application/sdp")
            response.text = description
        self._send(response)

    def take(self, message):
        if not self.is_alive:
            return
        if not isinstance(message, SipRequest):
            self.responses.put_nowait(message)
            return
        self.received.append(message)
        if message.method == "ACK":
            self.ready.set()
        elif message.method != "INVITE":
            self.respond(message, 200)
        if message.method == "CANCEL" and self.manner.answers_when_cancelled:
            self.respond(self.request, 200, self.description())
        elif message.method == "CANCEL":
            self.respond(self.request, 487)
        elif message.method == "BYE":
            self.is_over.set()

    async def ask(self, method, body="", times=1, **headers):
        request = self.dialog.create_request(method, via_host=HOST)
        request.text = body
        for name, value in headers.items():
            request.set_header(name.replace("_", "-"), value)
        for _ in range(times):
            self._send(request)
            response = await self.responses.get()
        return response

    def send_packet(self, payload_type, payload):
        packet = RtpPacket(payload_type, 0, next(self._numbers) % 65_536, self._timestamp, 7, payload)
        if self.sends_audio:
            self._media.sendto(packet.serialize(), self._caller)

    def press(self, event):
        for end in (False, True, True, True):
            self.send_packet(self.manner.key_type, DtmfEvent(event, end, 10, 800).serialize())

    async def stop_talking(self):
        self._waiting.clear()

    async def reply(self, text, pcm, tool, args):
        self._waiting += pcm
        if tool:
            async with ClientSession() as http, http.post(f"{self.tools_url}/{tool}", json=args) as reply:
                return await reply.json()
        return None

    def drop(self):
        self.sends_audio = self.is_alive = False

    async def fail(self, message):
        await self.ask("BYE", Reason=f'Q.850;cause=41;text="{message}"')

    # It stands in for its own socket. What a socket could not read is here audio in a codec that was not agreed.

    async def send_str(self, text):
        self.send_packet(111, text.encode())

    async def send_json(self, message):
        await self.send_str(str(message))

    async def close(self):
        await self.ask("BYE")
