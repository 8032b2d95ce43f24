"""One worker's share of a run: claiming trials and storing their results, under a lease."""

import math
import time
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple, Self

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from evaluations.calls import recordings
from evaluations.core.cost import Cost, total
from evaluations.models import Call, Hold, Lease, Run, ScorecardVersion, Trial
from evaluations.runs import early_stop, run_cap
from evaluations.scoring.grading_tasks import first_retries
from evaluations.simulation.plan import Attempt
from evaluations.storage import audio_files
from evaluations.storage.storing import Entry, await_scoring, store_calls
from scenarios_app.spec.wording import count

LEASE = timedelta(seconds=30)
OUTAGES_IN_A_ROW = 30
PROBE_SECONDS = 5
LONGEST_OUTAGE = timedelta(minutes=10)
ENDED_BEFORE_SPARES = 10  # between two exchanges; slower trials would gain next to nothing from spares


class LeaseLost(Exception):
    """This worker was taken for dead. Its trials are someone else's now."""


class ClaimedTrial(NamedTuple):
    trial_id: int
    item_id: int
    number: int


def end_expired_leases(now: datetime) -> None:
    for run_id in set(Lease.objects.filter(expires_at__lt=now).values_list("run", flat=True)):
        with transaction.atomic():
            run = Run.objects.select_for_update(no_key=True).get(pk=run_id)
            _end_leases(run, run.leases.filter(expires_at__lt=now))


def _end_leases(run: Run, leases: QuerySet[Lease]) -> None:
    """With the run locked. Trials that they still held are played again, and what those had cost is unknown."""
    if lost := Trial.objects.filter(lease__in=leases).update(was_lost=True):
        run.unpriced_calls += lost
        run.lost_attempts += lost
        run.judge_incomplete |= bool(run.judge_model)
        run.save(update_fields=["unpriced_calls", "lost_attempts", "judge_incomplete"])
    leases.delete()


class RunLease:
    def __init__(self, run: Run, lease: Lease) -> None:
        self.run, self.lease = run, lease
        self.agent_id = run.agent_version.owner_id
        # For each item that has criteria or must-pass metrics: the id of its card.
        self.cards: dict[int, int] = dict(run.items.exclude(card=None).values_list("pk", "card"))
        # For each item whose state is shared: the outside systems that its trials need to themselves.
        self.places: dict[int, list[str]] = {}
        self.more_to_claim = True
        self.at_once = 0
        self._outages, self._next_probe = 0, 0.0
        self._recordings: dict[int, audio_files.Kept] = {}

    @classmethod
    @transaction.atomic
    def begin(cls, run_id: int) -> Self | None:
        run = Run.objects.select_for_update(no_key=True).filter(pk=run_id, status__in=Run.ACTIVE).first()
        if not run:
            return None
        return cls(run, Lease.objects.create(team_id=run.team_id, run=run, expires_at=timezone.now() + LEASE))

    @transaction.atomic
    def end(self) -> None:
        _end_leases(self._lock(), Lease.objects.filter(pk=self.lease.pk))
        Run.objects.filter(pk=self.run.pk).update(dispatch_at=timezone.now())

    @transaction.atomic
    def stop(self, message: str) -> None:
        self._lock()
        self._close(Run.Status.STOPPED, message)
        self.run.save()

    def keep_audio(self, attempts: Sequence[Attempt]) -> None:
        """Before `exchange`, which holds the run's lock."""
        self._recordings = {
            each.trial_id: audio_files.keep(self.run.team_id, each.audio) for each in attempts if each.audio
        }

    @transaction.atomic
    def exchange(self, attempts: Sequence[Attempt], held: int, limit: int, spares: int = 0) -> list[ClaimedTrial]:
        """Store `attempts`, and claim trials until this worker holds its share of them, or `limit`, and some spares.

        Of the trials that are `held`, `spares` have not begun. No more than `at_once` may play together afterwards.
        """
        run, now = self._lock(), timezone.now()
        if not Lease.objects.filter(pk=self.lease.pk).update(expires_at=now + LEASE):
            raise LeaseLost
        if (expired := run.leases.filter(expires_at__lt=now)).exists():
            _end_leases(run, expired)
        if attempts:
            run.progress_at = now
            self._store(attempts)
            self._stop_on_trouble(attempts)
        early_stop.look_if_due(run)
        if not run.unplayed:
            run.status, run.message, run.finished_at = Run.Status.FINISHED, "", run.finished_at or now
        elif run.status_before_retry and not run.trials_to_play().exists():
            self._end_retry()
        claims: list[ClaimedTrial] = []
        if run.active:
            run.status = Run.Status.RUNNING
            self.at_once = min(limit, self._share())
            claims = self._claim(self.at_once + self._spares_wanted(len(attempts)) - held)
            playing = max(held - spares, min(self.at_once, held + len(claims)))
            Lease.objects.filter(pk=self.lease.pk).update(playing=playing)
        run.save()
        return claims

    @property
    def may_hold_spares(self) -> bool:
        """A spare begins unasked, so it is not for a run whose trials each need leave to start."""
        run = self.run
        needs_leave = run.cap_usd is not None or run.outage_since or run.stages or self.places
        return run.active and self.at_once > 0 and not needs_leave

    def give_back(self, trial_ids: list[int]) -> None:
        if trial_ids:
            Trial.objects.filter(lease=self.lease, pk__in=trial_ids).update(lease=None)
            self.more_to_claim = True

    def _share(self) -> int:
        others = list(self.run.leases.exclude(pk=self.lease.pk).values_list("playing", flat=True))
        return min(math.ceil(self.run.concurrency / (len(others) + 1)), self.run.concurrency - sum(others))

    def _spares_wanted(self, ended: int) -> int:
        """They keep every place filled while results are stored. The last trials are left to whoever is free first."""
        if ended < ENDED_BEFORE_SPARES or not self.may_hold_spares:
            return 0
        return max(0, min(2 * ended, self.at_once, (self.run.unplayed - self.run.concurrency) // 4))

    def _lock(self) -> Run:
        self.run = Run.objects.select_for_update(no_key=True).get(pk=self.run.pk)
        return self.run

    def _close(self, status: Run.Status, message: str) -> None:
        if self.run.active:
            self.run.status, self.run.message, self.run.finished_at = status, message.replace("\0", ""), timezone.now()

    def _end_retry(self) -> None:
        status, unplayed = Run.Status(self.run.status_before_retry), count(self.run.unplayed, "trial")
        self._close(status, f"The retry is done, and left the {unplayed} that had not been played.")

    def _store(self, attempts: Sequence[Attempt]) -> None:
        run = self.run
        # After a commit whose answer was lost, these are no longer ours, and so are not stored twice.
        held = list(Trial.objects.filter(lease=self.lease).values_list("pk", "item", "was_lost"))
        items, lost = {pk: item for pk, item, _ in held}, {pk for pk, _, was_lost in held if was_lost}
        entries, finished, returned = [], list[int](), list[int]()
        for attempt in (attempt for attempt in attempts if attempt.trial_id in items):
            grade = attempt.grade
            waits = run.outage_since and attempt.call.end_reason == "outage"
            again = bool(attempt.interrupted or waits) and grade.verdict == "inconclusive"
            (returned if again else finished).append(attempt.trial_id)
            if not again:
                setattr(run, grade.verdict, getattr(run, grade.verdict) + 1)
            run.agent_usd = total([run.agent_usd, grade.cost_usd])
            run.caller_usd = total([run.caller_usd, grade.caller_usd])
            run.judge_usd = total([run.judge_usd, grade.judge_usd])
            if (cost := total([grade.cost_usd, grade.caller_usd, grade.judge_usd])) is not None:
                run.dearest_usd = max(cost, run.dearest_usd or cost)
            run.unpriced_calls += not grade.cost_complete
            run.timed_out_attempts += attempt.timed_out
            place = {"run_id": run.pk, "item_id": items[attempt.trial_id], "trial_id": attempt.trial_id}
            row = Call(
                team_id=run.team_id,
                agent_id=self.agent_id,
                kind=Call.Kind.TEST.value,
                key=str(attempt.call.id),
                superseded=again,
                stage=attempt.call.metadata.get("stage", ""),
                condition=attempt.call.metadata.get("condition", ""),
                **place,
            )
            entry = Entry(row, attempt.call, grade, self.cards.get(items[attempt.trial_id]))
            entries.append(_with_a_lost_attempt(entry) if attempt.trial_id in lost else entry)
        store_calls(entries)
        recordings.attach((row, kept) for row, *_ in entries if (kept := self._recordings.get(row.trial_id or 0)))
        self._leave_to_the_judge([entry for entry in entries if not entry.row.superseded], attempts)
        Trial.objects.filter(pk__in=finished).update(done=True, lease=None, was_lost=False)
        Trial.objects.filter(pk__in=returned).update(lease=None, was_lost=False)
        if self.places:
            Hold.objects.filter(trial__in=[*finished, *returned]).delete()

    def _leave_to_the_judge(self, entries: Sequence[Entry], attempts: Sequence[Attempt]) -> None:
        """Scores that decide nothing are added later. Under a cap, only a person has a trial judged again."""
        if self.run.scorecard_id:
            await_scoring([entry.row for entry in entries if not entry.scorecard_id], self.run.scorecard_id)
        if self.run.cap_usd is None:
            missed = {each.trial_id for each in attempts if each.judge_was_away and each.grade.awaits_judge}
            for row, _, _, card in entries:
                if card and row.trial_id in missed:
                    first_retries([row.pk], ScorecardVersion(pk=card, team_id=row.team_id))

    def _stop_on_trouble(self, attempts: Sequence[Attempt]) -> None:
        for attempt in attempts:
            self._outages = self._outages + 1 if attempt.call.end_reason == "outage" else 0
            if self.run.outage_since and self.run.active and attempt.call.end_reason not in ("outage", "stopped"):
                self.run.outage_since, self.run.message = None, ""
            if attempt.setup_fault:
                self._close(Run.Status.STOPPED, attempt.setup_fault)
            elif self._outages >= OUTAGES_IN_A_ROW or (self._outages and self.run.outage_since):
                self._meet_outage(next(iter(attempt.grade.reasons.values()), ""))
            elif self.run.cap_usd is not None and (unpriced := _lacking_a_price(attempt)) is not None:
                cause = f"The spending cap cannot be kept, because some spend has no price ({unpriced})."
                self._close(Run.Status.STOPPED, f"{cause} Add it to the price list, or remove the cap.")

    def _meet_outage(self, last: str) -> None:
        """A run that has worked waits, and tries one trial now and then. One that never has may be set up wrong."""
        run, now = self.run, timezone.now()
        if not run.passed + run.failed:
            self._close(Run.Status.STOPPED, f"{self._outages} trials in a row met an outage. The last: {last}")
        elif run.outage_since and now - run.outage_since > LONGEST_OUTAGE:
            self._close(Run.Status.STOPPED, f"An outage lasted over 10 minutes. The last trial: {last}")
        elif run.active:
            run.outage_since = run.outage_since or now
            run.message = f"Waiting for an outage to pass. The last trial: {last}".replace("\0", "")

    def _claim(self, room: int) -> list[ClaimedTrial]:
        run = self.run
        leased = Trial.objects.filter(lease__run=run).count()
        self.more_to_claim = run.count_to_play() > leased
        if not leased and (refusal := run_cap.refusal(run)):
            self._close(Run.Status.STOPPED, f"{refusal} Raise the cap to resume.")
        if run.cap_usd is not None:
            room = min(room, run_cap.most_under_way(run) - leased)
        if run.outage_since:
            room = min(room, time.monotonic() > self._next_probe)
            self._next_probe = time.monotonic() + PROBE_SECONDS if room > 0 else self._next_probe
        if room <= 0 or not self.more_to_claim:
            return []
        # While probing, a scenario that is broken by itself must not be the only one tried.
        waiting = run.trials_to_play().filter(lease=None).order_by("?" if run.outage_since else "pk")
        waiting = early_stop.before_next_look(run, waiting)
        columns = ("pk", "item", "number")
        claims: list[ClaimedTrial] = []
        for places in {tuple(places) for places in self.places.values()}:
            sharing = [item for item, its_places in self.places.items() if tuple(its_places) == places]
            first = waiting.filter(item__in=sharing).values_list(*columns).first()
            if first and len(claims) < room and self._hold(first[0], places):
                claims.append(ClaimedTrial(*first))
        free = waiting.exclude(item__in=self.places).values_list(*columns)[: room - len(claims)]
        claims += [ClaimedTrial(*row) for row in free]
        Trial.objects.filter(pk__in=[claim.trial_id for claim in claims]).update(lease=self.lease)
        return claims

    def _hold(self, trial_id: int, places: Sequence[str]) -> bool:
        Hold.objects.filter(place__in=places, lease__expires_at__lt=timezone.now()).delete()
        holds = [Hold(team_id=self.run.team_id, place=place, trial_id=trial_id, lease=self.lease) for place in places]
        Hold.objects.bulk_create(holds, ignore_conflicts=True)
        ours = Hold.objects.filter(trial=trial_id)
        if ours.count() == len(places):
            return True
        ours.delete()
        return False


def _with_a_lost_attempt(entry: Entry) -> Entry:
    """Trends add up calls, and a lost attempt has none. So the call that took its place has an incomplete cost."""
    assert entry.grade
    cost = (entry.record.cost or Cost()).model_copy(update={"usage_gap": "an earlier attempt, whose worker was lost"})
    return entry._replace(
        record=entry.record.model_copy(update={"cost": cost}),
        grade=entry.grade.model_copy(update={"cost_complete": False}),
    )


def _lacking_a_price(attempt: Attempt) -> str | None:
    """The last seconds of a dropped call are unknown too, but are few, and no price would bring them back."""
    cost = attempt.call.cost
    if attempt.grade.cost_complete or (cost and cost.usage_gap and not cost.unpriced):
        return None
    return ", ".join(cost.unpriced if cost else ())
