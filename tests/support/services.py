"""Loopback stand-ins for other people's services. Model replies are checked against the vendors' own types."""

import asyncio
import inspect
import json
import socket
import threading
from functools import cache

from aiohttp import web

from tests.support.calls import BOOKING, CONFIRMATION, SLOT

BOOKS_PROPERLY = [(None, [("check_availability", SLOT)]), (None, [("create_reservation", BOOKING)]), (CONFIRMATION, [])]


@cache
def _loop():
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


def in_service_loop(work):
    return asyncio.run_coroutine_threadsafe(work, _loop()).result()


class Service:
    """Answers every request with `answer(body)`: JSON, a response, or a coroutine of either."""

    def __init__(self, answer):
        self.answer, self.bodies, self.requests = answer, [], []
        self.running = self.most_at_once = 0
        listener = socket.create_server(("127.0.0.1", 0), backlog=2048)
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        in_service_loop(self._start(listener))

    async def _start(self, listener):
        self.runner = web.ServerRunner(web.Server(self._handle, handler_cancellation=True), shutdown_timeout=0.01)
        await self.runner.setup()
        await web.SockSite(self.runner, listener).start()

    async def _handle(self, request):
        body = json.loads(await request.content.read() or "null")
        self.bodies.append(body)
        self.requests.append(request)
        self.running += 1
        self.most_at_once = max(self.most_at_once, self.running)
        try:
            reply = (
                self.answer(body, request)
                if "request" in inspect.signature(self.answer).parameters
                else self.answer(body)
            )
            reply = await reply if inspect.isawaitable(reply) else reply
        finally:
            self.running -= 1
        return reply if isinstance(reply, web.StreamResponse) else web.json_response(reply)

    def close(self):
        in_service_loop(self.runner.cleanup())


def error(status, message="No.", **headers):
    body = {"type": "error", "error": {"type": "api_error", "message": message}}
    return web.json_response(body, status=status, headers={k.replace("_", "-"): v for k, v in headers.items()})


def slowly(answer, seconds):
    async def delayed(body):
        await asyncio.sleep(seconds)
        return answer(body)

    return delayed


def _step(steps, body, role):
    number = sum(message["role"] == role for message in body["messages"])
    text, calls = steps[min(number, len(steps) - 1)]
    return text, [(f"call_{number}_{index}", name, args) for index, (name, args) in enumerate(calls)]


def _events(chunks, named=False):
    lines = (f"event: {chunk.get('type')}\n" * named + f"data: {json.dumps(chunk)}\n\n" for chunk in chunks)
    return web.Response(text="".join(lines) + "data: [DONE]\n\n" * (not named), content_type="text/event-stream")


def claude_message(blocks, stop_reason="end_turn", **usage):
    from anthropic.types import Message

    usage = {"input_tokens": 1000, "output_tokens": 100, **usage}
    message = {"id": "m", "type": "message", "role": "assistant", "model": "m", "content": blocks, "usage": usage}
    message |= {"stop_reason": stop_reason, "stop_sequence": None}
    Message.model_validate(message)
    return message


def claude_json(value, **options):
    return claude_message([{"type": "text", "text": json.dumps(value)}], **options)


def claude_agent(steps=BOOKS_PROPERLY, **usage):
    def answer(body):
        text, calls = _step(steps, body, "assistant")
        blocks = [{"type": "text", "text": text}] if text else []
        blocks += [{"type": "tool_use", "id": key, "name": name, "input": args} for key, name, args in calls]
        message = claude_message(blocks, "tool_use" if calls else "end_turn", **usage)
        return _events(_claude_stream(message), named=True) if body.get("stream") else message

    return answer


def _claude_stream(message):
    yield {"type": "message_start", "message": {**message, "content": [], "stop_reason": None}}
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            empty, delta = {"text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            empty, delta = {"input": {}}, {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": block | empty}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": {"stop_reason": message["stop_reason"]}, "usage": message["usage"]}
    yield {"type": "message_stop"}


def chat_agent(steps=BOOKS_PROPERLY, **usage):
    from openai.types.chat import ChatCompletion, ChatCompletionChunk

    def answer(body):
        text, calls = _step(steps, body, "assistant")
        calls = [
            {
                "id": key,
                "type": "function",
                "function": {"name": name, "arguments": a if isinstance(a, str) else json.dumps(a)},
            }
            for key, name, a in calls
        ]
        head = {"id": "c", "created": 0, "model": body["model"]}
        used = {"usage": {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100, **usage}}
        ending = {"index": 0, "finish_reason": "tool_calls" if calls else "stop"}
        if not body.get("stream"):
            message = {"role": "assistant", "content": text, "tool_calls": calls or None}
            completion = {**head, **used, "object": "chat.completion", "choices": [{**ending, "message": message}]}
            return ChatCompletion.model_validate(completion).to_dict()
        deltas = [{"content": part} for part in (text[:5], text[5:])] if text else []
        for index, call in enumerate(calls):
            name, arguments = call["function"].values()
            deltas.append(
                {"tool_calls": [{**call, "index": index, "function": {"name": name, "arguments": arguments[:4]}}]}
            )
            deltas.append({"tool_calls": [{"index": index, "function": {"arguments": arguments[4:]}}]})
        parts = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
        parts += [{"choices": [{**ending, "delta": {}}]}, {"choices": [], **used}]
        chunks = [ChatCompletionChunk.model_validate({**head, "object": "chat.completion.chunk", **p}) for p in parts]
        return _events(chunk.to_dict() for chunk in chunks)

    return answer


def http_agent(steps=BOOKS_PROPERLY, **more):
    def answer(body):
        text, calls = _step(steps, body, "agent")
        return {
            "say": text,
            "tool_calls": [{"id": key, "name": name, "args": args} for key, name, args in calls],
            **more,
        }

    return answer
