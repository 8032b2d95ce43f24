"""Who can send webhooks, and whether a delivery is theirs. The body is the raw bytes, before any parsing."""

import base64
import hmac
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

RETELL_WINDOW = 5 * 60
ELEVENLABS_WINDOW = 60 * 60  # its retries go on for longer than the 30 minutes that its SDK allows
VAPI_WINDOW = 30 * 60  # Vapi documents none
CLOCK_DRIFT = 5 * 60
MISMATCH = "The signature does not match. Check that both sides have the same secret."
WRONG_SECRET = "The secret is wrong. Check that both sides have the same one."
Headers = Mapping[str, str]


class Sender(NamedTuple):
    """One that does not take a secret of our making signs with one of its own."""

    label: str
    verify: Callable[[bytes, Headers, bytes, float], str | None]
    steps: str
    takes_our_secret: bool = False


def verify(vendor: str, secret: str, headers: Headers, body: bytes, now: float) -> str | None:
    """None when the delivery is genuine, and otherwise why not. `now` is in seconds since the epoch."""
    if vendor not in SENDERS:
        return f'Deliveries from "{vendor}" cannot be verified.'
    if not secret:
        return "No secret is set, so no delivery can be verified."
    return SENDERS[vendor].verify(_bytes(secret), {k.lower(): v.strip() for k, v in headers.items()}, body, now)


def _voiceproof(secret: bytes, headers: Headers, body: bytes, now: float) -> str | None:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        return 'The header "Authorization: Bearer <secret>" is missing.'
    return None if hmac.compare_digest(_bytes(token.strip()), secret) else WRONG_SECRET


def _vapi(secret: bytes, headers: Headers, body: bytes, now: float) -> str | None:
    """The customer chooses the scheme, and a proxy may add an Authorization of its own, so any one proof will do."""
    reasons = []
    if headers.get("x-signature"):
        reasons.append(_vapi_hmac(secret, headers, body, now))
    if plain := headers.get("x-vapi-secret"):
        reasons.append(None if hmac.compare_digest(_bytes(plain), secret) else WRONG_SECRET)
    if headers.get("authorization"):
        reasons.append(_voiceproof(secret, headers, body, now))
    if not reasons:
        return "The delivery has no bearer token, X-Vapi-Secret or X-Signature. Add a credential in Vapi."
    return None if None in reasons else reasons[0]


def _vapi_hmac(secret: bytes, headers: Headers, body: bytes, now: float) -> str | None:
    stamp = headers.get("x-timestamp", "")
    if stamp and not re.fullmatch(r"[0-9]{1,16}", stamp):
        return "The X-Timestamp header is not a number."
    given = _bytes(re.sub(r"^sha(1|256|512)=", "", headers["x-signature"]))
    signed = stamp.encode() + b"." + body if stamp else body
    digests = [hmac.digest(secret, signed, algorithm) for algorithm in ("sha256", "sha512", "sha1")]
    if not any(
        hmac.compare_digest(given.lower(), digest.hex().encode()) | hmac.compare_digest(given, base64.b64encode(digest))
        for digest in digests
    ):
        return MISMATCH
    # The unit is not documented, but seconds and milliseconds are too far apart to be confused.
    return _staleness(int(stamp) / (1000 if len(stamp) > 11 else 1), now, VAPI_WINDOW) if stamp else None


def _retell(secret: bytes, headers: Headers, body: bytes, now: float) -> str | None:
    if not (parts := re.fullmatch(r"v=([1-9][0-9]{0,15}),d=([0-9a-f]{64})", headers.get("x-retell-signature", ""))):
        return "The X-Retell-Signature header is missing, or is not like v=<time>,d=<signature>."
    if not hmac.compare_digest(hmac.digest(secret, body + parts[1].encode(), "sha256").hex(), parts[2]):
        return "The signature does not match. The secret must be the Retell API key that is marked for webhooks."
    return _staleness(int(parts[1]) / 1000, now, RETELL_WINDOW)


def _elevenlabs(secret: bytes, headers: Headers, body: bytes, now: float) -> str | None:
    parts = [part.strip().partition("=") for part in headers.get("elevenlabs-signature", "").split(",")]
    stamp = next((value for key, _, value in parts if key == "t"), "")
    given = [_bytes(value) for key, _, value in parts if key == "v0"]
    if not given or not re.fullmatch(r"[0-9]{1,16}", stamp):
        return "The ElevenLabs-Signature header is missing, or is not like t=<time>,v0=<signature>."
    expected = hmac.digest(secret, stamp.encode() + b"." + body, "sha256").hex().encode()
    if not any(hmac.compare_digest(expected, signature) for signature in given):
        return MISMATCH
    return _staleness(int(stamp), now, ELEVENLABS_WINDOW)


def _staleness(signed_at: float, now: float, window: int) -> str | None:
    if now - signed_at > window:
        return f"The delivery was signed over {window // 60} minutes ago. If it is new, check this server's clock."
    return "The delivery is dated in the future. Check this server's clock." if signed_at - now > CLOCK_DRIFT else None


def _bytes(text: str) -> bytes:
    # compare_digest refuses text that is not ASCII, and a header can hold anything.
    return text.encode("utf-8", "surrogatepass")


SENDERS = {
    "vapi": Sender(
        "Vapi",
        _vapi,
        "Make this the assistant's server URL, and send the secret as a bearer token or in X-Vapi-Secret. Set a "
        "backoff plan, or Vapi never retries.",
        takes_our_secret=True,
    ),
    "retell": Sender(
        "Retell", _retell, "Make this the agent's webhook URL. Retell signs with your API key, so paste that here."
    ),
    "elevenlabs": Sender(
        "ElevenLabs",
        _elevenlabs,
        "Add this as a post-call webhook, and paste here the secret that ElevenLabs then shows. Turn the webhook's "
        "retries on, or a call that ends while this server is away is never sent again.",
    ),
    "voiceproof": Sender(
        "Your own code",
        _voiceproof,
        "POST a call file, a LiveKit session report or any other supported JSON, with the secret as a bearer token.",
        takes_our_secret=True,
    ),
}
