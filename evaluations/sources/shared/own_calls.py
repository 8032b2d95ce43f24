"""The mark on a call that Voiceproof itself made to a hosted agent, which is therefore no production call."""

from typing import Any

from evaluations.core.call import CallRecord
from evaluations.sources.shared.payloads import dig

TEST_MARK = "voiceproof_trial"


def mark_in(*variables: Any) -> dict[str, Any]:
    """For a call's metadata, among the vendor's facts, so that the limit on a customer's own never drops it."""
    return {TEST_MARK: True} if any(dig(each, TEST_MARK) for each in variables) else {}


def is_a_test_call(call: CallRecord) -> bool:
    return bool(call.metadata.get(TEST_MARK))
