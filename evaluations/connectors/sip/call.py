"""One SIP call, with its signalling and its media, and what the far end may ask for in the middle of it."""

import asyncio
import re
from collections.abc import Mapping
from enum import Enum

from aiosipua import SipRequest, SipResponse

from evaluations.connectors.sip.media import Arrival, Media
from evaluations.connectors.sip.refusals import fault_behind
from evaluations.connectors.sip.route import Route
from evaluations.connectors.sip.settings import SipSettings
from evaluations.connectors.sip.signalling import METHODS, Signalling
from evaluations.net.outage import Outage

_KEYS_BY_NUMBER = {"10": "*", "11": "#"}
_KEY_IN_INFO = re.compile(r"^\s*(?:signal\s*=\s*)?(\S{1,2})\s*$", re.IGNORECASE | re.MULTILINE)


class Ending(Enum):
    HANG_UP = "hang_up"
    TRANSFER = "transfer"


class Call:
    def __init__(self, settings: SipSettings, route: Route) -> None:
        self.arrivals: asyncio.Queue[Arrival | Ending] = asyncio.Queue()
        self.media = Media(route, self.arrivals.put_nowait)
        self._name = route.name
        self._signalling = Signalling(settings, route, self._respond)

    async def dial(self, headers: Mapping[str, str]) -> None:
        """If this fails or is cancelled, the call has been hung up."""
        await self.media.open()
        try:
            answer = await self._signalling.dial(self.media.offer(), headers)
            self.media.agree(answer.text)
        except BaseException:
            await self.hang_up()
            raise

    async def hang_up(self) -> bool:
        """Returns whether the far end was there to the last."""
        try:
            return await self._signalling.hang_up()
        finally:
            self.media.close()

    def _respond(self, request: SipRequest, response: SipResponse) -> None:
        match request.method:
            case "BYE":
                self.arrivals.put_nowait(fault_behind(self._name, request) or Ending.HANG_UP)
            case "INVITE" | "UPDATE" | "ACK":
                self._change_media(request, response)
            case "INFO":
                self._read_key(request)
            case "REFER":
                response.status_code, response.reason_phrase = 202, "Accepted"
                asyncio.get_running_loop().call_soon(self._accept_transfer)
            case "OPTIONS" | "NOTIFY":
                response.set_header("Allow", METHODS)
            case _:
                response.status_code, response.reason_phrase = 501, "Not Implemented"

    def _change_media(self, request: SipRequest, response: SipResponse) -> None:
        """An INVITE with no offer asks for ours, and the answer to that comes in its ACK."""
        if request.body:
            try:
                self.media.agree(request.text)
            except Outage as outage:
                response.status_code, response.reason_phrase = 488, "Not Acceptable Here"
                self.arrivals.put_nowait(outage)
                return
            response.text = self.media.answer()
        elif request.method == "INVITE":
            response.text = self.media.offer()
        if response.body:
            response.set_header("Content-Type", "application/sdp")

    def _read_key(self, info: SipRequest) -> None:
        if "dtmf" in (info.content_type or "").lower() and (found := _KEY_IN_INFO.search(info.text)):
            self.arrivals.put_nowait(_KEYS_BY_NUMBER.get(found[1], found[1].upper()))

    def _accept_transfer(self) -> None:
        """Its target is never dialled. The agent is told that it worked, so that it lets the call go."""
        headers = {
            "Event": "refer",
            "Subscription-State": "terminated;reason=noresource",
            "Content-Type": "message/sipfrag",
        }
        self._signalling.tell("NOTIFY", headers, "SIP/2.0 200 OK\r\n")
        self.arrivals.put_nowait(Ending.TRANSFER)
