"""Who ended a call."""

from evaluations.core.call import CallRecord, EndedBy

# The reasons, in our own words and in those of platforms, that leave no doubt.
REASONS: dict[str, EndedBy] = {
    "agent_hangup": "agent",
    "assistant-ended-call": "agent",
    "assistant-ended-call-after-message-spoken": "agent",
    "assistant-ended-call-with-hangup-task": "agent",
    "end_call tool was called": "agent",
    "assistant-said-end-call-phrase": "agent",
    "caller_hangup": "caller",
    "user_hangup": "caller",
    "customer-ended-call": "caller",
    "call ended by remote party": "caller",
    "transfer": "transfer",
    "call_transfer": "transfer",
    "transfer_bridged": "transfer",
    "assistant-forwarded-call": "transfer",
    "call.ending.hook-executed-transfer": "transfer",
}


def ended_by(call: CallRecord) -> EndedBy | None:
    """None where the call does not say."""
    return call.ended_by or REASONS.get(reason_of(call))


def reason_of(call: CallRecord) -> str:
    return (call.end_reason or "").strip().removesuffix(".").casefold()
