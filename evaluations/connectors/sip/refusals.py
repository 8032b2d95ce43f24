"""In words, why a call was not put through or was cut off. None of these is the agent's failure."""

import re

from aiosipua import SipRequest, SipResponse

from evaluations.net.outage import Kind, Outage
from scenarios_app.spec.wording import quoted

REDIAL_SECONDS = 1
# Nothing here is "busy", which would have a telephone redialled for two minutes.
_CAUSES: list[tuple[tuple[int, ...], str, str, Kind]] = [
    ((401, 407), "refused the sign-in", "Check the user name and the password.", "setup"),
    ((402, 403), "does not allow the call", "Check the sign-in, the caller ID and the account.", "rejected"),
    ((404, 410, 484, 604), "does not know who is being called", "Check the address.", "rejected"),
    ((408, 480, 487), "did not answer", "", "unavailable"),
    ((486, 600), "was busy", "If it has few lines, make fewer calls at once.", "unavailable"),
    ((415, 488, 606), "does not take our audio", "It must allow G.711 without encryption.", "rejected"),
    ((300, 301, 302, 305, 380), "redirected the call", "Give the address that takes it.", "rejected"),
    ((500, 502, 503, 504), "could not take the call", "", "unavailable"),
]
# Of Q.850: out of order, no circuit, congestion, a temporary failure, a timer, and errors of protocol.
_NETWORK_FAULTS = {27, 34, 38, 41, 42, 44, 47, 102, 111, 127}


def refusal(name: str, response: SipResponse) -> Outage:
    status = f"SIP {response.status_code}, {quoted(response.reason_phrase)}"
    for codes, what, mend, kind in _CAUSES:
        if response.status_code in codes:
            return Outage(f"{name} {what} ({status}). {mend}".strip(), kind, retry_after=REDIAL_SECONDS)
    return Outage(f"{name} declined the call ({status}).", "rejected")


def fault_behind(name: str, bye: SipRequest) -> Outage | None:
    """A BYE can say that it comes from a failure, and not from the agent hanging up (RFC 3326)."""
    reasons = ",".join(bye.get_header_values("Reason")).upper()
    for protocol, digits in re.findall(r"(SIP|Q\.850)\s*;[^,]*?CAUSE\s*=\s*(\d{1,3})", reasons):
        cause = int(digits)
        is_a_fault = cause == 408 or 500 <= cause < 600 if protocol == "SIP" else cause in _NETWORK_FAULTS
        if is_a_fault:
            return Outage(f"{name} cut the call off because of a fault ({protocol} cause {cause}).", "lost")
    return None
