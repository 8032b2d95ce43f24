"""The parts of checking that a webhook's request is the sender's. Each gives a reason to refuse it, or None."""

import hmac

from evaluations.sources.source import Posted

CLOCK_DRIFT = 5 * 60
MISMATCH = "The signature does not match. Check that both sides have the same secret."


def bearer_refusal(posted: Posted) -> str | None:
    scheme, _, token = posted.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        return 'The header "Authorization: Bearer <secret>" is missing.'
    return secret_refusal(posted, token.strip())


def secret_refusal(posted: Posted, given: str) -> str | None:
    if hmac.compare_digest(as_bytes(given), posted.secret):
        return None
    return "The secret is wrong. Check that both sides have the same one."


def age_refusal(posted: Posted, signed_at: float, window: int) -> str | None:
    """Times are in seconds."""
    if posted.received_at - signed_at > window:
        return f"The delivery was signed over {window // 60} minutes ago. If it is new, check this server's clock."
    if signed_at - posted.received_at > CLOCK_DRIFT:
        return "The delivery is dated in the future. Check this server's clock."
    return None


def as_bytes(text: str) -> bytes:
    # compare_digest refuses text that is not ASCII, and a header can hold anything.
    return text.encode("utf-8", "surrogatepass")
