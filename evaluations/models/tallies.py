"""Daily counts of calls, which dashboards read in place of the calls. They can always be made again.

A write only marks its block of calls as stale. A block is then counted afresh, and its difference from the last count
is added to the days. So writers never wait for each other, and no count can drift.
"""

from django.db import models

from evaluations.models.agents import Agent
from scenarios_app.models import TeamOwned

BLOCK = 512


class DayTally(TeamOwned):
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="+", db_index=False)
    kind = models.CharField(max_length=10)
    day = models.DateField()
    document = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["agent", "kind", "day"], name="one_day_tally")]
        indexes = [models.Index(fields=["team", "kind", "day"])]

    def __str__(self) -> str:
        return f"Tally of {self.day}"


class GroupTally(TeamOwned):
    """A day's calls that have one value of a metadata key, or, with the key `TOOLS`, that used one tool."""

    TOOLS = ""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="+", db_index=False)
    kind = models.CharField(max_length=10)
    day = models.DateField()
    key = models.CharField(max_length=300)
    value = models.CharField(max_length=300)
    document = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["agent", "day", "kind", "key", "value"], name="one_group_tally")]
        indexes = [models.Index(fields=["team", "kind", "key", "day"])]

    def __str__(self) -> str:
        return f"Tally of {self.key}={self.value} on {self.day}"


class BlockTally(TeamOwned):
    """What the team's calls whose id // BLOCK is `number` last added to the days of `time_zone`."""

    number = models.BigIntegerField()
    time_zone = models.CharField(max_length=64)
    document = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["team", "number"], name="one_block_tally")]
        indexes = [models.Index(fields=["team", "time_zone"])]

    def __str__(self) -> str:
        return f"Block {self.number}"


class StaleBlock(TeamOwned):
    number = models.BigIntegerField()
    marked_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [models.Index(fields=["team", "number"])]

    def __str__(self) -> str:
        return f"Stale block {self.number}"
