"""A replayed request must be what the SDK would send itself. If these fail after an update, stop replaying."""

import asyncio

import pytest
from aiohttp import web
from anthropic import AsyncAnthropic
from anthropic.lib.credentials import StaticToken

from evaluations.net.llm import Claude
from evaluations.net.outage import Outage
from tests.support.services import claude_json, error


def asking(text):
    return {"model": "m", "max_tokens": 9, "messages": [{"role": "user", "content": text}]}


@pytest.fixture
def posts(monkeypatch):
    """The requests that went through the SDK."""
    seen = []
    post = AsyncAnthropic.post

    async def watched(*args, **options):
        seen.append(options)
        return await post(*args, **options)

    monkeypatch.setattr(AsyncAnthropic, "post", watched)
    return seen


@pytest.mark.parametrize("is_typed", [False, True], ids=["the SDK's address", "a typed address"])
def test_it_is_the_request_that_the_sdk_would_send(anthropic, monkeypatch, posts, is_typed):
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Gateway: ours")
    anthropic.answer = lambda _: claude_json({})
    later = asking("A longer question, with “quotes”")

    async def ask():
        claude = Claude(anthropic.url, "typed-key") if is_typed else Claude()
        await claude.create(asking("Hi"), 9)
        await claude.create(later, 9)
        assert len(posts) == 1
        await claude.sdk.messages.create(**later)
        await claude.close()

    asyncio.run(ask())
    _, replayed, sent = anthropic.requests
    assert (replayed.method, replayed.path_qs) == (sent.method, sent.path_qs)
    own = {"x-stainless-timeout", "accept-encoding"}  # each client has its own time limit and decompressors
    headers = [{name.lower(): value for name, value in each.headers.items()} for each in (replayed, sent)]
    assert {name for name, _ in headers[0].items() ^ headers[1].items()} <= own
    assert anthropic.bodies[1:] == [later, later]


@pytest.mark.parametrize(
    "failure",
    [
        lambda: error(429, retry_after="7"),
        lambda: error(401, "test-key is wrong."),
        lambda: web.Response(status=502, text="Bad gateway"),
        lambda: web.Response(status=307, headers={"Location": "/elsewhere"}),
    ],
)
def test_it_fails_as_the_sdk_does(anthropic, failure):
    anthropic.answer = lambda body: claude_json({}) if body == asking("Hi") else failure()

    async def outage_of(claude):
        with pytest.raises(Outage) as raised:
            await claude.create(asking("Fail"), 9)
        return vars(raised.value)

    async def ask():
        claude = Claude()
        from_the_sdk = await outage_of(claude)
        await claude.create(asking("Hi"), 9)
        assert await outage_of(claude) == from_the_sdk
        await claude.close()

    asyncio.run(ask())


def test_every_request_goes_through_the_environments_proxy(anthropic, monkeypatch):
    anthropic.answer = lambda _: claude_json({})
    monkeypatch.setenv("http_proxy", anthropic.url)
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "http://127.0.0.1:1")

    async def ask():
        claude = Claude()
        for _ in range(2):
            await claude.create(asking("Hi"), 9)
        await claude.close()

    asyncio.run(ask())
    assert len(anthropic.requests) == 2


def test_a_request_with_a_token_is_never_replayed(anthropic, posts):
    anthropic.answer = lambda _: claude_json({})

    async def ask():
        claude = Claude()
        claude.sdk = claude.sdk.copy(credentials=StaticToken("short-lived"))
        for _ in range(2):
            await claude.create(asking("Hi"), 9)
        await claude.close()

    asyncio.run(ask())
    assert len(posts) == 2
    assert anthropic.requests[-1].headers["Authorization"] == "Bearer short-lived"
