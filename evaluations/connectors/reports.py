"""How a session tells of what the agent did on its own side: as it happens, or afterwards from a platform's record."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal, Protocol


class Report(Protocol):
    """Each thing is recorded at the moment that it is reported."""

    def tool_called(self, call_id: str, name: str, arguments: Any) -> None:
        """The agent is running a tool itself. One that it has already had us run is not counted twice."""

    def tool_returned(self, call_id: str, ok: bool | None, result: Any = None) -> None:
        """`ok` is None if it is not known whether the tool worked."""

    def said(self, text: str) -> None:
        """In text: words that came before the last of a turn's tools, and so are not its reply."""

    def before(self, call_id: str | None) -> AbstractContextManager[None]:
        """What is reported within this happened just before that call, which the agent has already had us run."""

    def keys_pressed(self, keys: str) -> None: ...

    def call_ended(self, how: Literal["hang_up", "transfer"]) -> None:
        """What the agent is already saying is still heard."""

    def now_ms(self) -> int:
        """The time on the call's clock."""


@dataclass(frozen=True)
class RecordedTool:
    """The times are on the call's clock. Without them, whatever turns on the order of events is undecided."""

    name: str
    arguments: Any
    ok: bool | None
    result: Any = None
    called_ms: int | None = None
    returned_ms: int | None = None


@dataclass(frozen=True)
class PlatformRecord:
    """`tools` is None when the record does not show them, and empty when it shows that none was used.

    `lag_ms` is how much earlier than its `returned_ms` a tool may have returned. `failure` is how the platform cut the
    call short, where the session could not tell that by itself.
    """

    call_id: str | None = None
    cost_usd: Decimal | None = None
    tools: Sequence[RecordedTool] | None = None
    lag_ms: int = 0
    failure: str | None = None
