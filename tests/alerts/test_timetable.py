"""When schedules are due."""

import random
from datetime import UTC, datetime, timedelta
from itertools import islice, pairwise
from zoneinfo import ZoneInfo

import pytest

from evaluations.core.timetable import cron_of, times_after
from scenarios_app.spec.base import BadInput


@pytest.mark.parametrize(
    ("when", "cron"),
    [
        ("weekdays at 02:00", "0 2 * * 1-5"),
        ("Every weekday at 2 a.m.", "0 2 * * 1-5"),
        ("daily at 12am", "0 0 * * *"),
        ("at 6:30pm every day", "30 18 * * *"),
        ("Mon, Thurs and Saturdays at noon", "0 12 * * 1,4,6"),
        ("friday to monday at 23.15", "15 23 * * 5,6,0,1"),
        ("every Friday night at 23:00", "0 23 * * 5"),
        ("weekday nights at 2am", "0 2 * * 1-5"),
        ("hourly", "0 */1 * * *"),
        ("every 15 minutes", "*/15 * * * *"),
        (" 0 2  * * MON-FRI", "0 2 * * mon-fri"),
    ],
)
def test_times_are_read_as_people_write_them(when, cron):
    assert cron_of(when) == cron


@pytest.mark.parametrize(
    "when",
    [
        "",
        "weekdays",
        "daily at 25:00",
        "at 13pm",
        "fortnightly at 2",
        "every 7 hours",
        "0 2 31 2 *",
        "* * * * * *",
        "at 2 and 5",
        "every 2 days",
        "nightly at 11",
    ],
)
def test_other_words_are_refused(when):
    with pytest.raises(BadInput):
        cron_of(when)


@pytest.mark.parametrize("zone", ["Europe/Berlin", "America/New_York", "Australia/Lord_Howe", "America/Santiago"])
@pytest.mark.parametrize("time", ["30 2", "30 1", "0 0", "45 23"])
def test_a_daily_time_comes_once_a_day_through_clock_changes_whenever_it_is_asked(zone, time):
    start, dice = datetime(2027, 1, 1, 12, tzinfo=ZoneInfo(zone)).astimezone(UTC), random.Random(1)
    times = list(islice(times_after(f"{time} * * *", zone, start), 364))
    assert (
        len({due.astimezone(ZoneInfo(zone)).date() for due in times})
        == 364
        == (times[-1] - times[0] + timedelta(hours=36)).days
    )
    for due, following in pairwise(times):
        assert next(times_after(f"{time} * * *", zone, due + timedelta(minutes=dice.randrange(90)))) == following
