from datetime import timedelta
from itertools import count, takewhile

import pytest

from evaluations.alerts import notifying
from evaluations.calls import fetching
from evaluations.jobs import retries
from evaluations.scoring import grading_tasks


@pytest.mark.parametrize(("job", "tries", "minutes"), [(fetching, 5, 20), (grading_tasks, 6, 80), (notifying, 10, 320)])
def test_each_job_tries_for_as_long_as_the_manual_says(job, tries, minutes):
    followed_by_another = takewhile(lambda failed: retries.next_try(failed, job.MOST_TRIES), count(1))
    waits = [retries.wait_after(failed) for failed in followed_by_another]
    assert len(waits) + 1 == tries
    assert sum(waits, timedelta()) == timedelta(minutes=minutes, seconds=20)
    assert waits == sorted(waits)
