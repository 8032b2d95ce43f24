"""What an agent needs of Voiceproof, whatever its framework."""

import asyncio
import hmac
import json
import logging
import os
from typing import Any, NamedTuple

import aiohttp

SIGNATURE = "voiceproof_signature"
SEND_SECONDS = 8  # LiveKit gives a job ten to shut down
logger = logging.getLogger("voiceproof")


class Trial(NamedTuple):
    """A test call. `context` is its scenario's, with the date that the call is set on as "today"."""

    id: str
    context: dict[str, Any]


def require_signed(text: Any, signature: Any) -> None:
    """A caller can often choose what a call begins with, and must not be able to answer the agent's tools."""
    secret = os.environ.get("VOICEPROOF_TEST_SECRET", "")
    expected = hmac.digest(secret.encode(), str(text).encode(), "sha256").hex()
    if not (secret and hmac.compare_digest(str(signature).encode(), expected.encode())):
        raise PermissionError("This call claims to be a test, but is not signed with VOICEPROOF_TEST_SECRET.")


async def send_to_inbox(call: dict[str, Any]) -> None:
    """Nothing is sent without an address. A portal that is away is logged, and never breaks the agent."""
    if not (url := os.environ.get("VOICEPROOF_INBOX_URL")):
        return
    headers = {"Authorization": f"Bearer {os.environ.get('VOICEPROOF_INBOX_SECRET', '')}"}
    try:
        async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=SEND_SECONDS)) as http:
            reply = await http.post(url, data=json.dumps(call, default=str), headers=headers, allow_redirects=False)
        if reply.status != 200:
            logger.error("Voiceproof refused a call, with status %s", reply.status)
    except (aiohttp.ClientError, asyncio.TimeoutError) as error:  # noqa: UP041 (an agent may run on Python 3.10)
        logger.error("A call could not be sent to Voiceproof (%s)", type(error).__name__)
