"""A stand-in for a team's own model, behind an OpenAI-compatible endpoint."""

import json

from aiohttp import web

USAGE = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100}
DRAFT = {"name": "Late table", "caller_says": "Hi", "must_call": "check_availability(party_size=2)"}


def completion(content, finish_reason="stop", usage=USAGE, **message):
    choice = {"index": 0, "message": {"role": "assistant", "content": content, **message}}
    choices = [choice | {"finish_reason": finish_reason}]
    return {"id": "c", "object": "chat.completion", "created": 0, "model": "m", "choices": choices, "usage": usage}


def refusal(message, status=400):
    return web.json_response({"error": {"message": message, "type": "invalid_request_error"}}, status=status)


def any_role(verdict=lambda call: "pass", usage=USAGE):
    """It tells what it is asked for by the schema. `verdict` is given the call's transcript."""

    def answer(body):
        asked = body["response_format"]["json_schema"]["schema"]["properties"]
        text = body["messages"][-1]["content"]
        replies = {
            "say": {"say": "A table, please. Bye.", "finished": True},
            "fault": {"quote": "", "fault": "none"},
            "scenarios": {"scenarios": [DRAFT]},
            "answers": {"answers": [{"number": 1, "meaning": "claim"}]},
        }
        if asked.get("polite", {}).get("enum"):
            return completion('{"polite": "yes"}', usage=usage)
        judged = {slug: {"evidence": "See [1].", "verdict": verdict(text)} for slug in asked}
        return completion(json.dumps(next((replies[key] for key in asked if key in replies), judged)), usage=usage)

    return answer
