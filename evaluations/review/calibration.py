"""One version of a rubric, measured against its labels."""

from functools import cached_property
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from evaluations.core.agreement import ENOUGH_LABELS, Agreement, agreement, bounded_rate, wrongly
from evaluations.core.statistics import Rate, wilson
from evaluations.models import Call, Experiment, MetricVersion, Sample
from evaluations.review import rubric_marks
from evaluations.review.rubric_marks import JudgedMark
from evaluations.storage.metric_names import names_of

USUAL_MINIMUM = 4
SAMPLES_KEPT_IN_VIEW = 20


class Corrected(NamedTuple):
    """`rate` is None until `labelled` is enough."""

    raw: Rate
    rate: Rate | None
    labelled: int
    unsure: int
    sample: Sample


class ChangedMark(NamedTuple):
    label: int
    before: JudgedMark
    after: JudgedMark


class Trial(NamedTuple):
    """`before` and `after` are on the same calls: those that both judged."""

    before: Agreement
    after: Agreement
    fixed: list[ChangedMark]
    broke: list[ChangedMark]
    whole: Agreement
    is_chance: bool


class Calibration:
    def __init__(self, version: MetricVersion) -> None:
        self.version, self.rubric = version, rubric_marks.rubric_of(version)
        self.model, self.marks = rubric_marks.model_of(self.rubric, version.team), rubric_marks.marks_of(self.rubric)
        self.names = names_of(version.owner)
        self.labels = rubric_marks.labels_of(version.owner, self.rubric)
        self.by_reviewers = rubric_marks.by_call(self.labels.order_by("reviewer").values_list("call", "mark"))
        self.settled = rubric_marks.settled(self.labels)

    @cached_property
    def all_readings(self) -> list[JudgedMark]:
        return list(
            rubric_marks.judged_marks(self.rubric, self.names, self.model, rubric_marks.gradings_of(self.labels))
        )

    @cached_property
    def judged(self) -> dict[int, JudgedMark]:
        return {
            call: reading
            for call, reading in rubric_marks.first_of_each(self.all_readings).items()
            if call in self.settled
        }

    @property
    def pairs(self) -> list[tuple[int, int]]:
        return [(self.settled[call], reading.mark) for call, reading in self.judged.items()]

    @cached_property
    def agreement(self) -> Agreement:
        return agreement(self.pairs, self.marks)

    @property
    def is_calibrated(self) -> bool:
        return not self.agreement.doubt

    @property
    def unjudged(self) -> int:
        return len(self.settled) - len(self.judged)

    @property
    def split(self) -> int:
        return len(self.by_reviewers) - len(self.settled)

    @cached_property
    def passing(self) -> float:
        """For a scale, the strictest minimum of the groups that use it."""
        entries = self.version.owner.entries.select_related("agent") if self.rubric.rubric else None
        minimums = [getattr(entry.agent, f"{entry.group}_minimum") for entry in entries or ()]
        return max(minimums, default=USUAL_MINIMUM) if self.rubric.rubric else 1

    @property
    def wrongly(self) -> tuple[Rate, Rate]:
        return wrongly(self.pairs, self.passing)

    @property
    def disagreements(self) -> list[tuple[int, JudgedMark]]:
        """False passes first, since they are the worse fault."""
        differing = [(self.settled[call], its) for call, its in self.judged.items() if self.settled[call] != its.mark]
        return sorted(differing, key=lambda pair: pair[0] - pair[1].mark)

    @property
    def between_reviewers(self) -> Agreement:
        """One pair for each call, so that a call with many reviewers does not narrow the interval."""
        pairs = [pair for marks in self.by_reviewers.values() for pair in combinations(marks[:2], 2)]
        return agreement(pairs, self.marks)

    @property
    def consistency(self) -> Rate:
        repeated = [m for m in rubric_marks.by_call((r.call, r.mark) for r in self.all_readings).values() if len(m) > 1]
        return wilson(sum(marks[0] == marks[-1] for marks in repeated), len(repeated))

    @cached_property
    def samples(self) -> list[Sample]:
        """Those of this wording and model, latest first."""
        drawn = Sample.objects.filter(version__owner=self.version.owner, model=self.model).select_related("version")
        wording, latest = (
            rubric_marks.wording_of(self.rubric),
            drawn.defer("judged").order_by("-pk")[:SAMPLES_KEPT_IN_VIEW],
        )
        return [row for row in latest if rubric_marks.wording_of(rubric_marks.rubric_of(row.version)) == wording]

    @property
    def sample(self) -> Sample | None:
        return next(iter(self.samples), None)

    @property
    def corrected(self) -> Corrected | None:
        """From the latest sample that has enough labels, so that drawing another takes nothing away."""
        if self.rubric.rubric or not (samples := [each for each in self.samples if each.kind == Call.Kind.PRODUCTION]):
            return None
        return next((found for found in map(self._corrected, samples) if found.rate), None) or self._corrected(
            samples[0]
        )

    def _corrected(self, sample: Sample) -> Corrected:
        """Only labels from the head of the sample count: any others may have been picked for a reason."""
        kept = set(Call.objects.filter(pk__in=[call for call, _ in sample.judged]).values_list("pk", flat=True))
        judged = [pair for pair in sample.judged if pair[0] in kept]
        seen, marks = set(self.labels.values_list("call", flat=True)), self.by_reviewers
        head = next((place for place, (call, _) in enumerate(judged) if call not in seen), len(judged))
        labelled = [(fmean(marks[call]) if call in marks else None, mark) for call, mark in judged[:head]]
        sure = sum(label is not None for label, _ in labelled)
        rate = bounded_rate(labelled, [mark for _, mark in judged[head:]]) if sure >= ENOUGH_LABELS else None
        return Corrected(wilson(sum(mark for _, mark in judged), len(judged)), rate, sure, head - sure, sample)

    def against(self, experiment: Experiment) -> Trial:
        gradings = rubric_marks.gradings_of(self.labels)
        model = rubric_marks.model_of(experiment.spec, self.version.team)
        after = rubric_marks.first_of_each(
            rubric_marks.judged_marks(experiment.spec, self.names, model, gradings.filter(regrade=experiment.regrade))
        )
        before = rubric_marks.first_of_each(
            rubric_marks.judged_marks(self.rubric, self.names, self.model, gradings.exclude(regrade=experiment.regrade))
        )
        both = [
            ChangedMark(label, before[c], after[c]) for c, label in self.settled.items() if c in before and c in after
        ]
        fixed = [each for each in both if each.before.mark != each.label == each.after.mark]
        broke = [each for each in both if each.before.mark == each.label != each.after.mark]
        share = wilson(len(fixed), len(fixed) + len(broke))
        return Trial(
            agreement([(each.label, each.before.mark) for each in both], self.marks),
            agreement([(each.label, each.after.mark) for each in both], self.marks),
            fixed,
            broke,
            agreement([(label, after[call].mark) for call, label in self.settled.items() if call in after], self.marks),
            is_chance=(share.low or 0) <= 0.5 <= (share.high or 1),
        )
