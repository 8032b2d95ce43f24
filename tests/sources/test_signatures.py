import base64
import hmac
import time

import pytest
from elevenlabs.webhooks_custom import WebhooksClient
from hypothesis import given
from hypothesis import strategies as st
from retell.lib.webhook_auth import symmetric

from evaluations.sources.catalogue import all_sources
from evaluations.sources.webhooks import verify
from scenarios_app.spec.base import BadInput

SECRET, BODY, NOW = "sésame", '{"name": "Zoë"}', 1_800_000_000
HEADERS = ["Authorization", "X-Vapi-Secret", "X-Signature", "X-Timestamp", "X-Retell-Signature", "ElevenLabs-Signature"]


def digest(text, algorithm="sha256"):
    return hmac.digest(SECRET.encode(), text.encode(), algorithm)


def reason(vendor, headers, body=BODY, now=NOW, secret=SECRET, **settings):
    return verify(vendor, settings, secret, headers, body.encode(), now)


@pytest.mark.parametrize("age", [-301, -300, 0, 300, 301])
@pytest.mark.parametrize("body", [BODY, BODY + " "])
def test_retell_agrees_with_its_sdk(age, body):
    signature = symmetric["sign"](BODY, SECRET, (NOW - age) * 1000)
    genuine = symmetric["verify"](body, SECRET, signature, {"timestamp": NOW * 1000})
    assert (reason("retell", {"x-retell-signature": signature}, body) is None) == genuine


def test_the_last_retry_of_elevenlabs_is_still_accepted():
    stamp = NOW - 45 * 60
    signature = f"t={stamp},v0={digest(f'{stamp}.{BODY}').hex()}"
    assert reason("elevenlabs", {"ElevenLabs-Signature": signature}, BODY) is None


@pytest.mark.parametrize("age", [0, 1700, 3700])
@pytest.mark.parametrize("body", [BODY, BODY + " "])
def test_elevenlabs_agrees_with_its_sdk(age, body):
    stamp = int(time.time()) - age
    signature = f"t={stamp},v0={digest(f'{stamp}.{BODY}').hex()}"
    try:
        genuine = bool(WebhooksClient.construct_event(None, body, signature, SECRET))
    except Exception:
        genuine = False
    assert genuine == (age < 1800 and body == BODY)
    assert (reason("elevenlabs", {"ElevenLabs-Signature": signature}, body, time.time()) is None) == genuine


@pytest.mark.parametrize(
    "headers",
    [
        {"Authorization": f"bearer {SECRET}"},
        {"X-Vapi-Secret": SECRET, "Authorization": "Basic proxy"},
        {"X-Timestamp": str(NOW), "X-Signature": digest(f"{NOW}.{BODY}").hex()},
        {"X-Timestamp": f"{NOW}000", "X-Signature": base64.b64encode(digest(f"{NOW}000.{BODY}", "sha512")).decode()},
        {"X-Signature": "sha1=" + digest(BODY, "sha1").hex()},
    ],
)
def test_vapi_takes_any_of_its_schemes(headers):
    assert reason("vapi", headers) is None
    assert reason("vapi", headers, secret="another")


def test_an_old_vapi_signature_is_refused():
    headers = {"X-Timestamp": str(NOW), "X-Signature": digest(f"{NOW}.{BODY}").hex()}
    assert "minutes ago" in reason("vapi", headers, now=NOW + 3600)


def test_our_own_scheme_is_a_bearer_token_and_never_an_empty_one():
    assert reason("voiceproof", {"authorization": f"Bearer {SECRET}"}) is None
    with pytest.raises(BadInput, match="no usable secret"):
        reason("voiceproof", {"authorization": "Bearer "}, secret="")
    with pytest.raises(BadInput, match="not installed"):
        reason("unheard of", {"authorization": f"Bearer {SECRET}"})


def test_a_vapi_credential_can_name_its_own_headers():
    headers = {"Sent": str(NOW), "Proof": digest(f"{NOW}.{BODY}").hex()}
    assert reason("vapi", headers, signature_header="proof", timestamp_header="Sent") is None
    assert reason("vapi", headers)


@given(
    st.sampled_from([name for name, source in all_sources().items() if source.webhook]),
    st.dictionaries(st.sampled_from(HEADERS), st.text() | st.sampled_from(["t=²,v0=é", "Bearer \ud800", "9" * 5000])),
)
def test_any_other_header_gets_a_reason(vendor, headers):
    assert reason(vendor, headers)
