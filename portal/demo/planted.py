"""Who calls the demo's phone line, and when. Two troubles begin late in its month, for Insights to find."""

import random
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from scenarios_app.spec.scenario import Scenario
from scenarios_app.starters.catalogue import STARTERS

BRANCHES = ["Harbour", "Old Town", "Station", "Riverside"]
TROUBLED_SHARE_OF_DAYS = 1 / 3
TAKEAWAY_BEFORE, TAKEAWAY_AFTER = 0.05, 0.3
TAKEAWAY_REQUESTS = [
    "Hi, I'd like to order some food for takeaway.",
    "Can I order takeaway and pick the food up later?",
    "Do you do takeaway? I want to order some food.",
    "I saw your takeaway menu, and I'd like to order food.",
]
TIMING_OUT = {"create_reservation": {"delay_ms": 300, "failure": {"message": "The request timed out."}}}


class Planned(NamedTuple):
    scenario: Scenario
    started_at: datetime
    metadata: dict[str, Any]
    end_reason: str


def planned_calls(count: int, days: int, now: datetime) -> list[Planned]:
    """Requests for takeaway, which the agent cannot handle, surge. With version 8, bookings time out at one branch."""
    dice = random.Random(count)
    bookings = [each for each in STARTERS["restaurant"].scenarios if "failing tool" not in each.tags]
    calls = []
    for _ in range(count):
        age, branch, scenario = dice.random(), dice.choice(BRANCHES), dice.choice(bookings)
        is_late, end_reason = age < TROUBLED_SHARE_OF_DAYS, "hung up"
        if dice.random() < (TAKEAWAY_AFTER if is_late else TAKEAWAY_BEFORE):
            asking = {"turns": [dice.choice(TAKEAWAY_REQUESTS)], "context": scenario.input.context}
            scenario, end_reason = _with(scenario, input=asking), "gave up"
        elif is_late and branch == BRANCHES[0]:
            scenario = _with(scenario, setup={"tools": TIMING_OUT})
        metadata = {"branch": branch, "version": "8" if is_late else "7", "demo": True}
        calls.append(Planned(scenario, now - timedelta(days=age * days, minutes=5), metadata, end_reason))
    return calls


def _with(scenario: Scenario, **parts: Any) -> Scenario:
    return Scenario.model_validate({**scenario.model_dump(exclude_unset=True, by_alias=True), **parts})
