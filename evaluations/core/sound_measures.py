"""What a call's sound shows that its transcript cannot."""

from pydantic import Field

from scenarios_app.spec.base import Record

DEAD_AIR_FROM_MS = 3000


class SoundMeasures(Record):
    """A figure that could not be measured is null, and `unknown` says why."""

    dead_air_ms: int | None = Field(None, description="The sum of the silences of 3 s or more")
    talking_over_ms: int | None = Field(None, description="How long both sides spoke at once")
    agent_words_per_minute: int | None = None
    agent_clipping: float | None = Field(None, description="The share of the agent's speech that hit full scale")
    unknown: dict[str, str] = {}

    @classmethod
    def none_because(cls, reason: str) -> "SoundMeasures":
        return cls(unknown={name: reason for name in cls.model_fields if name != "unknown"})

    def without_times(self, reason: str) -> "SoundMeasures":
        """For a call whose sides may be out of step with each other."""
        reasons = dict.fromkeys(("dead_air_ms", "talking_over_ms"), reason)
        return self.model_copy(update={**dict.fromkeys(reasons), "unknown": self.unknown | reasons})
