"""A platform's summary and analysis fields."""

import json

import pytest

from evaluations.core.masking.redactor import Redactor
from evaluations.sources.merging import merged
from tests.sources.reading import one

SUMMARY = "The caller paid with card 4111 1111 1111 1111, and gave 4821 when asked."
TURNS = [("agent", "What is your PIN?"), ("user", "It's 4821.")]
RETELL = {
    "call_id": "c",
    "call_status": "ended",
    "transcript_object": [{"role": role, "content": text} for role, text in TURNS],
}
FINDINGS = {"reason": "refill", "api_key": "abc"}
ANALYSED = {
    "retell": RETELL | {"call_analysis": {"call_summary": SUMMARY, "custom_analysis_data": FINDINGS}},
    "vapi": {
        "endedReason": "customer-ended-call",
        "analysis": {"summary": SUMMARY, "structuredData": {"api_key": "abc"}},
        "artifact": {
            "messages": [{"role": role.replace("agent", "bot"), "message": text} for role, text in TURNS],
            "structuredOutputs": {"9f2c": {"name": "reason", "result": "refill"}},
        },
    },
    "elevenlabs": {
        "conversation_id": "c",
        "agent_id": "a",
        "transcript": [{"role": role, "message": text} for role, text in TURNS],
        "analysis": {
            "transcript_summary": SUMMARY,
            "data_collection_results": {name: {"value": value, "rationale": "."} for name, value in FINDINGS.items()},
        },
    },
}


@pytest.mark.parametrize("vendor", ANALYSED)
def test_they_are_kept_without_secrets(vendor):
    call = one(json.dumps(ANALYSED[vendor]).encode())
    assert (call.source, call.vendor_summary, call.vendor_analysis) == (vendor, SUMMARY, {"reason": "refill"})
    masked = Redactor()(call).vendor_summary
    assert masked.startswith("The caller paid with card")
    assert "4111" not in masked
    assert "4821" not in masked


def test_a_late_analysis_joins_its_call_in_either_order():
    ended, analysed = (one(json.dumps(each).encode()) for each in (RETELL, ANALYSED["retell"]))
    assert merged(ended, analysed) == merged(analysed, ended) == analysed
