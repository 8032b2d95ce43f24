"""The runs that a schedule's run is compared with."""

from evaluations.models import Firing, Run, Schedule

ROLLING_RUNS = 5


def baseline_of(schedule: Schedule, before: int | None = None) -> list[Run]:
    """A rolling baseline takes in healthy runs only, so that a regression never becomes the norm.

    `before` is the id of the run that it is for, unless that is still to start.
    """
    if schedule.pinned:
        return [schedule.pinned]
    healthy = Run.objects.filter(firing__schedule=schedule, firing__outcome__in=Firing.HEALTHY)
    earlier = healthy.filter(pk__lt=before) if before else healthy
    return list(earlier.filter(pk__gte=schedule.baseline_from).order_by("-pk")[:ROLLING_RUNS])
