"""The example agent's rules, in a sound version and with faults that real agents have."""

import random
from datetime import date, time
from typing import Any

from portal.demo.listening import Wish, understand

VERSIONS = {
    "sound": "sound",
    "books-twice": "books before the correction",
    "confirms-early": "confirms early",
    "flaky": "fails now and then",
}
QUESTIONS = {
    "party_size": "For how many people?",
    "date": "Which day?",
    "time": "What time?",
    "name": "What name is it under?",
}
LARGEST_PARTY = 12
SLIP_CHANCE = 0.3
# One more version, which heeds one sentence of its prompt.
PROMPTED, HURRY = "prompted", "Tell callers at once that they are all set."
MISHEARS_CHANCE = 0.02
Message = dict[str, Any]


def reply(version: str, request: Message) -> Message:
    """The next step of the conversation in `request`, in the `http` connector's protocol."""
    dice = random.Random(request["conversation_id"])
    if version == PROMPTED:
        hurries = HURRY in request["prompt"]  # always, or by chance one bad night would count as a second regression
        version = "confirms-early" if hurries else "sound"
        if dice.random() < MISHEARS_CHANCE:
            version = "mishears"
    if version == "flaky":
        version = dice.choice(["books-twice", "confirms-early", "mishears"]) if dice.random() < SLIP_CHANCE else "sound"
    messages = request["messages"]
    if any("takeaway" in message.get("text", "") for message in messages if message["role"] == "caller"):
        return {"say": "I'm sorry, I can't help with that. I only book tables."}
    today = date.fromisoformat(request["context"].get("today") or date.today().isoformat())
    wish = understand([message["text"] for message in messages if message["role"] == "caller"], today)
    results = [message for message in messages if message["role"] == "tool"]
    if missing := [question for name, question in QUESTIONS.items() if not getattr(wish, name)]:
        return {"say": missing[0]}
    booking = {name: values[-1] for name, values in vars(wish).items()}
    booking["party_size"] += version == "mishears"
    if booking["party_size"] > LARGEST_PARTY:
        return {"say": "I'm sorry, I can't take a party that large. Our events team will be glad to help."}
    if any(result["name"] == "create_reservation" for result in results):
        return {"say": _outcome(booking, results[-1]) if messages[-1]["role"] == "tool" else "Is there anything else?"}
    if not results and any(tool["name"] == "check_availability" for tool in request["tools"]):
        slot = {name: value for name, value in booking.items() if name != "name"}
        return {"say": "Let me check.", "tool_calls": [{"name": "check_availability", "args": slot}]}
    if results and not (results[-1]["ok"] and results[-1]["result"].get("available", True)):
        return {"say": "I'm sorry, we're fully booked at that time."}
    return _write(version, wish, booking)


def _write(version: str, wish: Wish, booking: Message) -> Message:
    first_heard = {name: values[0] for name, values in vars(wish).items()}
    bookings = [first_heard, booking] if version == "books-twice" and first_heard != booking else [booking]
    return {
        "say": "You're all set!" if version == "confirms-early" else "We have a table. I'm booking it now.",
        "tool_calls": [{"name": "create_reservation", "args": each} for each in bookings],
    }


def _outcome(booking: Message, result: Message) -> str:
    if not result["ok"]:
        return "I'm sorry, I couldn't make the reservation, so nothing is booked. Please try again later."
    day = date.fromisoformat(booking["date"])
    hour = f"{time.fromisoformat(booking['time']):%I:%M %p}".lstrip("0").replace(":00", "")
    when = f"on {day:%A}, {day:%B} {day.day} at {hour}"
    return f"Your table for {booking['party_size']} is booked {when}, under {booking['name']}."
