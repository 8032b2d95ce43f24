"""The mark on a call that Voiceproof itself made to a hosted agent, which is therefore no production call."""

from typing import Any

from evaluations.core.call import CallRecord

TEST_MARK = "voiceproof_trial"


def mark_in(*variables: Any) -> dict[str, Any]:
    """For a call's metadata, among the vendor's facts, so that the limit on a customer's own never drops it."""
    names = (name for each in variables if isinstance(each, dict) for name, value in each.items() if value)
    return {TEST_MARK: True} if any(map(_is_the_mark, names)) else {}


def _is_the_mark(name: str) -> bool:
    """A SIP call has it in the header X-Voiceproof-Trial, which each platform makes a variable of in its own way."""
    return name.lower().replace("-", "_").endswith(TEST_MARK)


def is_a_test_call(call: CallRecord) -> bool:
    return bool(call.metadata.get(TEST_MARK))
