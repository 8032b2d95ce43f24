"""One request of ours, sent again until it is answered (RFC 3261, section 17.1)."""

import asyncio

from aiosipua import SipMessage, SipRequest, SipResponse

from evaluations.connectors.sip.links import Link
from evaluations.connectors.sip.route import Place

FIRST_WAIT_SECONDS = 0.5


def key_of(message: SipMessage) -> tuple[int, str] | None:
    """Within one call, this tells a request and its responses from the others."""
    return (message.cseq.seq, message.cseq.method.upper()) if message.cseq else None


class Transaction:
    def __init__(self, link: Link, request: SipRequest, place: Place) -> None:
        self.request = request
        self.was_heard = False
        self.response: SipResponse | None = None  # the final one
        self._link, self._place = link, place
        self._answered = asyncio.Event()
        self._timer: asyncio.TimerHandle | None = None
        self._send(FIRST_WAIT_SECONDS)

    def take(self, response: SipResponse) -> None:
        self.was_heard = True
        is_final = response.status_code >= 200
        if is_final or self.request.method == "INVITE":
            self.stop()
        if is_final and not self.response:
            self.response = response
            self._answered.set()

    async def wait(self, seconds: float) -> SipResponse | None:
        try:
            async with asyncio.timeout(seconds):
                await self._answered.wait()
        except TimeoutError:
            return None
        return self.response

    def stop(self) -> None:
        if self._timer:
            self._timer.cancel()

    def follower(self, method: str) -> SipRequest:
        """A CANCEL, or the ACK of a refusal. They belong to this transaction, and so repeat its headers."""
        request = SipRequest(method=method, uri=self.request.uri)
        for name in ("Via", "Max-Forwards", "From", "To", "Call-ID"):
            request.set_header(name, self.request.get_header(name) or "")
        assert self.request.cseq
        request.set_header("CSeq", f"{self.request.cseq.seq} {method}")
        return request

    def _send(self, wait: float) -> None:
        self._link.send(self.request, self._place)
        if self._link.transport == "UDP":
            self._timer = asyncio.get_running_loop().call_later(wait, self._send, wait * 2)
