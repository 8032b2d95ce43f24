"""Chat completions of any shape, including those that OpenAI's own types would refuse."""

import json

from aiohttp import web

from tests.support.calls import BOOKING, SLOT

LOOK = {"name": "check_availability", "arguments": json.dumps(SLOT)}
WRITE = {"name": "create_reservation", "arguments": json.dumps(BOOKING)}
DONE = "data: [DONE]\n\n"


def whole(ending, **message):
    return {"choices": [{"message": message, "finish_reason": ending}]}


def event(delta, ending=None):
    return f"data: {json.dumps({'choices': [{'delta': delta, 'finish_reason': ending}]})}\n\n"


def streamed(*deltas, ending="stop", after=(), tail=""):
    later = [f"data: {json.dumps(chunk)}\n\n" for chunk in after]
    return web.Response(text="".join([*map(event, deltas), event({}, ending), *later, tail]))


def in_turn(*replies):
    waiting = list(replies)
    return lambda _: waiting.pop(0)
