"""When a schedule is due: from words like "weekdays at 02:00", or from cron."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from scenarios_app.spec.base import BadInput

HELP = "Write it like “weekdays at 02:00”, “Mon and Thu at 6pm” or “every 6 hours”, or as cron: “0 2 * * 1-5”."
LONGEST = 200
DAYS = ("sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday")
GROUPS = {"daily": "*", "day": "*", "nightly": "*", "night": "*", "weekday": "1-5", "weekend": "0,6"}
_EVERY = re.compile(r"hourly|every (?:(\d+) )?(hour|minute)s?")
_AT = re.compile(
    r"(?P<before>.*?)(?P<at>\bat )?\b(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d))? ?(?P<half>[ap]m)?\b(?P<after>\D*)"
)
_RANGE = re.compile(r"([a-z]+) ?(?:-|–|\bto\b) ?([a-z]+)")


def cron_of(when: str) -> str:
    if len(when) > LONGEST:
        raise BadInput(f"This is longer than {LONGEST} characters. {HELP}")
    text = " ".join(when.lower().replace(".m.", "m").replace("midnight", "0:00").replace("noon", "12:00").split())
    is_cron = len(text.split()) == 5 and re.fullmatch(r"[\d*,/-]+ [\d*,/-]+ .*", text)
    cron = text if is_cron else _every(text) or _daily(text)
    try:
        next(CronSim(cron, datetime.now(UTC)))
    except CronSimError as error:
        raise BadInput(f"{error}. {HELP}") from None
    except StopIteration:
        raise BadInput("That time never comes.") from None
    return cron


def _every(text: str) -> str | None:
    if not (found := _EVERY.fullmatch(text)):
        return None
    step, in_minutes = int(found[1] or 1), found[2] == "minute"
    if not step or (60 if in_minutes else 24) % step:
        raise BadInput(f"The gap must divide {'an hour' if in_minutes else 'a day'} evenly.")
    return f"*/{step} * * * *" if in_minutes else f"0 */{step} * * *"


def _daily(text: str) -> str:
    if not (found := _AT.fullmatch(text)) or (found["half"] and not 1 <= int(found["hour"]) <= 12):
        raise BadInput(HELP)
    if not (found["at"] or found["minute"] or found["half"]):  # "every 2 days" names no time
        raise BadInput(HELP)
    if "night" in text and not found["half"] and 6 <= int(found["hour"]) <= 12:
        raise BadInput("Say am or pm, or use the 24-hour clock.")
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + (12 if found["half"] == "pm" else 0)
    days = _RANGE.sub(_days_between, f"{found['before']} {found['after']}")
    words = [word for word in re.split(r"[\s,]+", days) if word not in ("", "every", "each", "on", "and")]
    fields = [GROUPS.get(word.removesuffix("s")) or str(_day(word)) for word in words]
    named = [field for field in fields if field != "*"]  # "Friday night" is Friday
    return f"{int(found['minute'] or 0)} {hour} * * {','.join(named) or '*'}"


def _days_between(found: re.Match[str]) -> str:
    first, last = _day(found[1]), _day(found[2])
    return " ".join(DAYS[(first + step) % 7] for step in range((last - first) % 7 + 1))


def _day(word: str) -> int:
    for number, name in enumerate(DAYS):
        if (len(word) >= 3 and f"{name}s".startswith(word)) or word in (name[:3] + "s", name[:4] + "s"):
            return number
    raise BadInput(f'"{word[:30]}" is not a day. {HELP}')


def times_after(cron: str, zone: str, moment: datetime) -> Iterator[datetime]:
    """In UTC. A time of day that a clock change repeats comes once, and one that it skips comes when the gap ends."""
    # From before any repeated hour that `moment` may lie in, or a time in that hour would come again.
    for local in CronSim(cron, (moment.astimezone(UTC) - timedelta(hours=3)).astimezone(ZoneInfo(zone))):
        if (due := local.astimezone(UTC)) > moment:
            yield (moment := due)
