"""The SIP side of one call that we make: dialling, signing in, and hanging up.

aiosipua reads and writes the messages. Its own user agent is not used, because it never sends a request again, ignores
Record-Route, and drops extra headers when it signs in.
"""

import uuid
from collections.abc import Callable, Mapping
from contextlib import suppress

from aiosipua import Dialog, DialogState, SipDigestAuth, SipRequest, SipResponse, generate_tag, parse_address
from aiosipua.auth import answer_challenge
from aiosipua.dialog import dialog_matches
from aiosipua.utils import format_addr

from evaluations.connectors.sip.addresses import USUAL_PORT
from evaluations.connectors.sip.links import LINKS
from evaluations.connectors.sip.refusals import refusal
from evaluations.connectors.sip.route import Place, Route
from evaluations.connectors.sip.settings import SipSettings
from evaluations.connectors.sip.transaction import Transaction, key_of
from evaluations.net.outage import NoReply, Outage

FIRST_REPLY_SECONDS = 5
RING_SECONDS = 12  # after those
PARTING_SECONDS = 2
MOST_CHALLENGES = 3  # a proxy's, the far end's, and one whose nonce had gone stale
CHALLENGES = (401, 407)
METHODS = "INVITE, ACK, BYE, CANCEL, OPTIONS, INFO, REFER, UPDATE"

# Given a request from the far end and a 200 for it, which it may change. The 200 is sent when it returns.
Responder = Callable[[SipRequest, SipResponse], None]


class Signalling:
    def __init__(self, settings: SipSettings, route: Route, respond: Responder) -> None:
        self._settings, self._route, self._respond = settings, route, respond
        self._link = LINKS[settings.first_hop.transport](route, self._take)
        self._dialog = Dialog(
            uuid.uuid4().hex, generate_tag(), local_uri=settings.caller_uri, remote_uri=settings.called_uri
        )
        self._next_hop = route.far_end
        self._invite: Transaction | None = None
        self._transactions: dict[object, Transaction] = {}
        self._responses: dict[object, SipResponse] = {}
        self._credentials: dict[str, str] = {}

    async def dial(self, offer: str, headers: Mapping[str, str]) -> SipResponse:
        """Returns the response that answered the call."""
        await self._link.open()
        headers = {"Allow": METHODS, "User-Agent": "Voiceproof", "Content-Type": "application/sdp", **headers}
        for _ in range(MOST_CHALLENGES + 1):
            self._invite = self._start(self._request("INVITE", headers | self._credentials, offer))
            response = await self._ring(self._invite)
            if response.status_code < 300:
                return response
            if not self._meet_challenge(self._invite.request, response):
                break
        raise refusal(self._route.name, response)

    def tell(self, method: str, headers: Mapping[str, str], body: str) -> None:
        """A request whose response does not matter."""
        if self._dialog.state == DialogState.CONFIRMED:
            self._start(self._request(method, headers, body))

    async def hang_up(self) -> bool:
        """At any stage of the call. Returns whether the far end was there to the last."""
        try:
            if self._invite and not self._invite.response:
                await self._cancel(self._invite)
            return self._dialog.state != DialogState.CONFIRMED or await self._say_goodbye()
        finally:
            for transaction in self._transactions.values():
                transaction.stop()
            self._link.close()

    async def _ring(self, invite: Transaction) -> SipResponse:
        name = self._route.name
        response = await invite.wait(FIRST_REPLY_SECONDS)
        if not invite.was_heard:
            raise NoReply(f"{name} could not be reached: it sent no reply. Check the address.", "unreachable")
        response = response or await invite.wait(RING_SECONDS)
        if not response:
            raise NoReply(f"{name} rang for {FIRST_REPLY_SECONDS + RING_SECONDS:g} s with no answer.", "unavailable")
        return response

    def _meet_challenge(self, request: SipRequest, response: SipResponse) -> bool:
        """False if there is none, or the password has been refused. Trying it again could lock the account."""
        settings, status = self._settings, response.status_code
        if status not in CHALLENGES or not (settings.username and settings.password):
            return False
        sign_in = SipDigestAuth(settings.username, settings.password)
        if not (answer := answer_challenge(sign_in, response, status, request.method, request.uri)):
            return False
        header, value = answer
        challenge = response.get_header("WWW-Authenticate" if status == 401 else "Proxy-Authenticate") or ""
        is_stale = "stale=true" in challenge.lower().replace('"', "")
        self._credentials[header] = value
        return is_stale or not request.get_header(header)

    async def _cancel(self, invite: Transaction) -> None:
        """The call may be answered at the same moment, and then needs a BYE."""
        invite.stop()
        self._start(invite.follower("CANCEL"))
        await invite.wait(PARTING_SECONDS)

    async def _say_goodbye(self) -> bool:
        with suppress(Outage):
            await self._link.open()  # the far end may have closed a TCP connection
        self._credentials = {}
        for _ in range(MOST_CHALLENGES + 1):
            bye = self._start(self._request("BYE", self._credentials))
            response = await bye.wait(PARTING_SECONDS)
            if not (response and self._meet_challenge(bye.request, response)):
                break
        return bool(response and response.status_code < 300)

    @property
    def _contact(self) -> str:
        place = format_addr(self._route.advertised, self._link.port)
        return f"<sip:voiceproof@{place};transport={self._link.transport.lower()}>"

    def _request(self, method: str, headers: Mapping[str, str], body: str = "") -> SipRequest:
        request = self._dialog.create_request(
            method, via_host=self._route.advertised, via_port=self._link.port, via_transport=self._link.transport
        )
        for name, value in {"Contact": self._contact, **headers}.items():
            request.set_header(name, value)
        request.text = body
        return request

    def _start(self, request: SipRequest) -> Transaction:
        transaction = self._transactions[key_of(request)] = Transaction(self._link, request, self._next_hop)
        return transaction

    def _take(self, message: SipRequest | SipResponse, source: Place) -> None:
        if message.call_id != self._dialog.call_id:
            return
        if isinstance(message, SipRequest):
            self._take_request(message, source)
        elif transaction := self._transactions.get(key_of(message)):
            if transaction.request.method == "INVITE" and message.status_code >= 200:
                self._acknowledge(transaction, message)
            transaction.take(message)

    def _acknowledge(self, invite: Transaction, response: SipResponse) -> None:
        """Each time that the response comes, since it comes again when an ACK is lost."""
        ack = invite.follower("ACK")
        if response.status_code >= 300:
            ack.set_header("To", response.get_header("To") or "")
            self._link.send(ack, self._route.far_end)
            return
        if self._dialog.state == DialogState.EARLY:
            self._confirm(response)
        headers = {**self._credentials, "CSeq": ack.get_header("CSeq") or ""}
        self._link.send(self._request("ACK", headers), self._next_hop)
        self._dialog.local_cseq -= 1  # an ACK has its INVITE's number, and uses up none

    def _confirm(self, answer: SipResponse) -> None:
        dialog = self._dialog
        dialog.confirm()
        dialog.remote_tag = (answer.to_addr and answer.to_addr.tag) or ""
        dialog.route_set = answer.get_header_values("Record-Route")[::-1]
        contact = answer.get_header("Contact") or ""
        dialog.remote_target = contact.rpartition("<")[2].partition(">")[0]
        hop = parse_address(dialog.route_set[0] if dialog.route_set else contact).uri
        host, port = hop.host.strip("[]"), hop.port or USUAL_PORT
        with suppress(Outage):  # a barred host is passed over, so that the call can still be hung up
            if self._route.may_follow(host) and 0 < port < 65_536:
                self._next_hop = (host, port)

    def _take_request(self, request: SipRequest, source: Place) -> None:
        """One that comes again gets the same response, and is not acted on twice."""
        if self._dialog.state == DialogState.EARLY or not dialog_matches(self._dialog, request):
            return
        key = key_of(request)
        if key not in self._responses:
            self._responses[key] = self._dialog.create_response(request, 200, contact=self._contact)
            if request.method == "BYE":
                self._dialog.terminate()
            self._respond(request, self._responses[key])
        if request.method != "ACK":
            self._link.send(self._responses[key], source)
