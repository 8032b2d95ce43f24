"""A stand-in for Retell's API. Every document, either way, is checked against the types of Retell's SDK."""

import uuid
from datetime import UTC, datetime, timedelta

from aiohttp import web

from tests.support.calls import BOOKING, CONFIRMATION, REQUEST, SLOT
from tests.support.hosted import AGENT_ID, AGENT_NAME, HostedPlatform, not_found
from tests.support.retell.conversation import Conversation
from tests.support.retell.documents import adapter, checked, function, invocation, result, stamp, utterance
from tests.support.services import Service

MADE = stamp(datetime(2026, 1, 1, tzinfo=UTC))
CALL_CENTS = 7
# The steps of a turn in the playground. Each has words, a tool and its arguments.
BOOKS = [(None, "check_availability", SLOT), (None, "create_reservation", BOOKING), (CONFIRMATION, None, None)]
SLOW_TO_LOAD = ("AgentResponse", "LlmResponse", "CallResponse", "CallCreateWebCallParams", "PlaygroundCompletionParams")
JOIN, LEAVE = "POST /webrtc-proxy/(.+)/v1/webrtc/sessions", "DELETE /webrtc-proxy/(.+)/v1/webrtc/sessions/(.+)"


class Retell(HostedPlatform):
    """`production` is the team's real system. `turns` are what the agent does in text, the last one for ever."""

    keyless = (JOIN, LEAVE)
    take_call = None

    def __init__(self):
        super().__init__()
        for kind in SLOW_TO_LOAD:  # in the middle of a request, this would stall every stand-in
            adapter(kind).rebuild()
        self.production = Service(lambda _: {"success": True})
        self.turns = [BOOKS, [("Thank you, goodbye.", None, None)]]
        self.is_walled_off, self.answers_to_lose = False, []
        self.posted, self.place, self.conversations, self.lines = [], {}, {}, {}
        self.llm = {"llm_id": "llm_1", "version": 0, "last_modification_timestamp": MADE, "start_speaker": "user"}
        self.llm["general_tools"] = [function("check_availability"), function("create_reservation", args_at_root=True)]
        self.llm["default_dynamic_variables"] = {"tools_url": self.production.url}
        self.set_prompt("You take table reservations for {{restaurant}}.")
        self.agent = {"agent_id": AGENT_ID, "agent_name": AGENT_NAME, "version": 0, "voice_id": "retell-Cimo"}
        self.agent["response_engine"] = {"type": "retell-llm", "llm_id": "llm_1", "version": 0}
        self.agent["last_modification_timestamp"] = MADE
        self.agents[AGENT_ID] = self.agent
        self.versions, self.engines, self.components = [self.agent], [self.llm], {}

    def close(self):
        self.production.close()
        super().close()

    def routes(self):
        return {
            "POST /v2/list-agents": self._list_agents,
            f"GET /get-agent/{AGENT_ID}": self._get_agent,
            "GET /get-retell-llm/llm_1": lambda request, _: self._get_engine(request, "LlmResponse"),
            "GET /get-conversation-flow/flow_1": lambda request, _: self._get_engine(
                request, "ConversationFlowResponse"
            ),
            "GET /get-conversation-flow-component/(.+)": self._get_component,
            f"POST /agent-playground-completion/{AGENT_ID}": self._complete,
            "POST /v3/list-calls": self._list_calls,
            "GET /v2/get-call/(.+)": self._get_call,
            "POST /v3/create-web-call": self._create_web_call,
            "PATCH /v2/update-live-call/(.+)": self._update_live_call,
            "DELETE /v2/delete-call/(.+)": self._delete_call,
            JOIN: self._join,
            LEAVE: self._leave,
        }

    def version(self, wanted):
        if wanted == "latest_published":
            return next((each for each in reversed(self.versions) if each.get("is_published")), None)
        return self.versions[-1 if wanted in (None, "latest") else int(wanted)]

    def engine_of(self, agent):
        return self.engines[agent["response_engine"]["version"]]

    def set_prompt(self, prompt):
        self.llm["general_prompt"] = prompt

    def add_call(self, call_id, started_at, *, has_ended=True, variables=None):
        self.calls[call_id] = _web_call(call_id, variables or {})
        self.calls[call_id] |= {"call_status": "ongoing", "start_timestamp": stamp(started_at)}
        transcript = [
            utterance("user", REQUEST, 1),
            invocation("t", "create_reservation", BOOKING) | {"time_sec": 3},
            result("t", '{"success": true}') | {"time_sec": 4},
            utterance("agent", CONFIRMATION, 6),
        ]
        if has_ended:
            self.end_call(call_id, "user_hangup", transcript, started_at + timedelta(seconds=8))

    def end_call(self, call_id, reason, transcript, time):
        cost = {"combined_cost": CALL_CENTS, "product_costs": []}
        cost |= {"total_duration_seconds": 8, "total_duration_unit_price": 1}
        self.calls[call_id] |= {
            "call_status": "error" if reason.startswith("error") else "ended",
            "disconnection_reason": reason,
            "end_timestamp": stamp(time),
            "transcript_with_tool_calls": transcript,
            "call_cost": cost,
        }

    def _page(self, items, cursor):
        start = int(cursor or 0)
        end = start + self.page_size
        return {"items": items[start:end], "has_more": end < len(items), "pagination_key": str(end)}

    def _list_agents(self, request, body):
        checked("AgentListParams", body | dict(request.query))
        same = {"channel": "voice", "is_suspended": False, "tags": {}, "user_modified_timestamp": MADE}
        agents = [{"agent_id": key, "agent_name": each["agent_name"], **same} for key, each in self.agents.items()]
        return checked("AgentListResponse", self._page(agents, request.query.get("pagination_key")))

    def _get_agent(self, request, _):
        agent = self.version(checked("AgentRetrieveParams", dict(request.query)).get("version"))
        return checked("AgentResponse", agent) if agent else not_found()

    def _get_engine(self, request, kind):
        return checked(kind, self.engines[int(request.query.get("version", -1))])

    def _get_component(self, _, __, key):
        found = self.components.get(key)
        return checked("ConversationFlowComponentResponse", found) if found else not_found()

    def _list_calls(self, _, body):
        criteria = checked("CallListParams", body)["filter_criteria"]
        assert (criteria["agent"], criteria["start_timestamp"]["op"]) == ([{"agent_id": AGENT_ID}], "ge")
        since = criteria["start_timestamp"]["value"]
        calls = [call for call in self.calls.values() if call.get("start_timestamp", -1) >= since]
        calls.sort(key=lambda call: call["start_timestamp"], reverse=body["sort_order"] == "descending")
        brief = [{key: value for key, value in call.items() if "transcript" not in key} for call in calls]
        return checked("CallListResponse", self._page(brief, body.get("pagination_key")))

    def _get_call(self, _, __, key):
        return checked("CallResponse", self.calls[key]) if key in self.calls else not_found()

    def _delete_call(self, _, __, key):
        del self.calls[key]
        return web.Response(status=204)

    async def _complete(self, request, body):
        self.posted.append(checked("PlaygroundCompletionParams", body | dict(request.query)))
        variables, mocks = body.get("dynamic_variables", {}), body.get("tool_mocks", ())
        conversation = Conversation(self, request.query.get("version"), variables, mocks)
        messages, has_ended = [], False
        for words, tool, args in self.turns[min(len(self.posted), len(self.turns)) - 1]:
            call, answer = await conversation.use(tool, args) if tool else (None, None)
            messages += filter(None, [call, words and {"role": "agent", "content": words}, answer])
            has_ended |= tool == "end_call"
        reply = {"messages": messages, "call_ended": has_ended, "dynamic_variables": conversation.variables}
        return checked("PlaygroundCompletionResponse", reply | self.place)

    def _create_web_call(self, _, body):
        self.posted.append(checked("CallCreateWebCallParams", body))
        key, variables = uuid.uuid4().hex, body["retell_llm_dynamic_variables"]
        self.conversations[key] = Conversation(self, body.get("agent_version"), variables)
        self.calls[key] = _web_call(key, variables)
        placed = {"call_id": key, "access_token": self.calls[key]["access_token"], "expires_at": MADE}
        return checked("CreateWebCallResponse", placed | {"ice_servers": [], "transport": "gateway"})

    def _update_live_call(self, _, body, key):
        control = checked("CallUpdateLiveParams", body)["call_control"]
        assert self.calls[key]["call_status"] == "ongoing"
        self.lines[key].be_told(control)
        return checked("CallUpdateLiveResponse", {"success": True})

    def _join(self, request, body, key):
        """The gateway's messages follow retell-client-js-sdk, which has no types for them."""
        assert self.key_in(request) == self.calls[key]["access_token"]
        assert (body["identity"], set(body)) == ("client", {"identity", "sdp"})
        return self.take_call(request)

    def _leave(self, request, _, key, session):
        assert (self.key_in(request), session) == (self.calls[key]["access_token"], self.lines[key].session_id)
        self.lines[key].write_the_record("user_hangup")
        return web.Response(status=204)


def _web_call(key, variables):
    call = {"call_id": key, "call_type": "web_call", "call_status": "registered", "access_token": f"token-of-{key}"}
    return call | {"agent_id": AGENT_ID, "agent_version": 0, "retell_llm_dynamic_variables": variables}
