"""A run, its planned trials, and the leases under which workers play them."""

from decimal import Decimal

from django.conf import settings
from django.db import models
from django.utils import timezone

from evaluations.core import summary
from evaluations.core.cost import total
from evaluations.models.agents import AgentVersion
from evaluations.models.fields import money
from evaluations.models.metrics import ScorecardVersion
from scenarios_app.models import BackendVersion, ScenarioVersion, Suite, TeamOwned


class Run(TeamOwned):
    """The counters follow the run's calls, and change only while this row is locked."""

    class Status(models.TextChoices):
        QUEUED = "queued", "Waiting"
        RUNNING = "running"
        FINISHED = "finished"
        CANCELLED = "cancelled"
        STOPPED = "stopped"

    class Settled(models.TextChoices):
        ABOVE = "above"
        BELOW = "below"
        REGRESSED = "regressed"

    ACTIVE = (Status.QUEUED, Status.RUNNING)

    title = models.CharField(max_length=200)
    is_try = models.BooleanField(default=False, help_text="From an editor's Try it, which says little about the agent.")
    agent_version = models.ForeignKey(AgentVersion, models.PROTECT, related_name="runs")
    suite = models.ForeignKey(Suite, models.SET_NULL, null=True, related_name="+")
    drafts_left_out = models.JSONField(default=list, help_text="The names of the suite's drafts when it began.")
    phrases = models.TextField(default="{}")
    scorecard = models.ForeignKey(ScorecardVersion, models.PROTECT, null=True, related_name="+")
    caller_model = models.CharField(max_length=200)
    judge_model = models.CharField(max_length=200, blank=True, help_text="Set if the judge has a say in verdicts.")
    concurrency = models.PositiveIntegerField()
    stages = models.JSONField(default=list, help_text="Empty for a text run, as are the conditions.")
    conditions = models.JSONField(default=list)
    cap_usd = money("spending cap")
    started_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField("started", auto_now_add=True)
    progress_at = models.DateTimeField(default=timezone.now, help_text="When it began, or last stored a trial.")
    outage_since = models.DateTimeField(null=True, help_text="Set while it waits for an outage to pass.")
    finished_at = models.DateTimeField(null=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    status_before_retry = models.CharField(
        max_length=10, choices=Status, blank=True, help_text="Set during a retry that leaves other trials unplayed."
    )
    message = models.TextField(blank=True)
    dispatch_at = models.DateTimeField(help_text="When the tick should next offer this run to a worker.")

    stop_minimum = models.FloatField(null=True, help_text="It stops once its pass rate is surely above or below this.")
    stop_on_regression = models.BooleanField(default=False)
    next_look = models.PositiveIntegerField(null=True, help_text="After so many trials, it may stop early.")
    settled = models.CharField(max_length=10, choices=Settled, blank=True, help_text="Why it stopped early.")
    saved = models.PositiveIntegerField(default=0, help_text="The trials that stopping early left unplayed.")

    planned = models.PositiveIntegerField()
    passed = models.PositiveIntegerField(default=0)
    failed = models.PositiveIntegerField(default=0)
    inconclusive = models.PositiveIntegerField(default=0)
    agent_usd = money()
    caller_usd = money()
    judge_usd = money("what the judge has cost for its verdicts")
    dearest_usd = money("the most that one attempt has cost")
    unpriced_calls = models.PositiveIntegerField(default=0)
    lost_attempts = models.PositiveIntegerField(default=0, help_text="Of the unpriced, those lost with a worker.")
    timed_out_attempts = models.PositiveIntegerField(default=0, help_text="Those in which a request got no reply.")
    judge_incomplete = models.BooleanField(default=False, help_text="Some requests' cost never came back.")

    class Meta:
        ordering = ["-pk"]
        indexes = [models.Index(fields=["status", "dispatch_at"])]

    def __str__(self) -> str:
        return f"Run {self.pk}"

    @property
    def active(self) -> bool:
        return self.status in self.ACTIVE

    @property
    def settings_a_repeat(self) -> int:
        return len(self.stages) * len(self.conditions) or 1

    @property
    def done(self) -> int:
        return self.passed + self.failed + self.inconclusive

    @property
    def unplayed(self) -> int:
        return self.planned - self.saved - self.done

    def trials_to_play(self) -> "models.QuerySet[Trial]":
        undone = self.trials.filter(done=False)
        return undone.filter(in_retry=True) if self.status_before_retry else undone

    def count_to_play(self) -> int:
        return self.trials_to_play().count() if self.status_before_retry else self.unplayed

    @property
    def counts(self) -> summary.Counts:
        verdicts = {"passed": self.passed, "failed": self.failed, "inconclusive": self.inconclusive}
        return summary.counts(self.planned, verdicts, self.saved)

    @property
    def spend(self) -> summary.Spend:
        return summary.Spend(
            self.agent_usd,
            self.caller_usd,
            self.unpriced_calls,
            lost_attempts=self.lost_attempts,
            judge_complete=not self.judge_incomplete,
        )

    @property
    def cost(self) -> summary.CostSummary:
        return summary.cost_summary(self.spend, self.passed)

    @property
    def spent_usd(self) -> Decimal:
        return total([self.agent_usd, self.caller_usd, self.judge_usd]) or Decimal(0)

    @property
    def is_fully_priced(self) -> bool:
        return self.cost.complete and not self.judge_incomplete


class RunItem(TeamOwned):
    """One scenario, or one variation of it, in a run."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="items")
    name = models.CharField(max_length=200)
    scenario_version = models.ForeignKey(ScenarioVersion, models.PROTECT, related_name="+")
    variation = models.PositiveIntegerField(default=0)
    values = models.CharField(max_length=200, blank=True, help_text="What the variation fills its blanks with.")
    backend_version = models.ForeignKey(BackendVersion, models.PROTECT, null=True, related_name="+")
    planned = models.PositiveIntegerField()
    disfluency = models.CharField(max_length=100, blank=True, help_text="The scenario's, with spaces between.")
    persona = models.CharField(max_length=100, blank=True, help_text="The name that its results are grouped under.")
    takes = models.JSONField(default=list, help_text="The ids of the recordings that it had when the run began.")
    card = models.ForeignKey(
        ScorecardVersion, models.PROTECT, null=True, related_name="+", help_text="Its criteria and must-pass metrics."
    )
    standard = models.CharField(max_length=10, blank=True, help_text="A digest of its must-pass metrics and documents.")
    baseline_passed = models.PositiveIntegerField(default=0)
    baseline_decided = models.PositiveIntegerField(default=0, help_text="Set if a regression stops the run early.")
    saved = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name


class Lease(TeamOwned):
    """One worker's right to store results for a run. Deleting it puts its trials back."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="leases")
    expires_at = models.DateTimeField()
    playing = models.PositiveIntegerField(default=0, help_text="The most of its trials that can be under way now.")

    def __str__(self) -> str:
        return f"Lease {self.pk}"


class Trial(TeamOwned):
    run = models.ForeignKey(Run, models.CASCADE, related_name="trials")
    item = models.ForeignKey(RunItem, models.CASCADE, related_name="trials")
    number = models.PositiveIntegerField()
    done = models.BooleanField(default=False, help_text="It has its result, or stopping early saved it.")
    in_retry = models.BooleanField(default=False, help_text="The latest retry asked for it.")
    was_lost = models.BooleanField(default=False, help_text="With its worker, since its last call was stored.")
    lease = models.ForeignKey(Lease, models.SET_NULL, null=True, related_name="trials")

    class Meta:
        indexes = [models.Index(fields=["run", "id"], condition=models.Q(done=False), name="trials_to_do")]

    def __str__(self) -> str:
        return f"Trial {self.number}"


class Hold(TeamOwned):
    """A trial's sole use of an outside system, across all runs, teams and workers."""

    place = models.CharField(max_length=300, unique=True)
    trial = models.ForeignKey(Trial, models.CASCADE, related_name="+")
    lease = models.ForeignKey(Lease, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return self.place
