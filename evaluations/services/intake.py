"""Storing production calls. A repeat or a late event joins the call that it belongs to."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from django.db import transaction
from django.utils.crypto import salted_hmac

from evaluations.core.call import Call as CallRecord
from evaluations.core.redaction.redactor import Redactor
from evaluations.core.results import Grade
from evaluations.importers.merging import content_digest, merged, same_call
from evaluations.importers.recording import RecordedCall
from evaluations.models import Agent, Call, Evidence, ScorecardVersion
from evaluations.models.fields import storable
from evaluations.services import audio, storing
from evaluations.services.privacy import redactor_of
from evaluations.speech.audio import Audio

# What a metric can see. A late event that changes none of these is not worth a second judgement.
GRADED_FIELDS = {"events", "duration_ms", "end_reason", "tools_recorded"}


class Arrival(NamedTuple):
    """A call with no id is known by `digest`, which is taken before masking, and by `repeat`.

    `repeat` counts the calls just like it that came earlier in its file.
    """

    record: CallRecord
    audio: Audio | None = None
    digest: str = ""
    repeat: int = 0
    is_masked: bool = False
    has_secrets: bool = False

    def masked(self, redactor: Redactor) -> "Arrival":
        if self.is_masked:
            return self
        digest = "" if self.record.id else self.digest or content_digest(self.record)
        record = redactor(self.record)
        return self._replace(record=record, digest=digest, is_masked=True, has_secrets=record != self.record)

    @property
    def key(self) -> str:
        if self.record.id:
            return storable(self.record.id, 200)
        return f"{self._signed_digest if self.has_secrets else self.digest}#{self.repeat}"

    @property
    def _signed_digest(self) -> str:
        """From a plain digest, masked digits could be found by trying them all."""
        return salted_hmac("call key", self.digest, algorithm="sha256").hexdigest()[:32]

    def known_keys(self) -> list[str]:
        """`key`, then those that it has if it was stored under other masking, or keyed by what is left after it."""
        if self.record.id:
            return [self.key]
        others = [self.digest, content_digest(self.record)] if self.has_secrets else [self._signed_digest]
        return [self.key, *(f"{digest}#{self.repeat}" for digest in others)]

    def other_keys(self) -> Iterator[str]:
        """For another call under an id that was used before. Its start lets its own late events find it."""
        if not self.record.id:
            return
        if self.record.started_at:
            yield f"{self.key}~{self.record.started_at.timestamp():.3f}"
        yield f"{self.key}~{content_digest(self.record)}"


def arrivals_of(records: Iterable[CallRecord]) -> Iterator[Arrival]:
    """The calls of one file. Like calls with no id stay apart, unless they also started at the same moment."""
    seen = Counter[str]()
    for record in records:
        arrival = Arrival(record.without_audio(), record.audio) if isinstance(record, RecordedCall) else Arrival(record)
        if not (record.id or record.started_at):
            digest = content_digest(arrival.record)
            arrival = arrival._replace(digest=digest, repeat=seen[digest])
            seen[digest] += 1
        yield arrival


class Taken(NamedTuple):
    row: Call
    is_new: bool


@transaction.atomic
def take_in(
    agent: Agent,
    arrivals: Sequence[Arrival],
    scorecard: ScorecardVersion | None,
    grades: Mapping[int, Grade] | None = None,
) -> list[Taken]:
    """`grades`, by place in `arrivals`, are used for calls that turn out to be new. Others wait for a worker."""
    redactor = redactor_of(agent.team)
    arrivals = [arrival.masked(redactor) for arrival in arrivals]
    Agent.objects.select_for_update(no_key=True).get(pk=agent.pk)
    choices, grades = [arrival.known_keys() for arrival in arrivals], grades or {}
    known = _stored(agent, [key for its_own in choices for key in its_own], redactor)
    keys = [next((key for key in its_own if key in known), its_own[0]) for its_own in choices]
    new: dict[str, storing.Entry] = {}
    changed: dict[str, tuple[Call, CallRecord]] = {}
    to_score: dict[str, Call] = {}
    to_fetch: dict[str, Call] = {}
    taken, grown = [], list[Call]()
    for number, (key, arrival) in enumerate(zip(keys, arrivals, strict=True)):
        others = arrival.other_keys()
        while key in known and not same_call(known[key][1], arrival.record) and (other := next(others, None)):
            key = other
            known |= {} if key in known else _stored(agent, [key], redactor)
        taken.append(Taken(known[key][0] if key in known else _new_row(agent, key), key not in known))
        row, before = taken[-1].row, known[key][1] if key in known else None
        record = redactor(merged(before, arrival.record)) if before else arrival.record
        known[key] = (row, record)
        has_grown = before is None or any(getattr(before, name) != getattr(record, name) for name in GRADED_FIELDS)
        if not row.pk:
            grade = grades.get(number) if before is None else None if has_grown else new[key].grade
            new[key] = storing.Entry(row, record, grade, scorecard.pk if scorecard and grade else None)
        elif record != before:
            changed[key] = (row, record)
            if has_grown:
                grown.append(row)
        if (has_grown or not (row.verdict or row.agent_outcome)) and not (key in new and new[key].grade):
            to_score[key] = row
        if record.recording_url and record.recording_url != (before and before.recording_url):
            to_fetch[key] = row
    storing.store_calls(list(new.values()))
    if changed:
        storing.replace_evidence(list(changed.values()))
        storing.withdraw_gradings(grown)
    if scorecard and to_score:
        storing.await_scoring(list(to_score.values()), scorecard.pk)
    if to_fetch:
        audio.await_fetching(list(to_fetch.values()))
    for arrival, each in zip(arrivals, taken, strict=True):
        if arrival.audio:
            audio.attach_if_missing(each.row, arrival.audio)
    return taken


def stored_keys(agent: Agent, arrivals: Sequence[Arrival]) -> set[str]:
    """The `key` of each of these masked arrivals that was stored before."""
    own_key = {key: keys[0] for keys in map(Arrival.known_keys, arrivals) for key in keys}
    stored = Call.objects.filter(agent=agent, key__in=own_key).order_by().values_list("key", flat=True)
    return {own_key[key] for key in stored}


def _stored(agent: Agent, keys: Sequence[str], redactor: Redactor) -> dict[str, tuple[Call, CallRecord]]:
    """Masked as an arrival is, so that a call from before a new pattern is still known again."""
    rows = list(Call.objects.filter(agent=agent, key__in=keys).order_by().select_for_update(no_key=True))
    evidence = Evidence.objects.in_bulk([row.pk for row in rows])
    return {row.key: (row, redactor(evidence[row.pk].record)) for row in rows}


def _new_row(agent: Agent, key: str) -> Call:
    return Call(team_id=agent.team_id, agent_id=agent.pk, kind=Call.Kind.PRODUCTION.value, key=key)
