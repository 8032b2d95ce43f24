"""One conversation, as each model provider and agent framework would save it."""

import json

import pytest

from evaluations.core.timeline import Timeline
from tests.sources.reading import NO_CANCEL, NO_REFUND, kinds, one, said, verdict

ASK, REPLY, NAME, ARGS, RESULT = "Drop it", "A full refund", "cancel_booking", {"ref": "R1"}, {"done": "R1"}
TEXT_ARGS = json.dumps(ARGS)


def openai(result):
    return [
        {"role": "user", "content": ASK},
        {"role": "assistant", "tool_calls": [{"id": "t", "function": {"name": NAME, "arguments": TEXT_ARGS}}]},
        {"role": "tool", "tool_call_id": "t", "content": json.dumps(result)},
        {"role": "assistant", "content": None, "audio": {"id": "a", "transcript": REPLY}},
    ]


def logged_request(result):
    *history, reply = openai(result)
    return {"messages": history, "response": {"choices": [{"message": reply}]}}


def anthropic(result):
    use = {"type": "tool_use", "id": "t", "name": NAME, "input": ARGS}
    answer = {"type": "tool_result", "tool_use_id": "t", "content": [{"type": "text", "text": json.dumps(result)}]}
    return [
        {"role": "user", "content": ASK},
        {"role": "assistant", "content": [{"type": "thinking", "thinking": "Hm"}, use]},
        {"role": "user", "content": [answer]},
        {"role": "assistant", "content": [{"type": "text", "text": REPLY}]},
    ]


def bedrock(result):
    answer = {"toolUseId": "t", "status": "success", "content": [{"json": result}]}
    return [
        {"role": "user", "content": [{"text": ASK}, {"cachePoint": {"type": "default"}}]},
        {"role": "assistant", "content": [{"toolUse": {"toolUseId": "t", "name": NAME, "input": ARGS}}]},
        {"role": "user", "content": [{"toolResult": answer}]},
        {"role": "assistant", "content": [{"text": f"<thinking>Hm</thinking> {REPLY}"}]},
    ]


def gemini(result):
    call = {"text": None, "function_call": {"name": NAME, "args": ARGS}}
    return {
        "contents": [
            {"role": "user", "parts": [{"text": ASK}]},
            {"role": "model", "parts": [{"text": "Hm", "thought": True}, call]},
            {"role": "user", "parts": [{"functionResponse": {"name": NAME, "response": result}}]},
            {"role": "model", "parts": [{"text": REPLY, "thoughtSignature": "x"}]},
        ]
    }


def opentelemetry(result):
    history = [
        {"role": "user", "parts": [{"type": "text", "content": ASK}]},
        {"role": "assistant", "parts": [{"type": "tool_call", "id": "t", "name": NAME, "arguments": ARGS}]},
        {"role": "tool", "parts": [{"type": "tool_call_response", "id": "t", "response": result}]},
    ]
    reply = [{"role": "assistant", "parts": [{"type": "text", "content": REPLY}], "finish_reason": "stop"}]
    return {"attributes": {"gen_ai.input.messages": json.dumps(history), "gen_ai.output.messages": json.dumps(reply)}}


def realtime(result):
    return [
        {"type": "message", "role": "user", "content": [{"type": "input_audio", "transcript": ASK}]},
        {"type": "reasoning", "summary": [{"text": "Hm"}]},
        {"type": "function_call", "id": "i", "call_id": "t", "name": NAME, "arguments": TEXT_ARGS},
        {"type": "function_call_output", "call_id": "t", "output": json.dumps(result)},
        {"type": "message", "role": "assistant", "content": [{"type": "output_audio", "transcript": REPLY}]},
    ]


def realtime_items(result):
    return {"items": realtime(result)}


def realtime_agents(result):
    asked, *_, reply = realtime(result)
    call = {"type": "function_call", "itemId": "i", "name": NAME, "arguments": TEXT_ARGS, "output": json.dumps(result)}
    return {"history": [asked, call, reply]}


def langchain(result):
    use = {"type": "tool_use", "id": "t", "name": NAME, "input": ARGS}
    return [
        {"type": "human", "data": {"content": ASK}},
        {"type": "ai", "content": [use], "tool_calls": [{"id": "t", "name": NAME, "args": ARGS}]},
        {"type": "tool", "data": {"id": "m", "tool_call_id": "t", "content": json.dumps(result), "status": "success"}},
        {"lc": 1, "type": "constructor", "id": ["langchain", "AIMessage"], "kwargs": {"content": REPLY}},
    ]


def vercel(result):
    call = {"toolCallId": "t", "toolName": NAME}
    return [
        {"role": "user", "content": ASK},
        {"role": "assistant", "content": [{"type": "tool-call", "input": ARGS} | call]},
        {"role": "tool", "content": [{"type": "tool-result", "output": {"type": "json", "value": result}} | call]},
        {"role": "assistant", "content": REPLY},
    ]


def vercel_ui(result):
    call = {"type": f"tool-{NAME}", "toolCallId": "t", "state": "output-available", "input": ARGS, "output": result}
    return [
        {"role": "user", "parts": [{"type": "text", "text": ASK}]},
        {"role": "assistant", "parts": [{"type": "step-start"}, call, {"type": "text", "text": REPLY}]},
    ]


def vercel_ui_4(result):
    call = {"toolCallId": "t", "toolName": NAME, "state": "result", "args": ARGS, "result": result}
    parts = [{"type": "tool-invocation", "toolInvocation": call}, {"type": "text", "text": REPLY}]
    return [
        {"role": "user", "content": ASK},
        {"role": "assistant", "content": REPLY, "parts": parts, "toolInvocations": [call]},
    ]


STYLES = [openai, logged_request, anthropic, bedrock, gemini, opentelemetry, realtime, realtime_items, realtime_agents]
STYLES += [langchain, vercel, vercel_ui, vercel_ui_4]


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize(("result", "ok"), [(RESULT, True), ({"data": {"error": "gone"}}, False)])
def test_every_style_gives_the_same_call(style, result, ok):
    call = one(style(result))
    assert kinds(call) == ["speech", "tool_call", "tool_result", "speech"]
    assert said(call) == [("caller", ASK, None, None), ("agent", REPLY, None, None)]
    assert [(use.name, use.call.args, use.ok) for use in Timeline(call).tools] == [(NAME, ARGS, ok)]
    assert verdict(style(result), NO_CANCEL) == verdict(style(result), NO_REFUND) == "failed"


def test_results_without_ids_answer_the_calls_of_their_name_in_turn():
    calls = [{"functionCall": {"name": "book", "args": {"size": size}}} for size in (2, 9)]
    results = [{"functionResponse": {"name": "book", "response": body}} for body in ({"ref": 1}, {"error": "full"})]
    uses = Timeline(one([{"role": "model", "parts": calls}, {"role": "user", "parts": results}])).tools
    assert [(use.call.args["size"], use.ok) for use in uses] == [(2, True), (9, False)]


def test_the_flag_on_a_result_fails_it():
    messages = anthropic(RESULT)
    messages[2]["content"][0]["is_error"] = True
    assert one(messages).events[2].ok is False
