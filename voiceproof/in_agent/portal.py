"""What an agent needs of Voiceproof, whatever its framework."""

import asyncio
import hmac
import json
import logging
import os
from contextlib import suppress
from typing import Any, NamedTuple

import aiohttp

SIGNATURE = "voiceproof_signature"
SEND_SECONDS = 8  # LiveKit gives a job ten to shut down
RETRY_SECONDS = 1.0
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
    try:
        await asyncio.wait_for(_post_until_answered(url, json.dumps(call, default=str)), SEND_SECONDS)
    except asyncio.TimeoutError:  # noqa: UP041 (an agent may run on Python 3.10)
        logger.error("A call could not be sent to Voiceproof within %s s", SEND_SECONDS)


async def _post_until_answered(url: str, body: str) -> None:
    """The portal may be restarting. A call that reaches it twice is stored once."""
    headers = {"Authorization": f"Bearer {os.environ.get('VOICEPROOF_INBOX_SECRET', '')}"}
    async with aiohttp.ClientSession() as http:
        while True:
            with suppress(aiohttp.ClientError):
                async with http.post(url, data=body, headers=headers, allow_redirects=False) as reply:
                    if reply.status == 200:
                        return
                    if reply.status < 500 and reply.status != 429:
                        logger.error("Voiceproof refused a call, with status %s", reply.status)
                        return
            await asyncio.sleep(RETRY_SECONDS)
