"""How an agent in code tells our tests from a caller who only claims to be one. voiceproof.in_agent checks it."""

import hmac
from typing import Annotated

from pydantic import Field

from evaluations.connectors.settings import Secret

SIGNATURE = "voiceproof_signature"

TestSecret = Annotated[
    Secret,
    Field(
        title="Test secret", description="The agent's VOICEPROOF_TEST_SECRET, by which it knows that a call is ours."
    ),
]


def signature_of(text: str, secret: str | None) -> dict[str, str]:
    """To be sent beside `text`. It is empty without a secret."""
    if not secret:
        return {}
    return {SIGNATURE: hmac.digest(secret.encode(), text.encode(), "sha256").hex()}
