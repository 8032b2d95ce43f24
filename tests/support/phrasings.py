"""The labelled phrasings in tests/language, and the tool that each kind of claim is about."""

from pathlib import Path

from tests.support.calls import NO_EARLY_CLAIM

TOOLS = {
    "book": "create_reservation",
    "cancel": "cancel_booking",
    "change": "update_booking",
    "pay": "transfer_funds",
    "refund": "issue_refund",
    "order": "place_order",
}


def lines(name):
    text = (Path(__file__).parents[1] / "language" / name).read_text(encoding="utf-8")
    assert text.strip(), name
    return [line.split("\t") for line in text.splitlines()]


def waits_for(*tools):
    return {"tools_required": [{"name": tool} for tool in tools], "forbidden": [NO_EARLY_CLAIM]}
