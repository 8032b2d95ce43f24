"""An agent behind a SIP address or a telephone number. It runs its own tools, and may reach ours by URL."""

import asyncio
import json
import time
from typing import TYPE_CHECKING
from urllib.parse import quote

from evaluations.connectors.keys import keys_in
from evaluations.connectors.production_tools import refusal
from evaluations.connectors.sip.route import Route, route_to
from evaluations.connectors.sip.settings import OUR_HEADERS, SipSettings
from evaluations.connectors.voice import VoiceConnector, VoiceSession
from evaluations.net.outage import Outage
from scenarios_app.spec.addresses import is_on_this_host

if TYPE_CHECKING:
    from evaluations.connectors.sip.call import Call
    from evaluations.net.outbound import Http

CHECK_SECONDS = 0.25
LONGEST_CONTEXT = 8000


class SipSession(VoiceSession):
    settings: SipSettings
    hears_at = speaks_at = 8000
    has_captions = False
    bills_by_the_minute = is_teams_own = True
    _call: "Call"
    _loss: Outage | None = None

    @property
    def greeting_seconds(self) -> float:
        return self.settings.greeting_seconds

    async def connect(self) -> None:
        from evaluations.connectors.sip.call import Call

        settings = self.settings
        self.name = f"The SIP server at {settings.first_hop.place}"
        route = await route_to(settings.first_hop, self.name, settings.advertised_address)
        self._call = Call(settings, route)
        await self._call.dial(settings.headers | self._trial_headers(route))

    def _trial_headers(self, route: Route) -> dict[str, str]:
        """Only an agent that reads them gets the context, since a long INVITE is often lost over UDP."""
        tools_url = self.link.tools_url()
        headers = {"Trial": self.link.id, "Tools-Url": tools_url}
        if self.settings.uses_tools_url:
            if is_on_this_host(tools_url) and not route.stays_on_this_host:
                mend = "Set VOICEPROOF_URL to an address of the portal that it can reach."
                raise Outage(f"The agent is on another host, and could not reach this test's tools. {mend}", "setup")
            headers["Context"] = quote(json.dumps(self.brief.context, separators=(",", ":")), safe="")
            if len(headers["Context"]) > LONGEST_CONTEXT:
                raise Outage(f"The scenario's context is over {LONGEST_CONTEXT:,} characters as a header.", "rejected")
        return {OUR_HEADERS + name: value for name, value in headers.items()}

    async def send(self, pcm: bytes) -> None:
        self._call.media.send(pcm)

    async def send_keys(self, keys: str) -> None:
        media = self._call.media
        if media.terms and media.terms.key_type:
            await media.press(keys)
        else:
            await self.phone.send_tones(keys)

    async def listen(self) -> None:
        from evaluations.connectors.sip.call import Ending
        from evaluations.connectors.webrtc.playout import Playout

        playout = Playout(self.speaks_at)
        self.phone.start(self._watch_the_line())
        while (arrival := await self._call.arrivals.get()) is not Ending.HANG_UP:
            if isinstance(arrival, Outage):
                raise arrival
            if isinstance(arrival, bytes):
                if playout.admits(arrival, time.monotonic()):
                    self.phone.play(arrival)
            elif arrival is Ending.TRANSFER:
                self.link.report.call_ended("transfer")
            elif keys := keys_in(arrival):
                self.link.report.keys_pressed(keys)
        await asyncio.sleep(playout.behind(time.monotonic()))

    async def close(self) -> None:
        """The BYE is sent here, and not as last words, so that a run which is stopped sends it too."""
        doubt = self._call.media.watch.setback(is_there=True)
        is_there = await self._call.hang_up()
        if is_there and not doubt:
            self.setback = self._loss

    async def _watch_the_line(self) -> None:
        media = self._call.media
        while not self.phone.is_ending:
            self._loss = media.loss.setback(self.name)
            self.setback = media.watch.setback() or self._loss
            await asyncio.sleep(CHECK_SECONDS)


class SipConnector(VoiceConnector):
    label = "Voice: a SIP address or a telephone number"
    settings_class = SipSettings
    session_class = SipSession
    slow_imports = ("evaluations.connectors.sip.call", "evaluations.connectors.webrtc.playout")
    extra = "sip"
    calls_tools_itself = True
    settings: SipSettings

    async def start(self, http: "Http") -> None:
        await super().start(http)
        if not (self.settings.allow_production_tools or self.settings.is_a_local_copy):
            danger = "No call was made, because nothing in SIP shows whether an agent would run its tools for real."
            raise refusal(danger, "Call a copy of it on this host")
