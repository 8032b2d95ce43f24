"""A team's own service, by the protocol in docs/agents.md."""

from collections.abc import Awaitable, Callable, Iterator
from typing import Any, Self

from pydantic import AliasChoices, Field, field_validator, model_validator

from evaluations.connectors.base import (
    AgentReply,
    Brief,
    TextConnector,
    TextSession,
    ToolAnswer,
    ToolRequest,
    TrialLink,
)
from evaluations.connectors.content import ARGUMENTS, CALL_KEY, WORD_KEYS, could_hold_words_or_calls, refuse_unread
from evaluations.connectors.keys import keys_in
from evaluations.connectors.settings import (
    ConnectorSettings,
    HttpAddress,
    Prompt,
    Secret,
)
from evaluations.connectors.usage import openai_usage
from evaluations.core.cost import Amount, Usage
from evaluations.net import outage
from scenarios_app.spec.base import BadInput, Record, Row, parse

OTHER_NAMES = {
    "prompt_tokens": "input_tokens",
    "completion_tokens": "output_tokens",
    "cache_read_input_tokens": "cache_read_tokens",
    "cache_creation_input_tokens": "cache_write_tokens",
}
OUR_BUCKETS = ("cache_read_tokens", "cache_write_tokens", "input_audio_tokens", "output_audio_tokens")


class _ToolCall(Record, extra="allow"):
    name: str
    id: str | None = None
    args: Any = Field(None, validation_alias=AliasChoices("args", *ARGUMENTS))
    ok: bool | None = None  # given only for a tool that the service ran itself
    result: Any = None

    @model_validator(mode="after")
    def _says_how_it_went(self) -> Self:
        if self.result is not None and self.ok is None:
            raise ValueError('Add "ok" to a call that has a "result", to say whether it succeeded')
        return self

    def for_history(self) -> Row:
        outcome = {} if self.ok is None else {"ok": self.ok, "result": self.result}
        return {"name": self.name, "args": self.args, **outcome}


class _Reply(Record):
    say: str | None = None
    tool_calls: list[_ToolCall] | None = None
    keys: str | None = None
    hang_up: bool = False
    transfer: bool = False
    usage: Usage | None = None
    cost_usd: Amount | None = None

    @field_validator("keys")
    @classmethod
    def _on_a_keypad(cls, written: str | None) -> str | None:
        if written and not keys_in(written):
            raise ValueError("Use only the keys of a telephone: 0 to 9, * and #")
        return written and keys_in(written)

    @field_validator("usage", mode="before")
    @classmethod
    def _counted(cls, usage: Any) -> Any:
        """With no count that we know, the cost is unknown, and not nothing."""
        if not isinstance(usage, dict):
            return usage
        counts_cache_inside = "prompt_tokens" in usage or "input_tokens_details" in usage
        has_our_buckets = any(name in usage for name in OUR_BUCKETS)
        if counts_cache_inside and not has_our_buckets and (read := openai_usage("", usage)):
            return {**read.model_dump(), "model": usage.get("model")}
        named = {OTHER_NAMES.get(name, str(name)): value for name, value in usage.items()}
        return named if any(name.endswith("_tokens") and name in Usage.model_fields for name in named) else None


class HttpSettings(ConnectorSettings):
    url: HttpAddress = Field(description="Where your service takes each turn, as JSON.")
    key: Secret = None
    prompt: Prompt = ""


class HttpConnector(TextConnector):
    label = "Your own service, over HTTP"
    settings_class = HttpSettings
    silence_is_the_agents = True
    calls_tools_itself = True
    own_tools = "reported"
    settings: HttpSettings

    def open(self, brief: Brief, link: TrialLink) -> TextSession:
        from evaluations.net.outbound import name_of

        return ServiceSession(self._post, name_of(self.settings.url), brief, link, self.settings.prompt, self.key)

    def may_repeat(self, error: outage.Outage) -> bool:
        return error.kind in outage.NOT_TAKEN

    async def _post(self, request: Row) -> Any:
        return await self.http.json(self.settings.url, request, self.key, self.settings.timeout_seconds)


class ServiceSession(TextSession):
    """The protocol, whatever carries it. `ask` turns a request into the body of its reply.

    Messages about a reply call the service `who`, and leave out `key`.
    """

    def __init__(
        self,
        ask: Callable[[Row], Awaitable[Any]],
        who: str,
        brief: Brief,
        link: TrialLink,
        prompt: str = "",
        key: str | None = None,
    ) -> None:
        self._ask, self._who, self._key = ask, who, key
        self._report = link.report
        self.messages: list[Row] = []
        self.request = {
            "conversation_id": link.id,
            "prompt": prompt,
            "context": brief.context,
            "tools": brief.tools,
            "tools_url": link.tools_url(),
            "messages": self.messages,
        }

    def hear(self, text: str) -> None:
        self.messages.append({"role": "caller", "text": text})

    def speak_first(self) -> None:
        """A request with no messages says so."""

    def hear_keys(self, keys: str) -> None:
        self.messages.append({"role": "caller", "keys": keys})

    def hear_silence(self, seconds: float) -> None:
        self.messages.append({"role": "caller", "silence_seconds": seconds})

    def learn(self, answers: list[ToolAnswer]) -> None:
        for request, ok, result in answers:
            self.messages.append({"role": "tool", "id": request.id, "name": request.name, "ok": ok, "result": result})

    async def reply(self, on_text: Callable[[str], None]) -> AgentReply:
        body = await self._ask(self.request)
        try:
            reply = parse(_Reply, body)
        except BadInput as error:
            raise outage.unreadable(self._who, error.problems[0]) from None
        if body.get("error") and not (reply.say or reply.tool_calls):
            raise outage.from_status(self._who, 500, body, {}, [self._key])
        if body and not reply.model_fields_set:
            raise outage.unreadable(self._who, 'it has neither "say" nor "tool_calls"')
        refuse_unread(self._who, _unread_keys(body, reply))
        return self._take(reply)

    def _take(self, reply: _Reply) -> AgentReply:
        requests, calls = [], []
        for number, call in enumerate(reply.tool_calls or ()):
            call_id = call.id or f"call_{len(self.messages)}_{number}"
            calls.append({"id": call_id, **call.for_history()})
            if call.ok is None:
                requests.append(ToolRequest(call_id, call.name, call.args))
            else:
                self._report.tool_called(call_id, call.name, call.args)
                self._report.tool_returned(call_id, call.ok, call.result)
        message = {"role": "agent", "text": reply.say or "", "tool_calls": calls}
        if reply.keys:
            message["keys"] = reply.keys
            self._report.keys_pressed(reply.keys)
        if reply.transfer:
            self._report.call_ended("transfer")
        self.messages.append(message)
        return AgentReply(reply.say or "", requests, reply.usage, reply.cost_usd, reply.hang_up)


def _unread_keys(body: dict[str, Any], reply: _Reply) -> Iterator[str]:
    """A service may add keys of its own, but not in place of the protocol's."""
    others = {key: value for key, value in body.items() if value and key not in _Reply.model_fields}
    if not (reply.say or reply.tool_calls):
        yield from (key for key in others if could_hold_words_or_calls({key: others[key]}))
    elif "say" not in body:
        yield from (key for key in others if key in WORD_KEYS)
    elif not reply.tool_calls:
        yield from filter(CALL_KEY.fullmatch, others)
    for call in reply.tool_calls or ():
        if call.args is None:
            yield from (key for key, value in (call.model_extra or {}).items() if value and isinstance(value, dict))
