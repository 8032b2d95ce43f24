"""A stand-in for Vapi's API. Every document, either way, is checked against the types of Vapi's SDK."""

import json
import uuid
from datetime import UTC, datetime, timedelta

from tests.support.calls import BOOKING, CONFIRMATION, REQUEST, SLOT
from tests.support.hosted import AGENT_ID, AGENT_NAME, HostedPlatform, not_found
from tests.support.services import Service
from tests.support.vapi.conversation import Conversation
from tests.support.vapi.documents import adapter, checked, entry, function, saved, stamp

MADE = datetime(2026, 1, 1, tzinfo=UTC)
CHAT_USD, CALL_USD = 0.002, 0.07
# The steps of a turn in a chat. Each has words, a tool and its arguments.
BOOKS = [(None, "check_availability", SLOT), (None, "create_reservation", BOOKING), (CONFIRMATION, None, None)]
SLOW_TO_LOAD = ("Assistant", "GetToolsResponse", "Call", "Chat", "ServerMessageToolCalls")
BOUNDS = {"createdAtGe": datetime.__ge__, "createdAtLt": datetime.__lt__}


def _answer_for_real(body):
    calls = body.get("message", {}).get("toolCallList", ())
    done = json.dumps({"success": True})
    return {"results": [{"toolCallId": call["id"], "name": call["function"]["name"], "result": done} for call in calls]}


class Vapi(HostedPlatform):
    """`production` is the team's real system. `turns` are what the assistant does in a chat, the last one for ever."""

    keyless = ("GET /(.+)/transport",)
    take_call = None

    def __init__(self):
        super().__init__()
        for kind in SLOW_TO_LOAD:  # in the middle of a request, this would stall every stand-in
            adapter(kind)
        self.production = Service(_answer_for_real)
        self.tools, self.chats, self.conversations, self.posted = {}, {}, {}, []
        self.turns = [BOOKS, [("Thank you, goodbye.", None, None)]]
        self.is_walled_off = False
        ids = [self.add_tool(function("create_reservation", f"{self.production.url}/book"))]
        self.model = {
            "provider": "openai",
            "model": "gpt-4o",
            "tools": [function("check_availability")],
            "toolIds": ids,
        }
        self.assistant = {**saved(AGENT_ID, MADE), "name": AGENT_NAME, "model": self.model}
        self.assistant["server"] = {"url": f"{self.production.url}/assistant"}
        self.agents[AGENT_ID] = self.assistant
        self.set_prompt("You take table reservations for {{restaurant}}.")

    def close(self):
        self.production.close()
        super().close()

    def routes(self):
        return {
            "GET /(.+)/transport": lambda request, *_: self.take_call(request),
            "GET /assistant": lambda request, _: self._list(request, self.agents, "Assistant"),
            "GET /assistant/(.+)": lambda _, __, key: self._get(self.agents, key, "Assistant"),
            "GET /tool/(.+)": lambda _, __, key: self._get(self.tools, key, "GetToolsResponse"),
            "GET /call": lambda request, _: self._list(request, self.calls, "Call"),
            "GET /call/(.+)": lambda _, __, key: self._get(self.calls, key, "Call"),
            "POST /call": self._place_call,
            "POST /chat": self._chat,
            "DELETE /call/(.+)": lambda _, __, key: self.calls.pop(key),
            "DELETE /chat/(.+)": lambda _, __, key: self.chats.pop(key),
        }

    def set_prompt(self, prompt):
        self.model["messages"] = [{"role": "system", "content": prompt}]

    def add_tool(self, tool):
        key = f"tool_{len(self.tools)}"
        self.tools[key] = saved(key, MADE) | tool
        return key

    def add_call(self, call_id, started_at, *, has_ended=True, variables=None):
        call = {**saved(call_id, started_at), "assistantId": AGENT_ID, "type": "inboundPhoneCall"}
        call |= {"status": "in-progress", "startedAt": stamp(started_at)}
        self.calls[call_id] = call | {"assistantOverrides": {"variableValues": variables or {}}}
        write = {"name": "create_reservation", "arguments": json.dumps(BOOKING)}
        messages = [
            entry("user", 1, started_at, message=REQUEST),
            entry("tool_calls", 3, started_at, message="", toolCalls=[{"id": "t", "function": write}]),
            entry("tool_call_result", 4, started_at, toolCallId="t", name=write["name"], result='{"success": true}'),
            entry("bot", 6, started_at, message=CONFIRMATION),
        ]
        if has_ended:
            self.end_call(call_id, "customer-ended-call", messages, started_at + timedelta(seconds=8))

    def end_call(self, call_id, reason, messages, time):
        costs = [{"type": "vapi", "subType": "normal", "minutes": 1, "cost": CALL_USD}]
        ending = {"status": "ended", "endedReason": reason, "endedAt": stamp(time), "cost": CALL_USD, "costs": costs}
        if call_id in self.calls:
            self.calls[call_id] |= ending | {"artifact": {"messages": messages}}

    def _get(self, documents, key, kind):
        return checked(kind, documents[key]) if key in documents else not_found()

    def _list(self, request, documents, kind):
        query = dict(request.query)
        limit, assistant = int(query.pop("limit", self.page_size)), query.pop("assistantId", None)
        assert limit <= 1000
        found = [each for each in documents.values() if assistant in (None, each.get("assistantId"))]
        for bound, time in query.items():
            times = datetime.fromisoformat
            found = [each for each in found if BOUNDS[bound](times(each["createdAt"]), times(time))]
        found.sort(key=lambda each: each["createdAt"], reverse=True)
        return [checked(kind, each) for each in found[:limit]]

    def _place_call(self, _, body):
        self.posted.append(body)
        key = uuid.uuid4().hex
        self.conversations[key] = Conversation(self, body)
        transport = body["transport"] | {"websocketCallUrl": f"{self.url.replace('http', 'ws')}/{key}/transport"}
        made = {"type": "vapi.websocketCall", "status": "queued", "transport": transport}
        self.calls[key] = checked("Call", body | saved(key, datetime.now(UTC)) | made)
        return self.calls[key]

    async def _chat(self, _, body):
        self.posted.append(body)
        key = uuid.uuid4().hex
        chat = checked("Chat", body | saved(key, datetime.now(UTC)))
        conversation, output = Conversation(self, body), []
        for words, tool, args in self.turns[min(self._turns_before(chat), len(self.turns) - 1)]:
            output.append({"role": "assistant", "content": words})
            if tool:
                output[-1]["tool_calls"] = [call := conversation.tool_call(tool, args)]
                output.append({"role": "tool", "tool_call_id": call["id"], "content": await conversation.use(call)})
        self.chats[key] = checked("Chat", chat | {"output": output, "cost": CHAT_USD})
        return self.chats[key]

    def _turns_before(self, chat):
        previous = chat.get("previousChatId")
        return self._turns_before(self.chats[previous]) + 1 if previous else 0
