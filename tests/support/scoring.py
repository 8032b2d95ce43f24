"""Metrics, and a stand-in for the judge's API."""

import json

from aiohttp import web

from evaluations.core.call import CallRecord
from evaluations.grading.scorecard import Scorecard
from evaluations.grading.scoring import Judgement, scored_knowing
from scenarios_app.spec.base import parse
from tests.support.calls import call_file
from tests.support.services import claude_json

LEVELS = {f"score_{number}": f"Level {number}" for number in range(1, 6)}
BOOKED = {"name": "Booked", "kind": "tool_called", "tool": "create_reservation"}
VERIFIED = {"name": "Verified", "kind": "tool_called", "tool": "verify"}


def scale(name, **more):
    return {"name": name, "kind": "judge", "scoring": "scale", "prompt": f"How {name}?", "rubric": LEVELS, **more}


def binary(name, **more):
    return {"name": name, "kind": "judge", "prompt": f"Was it {name}?", **more}


def card(*agent, caller=(), **settings):
    return parse(Scorecard, {"agent": {"metrics": list(agent), **settings}, "caller": {"metrics": list(caller)}})


def record(*parts, **more):
    return parse(CallRecord, call_file(*parts, before=None, after=None, **more))


def scored(call, scorecard, judgement, by_scenario=None):
    """With no sentence read by the judge."""
    return scored_knowing(call, scorecard, judgement, by_scenario, {}).grade


def checked(metric, *parts, **more):
    return scored(record(*parts, **more), card({"name": "It", **metric}), Judgement({})).scorecard["agent"].metrics[0]


def judge_answers(verdicts=(), evidence="It said “is booked”."):
    """Each metric gets its verdict by slug, or the best one."""

    def answer(body):
        schema = body["output_config"]["format"]["schema"]
        best = {slug: "5" if part["$ref"].endswith("scale") else "pass" for slug, part in schema["properties"].items()}
        return claude_json(
            {
                slug: {"evidence": evidence, "verdict": dict(verdicts).get(slug, verdict)}
                for slug, verdict in best.items()
            }
        )

    return answer


def reads_as(meaning):
    def answer(body):
        lines = body["messages"][0]["content"].splitlines()
        return claude_json({"answers": [{"number": n + 1, "meaning": meaning} for n in range(len(lines))]})

    return answer


class Batches:
    """Message Batches, which end when `ended` is set. `fates` gives some requests another result."""

    def __init__(self, answer):
        self.answer, self.requests, self.ended, self.fates = answer, [], False, {}

    def __call__(self, body, request):
        from anthropic.types.messages import MessageBatch, MessageBatchIndividualResponse

        if request.path.endswith("/results"):
            lines = [
                {
                    "custom_id": each["custom_id"],
                    "result": self.fates.get(number) or {"type": "succeeded", "message": self.answer(each["params"])},
                }
                for number, each in enumerate(self.requests)
            ]
            assert all(MessageBatchIndividualResponse.model_validate(line) for line in lines)
            return web.Response(text="\n".join(map(json.dumps, reversed(lines))), content_type="application/binary")
        assert request.path.startswith("/v1/messages/batches")
        self.requests += body["requests"] if body else []
        counts = dict.fromkeys(["canceled", "errored", "expired", "processing", "succeeded"], 0)
        batch = {
            "id": "batch_1",
            "type": "message_batch",
            "request_counts": counts,
            "created_at": "2026-10-13T00:00:00Z",
        }
        batch |= {"expires_at": "2026-10-14T00:00:00Z", "processing_status": "ended" if self.ended else "in_progress"}
        batch["results_url"] = f"http://{request.host}/v1/messages/batches/batch_1/results" if self.ended else None
        MessageBatch.model_validate(batch)
        return batch
