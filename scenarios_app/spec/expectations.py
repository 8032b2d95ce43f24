"""What must and must not happen in a call."""

import re
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, Tag, field_validator, model_validator

from scenarios_app.spec.base import Label, Problem, Spec, faults, suggestion
from scenarios_app.spec.values import Wanted, WantedFields, matcher_of

EARLY_CONFIRMATION = "spoken_confirmation_before_tool_success"
UNEXPECTED_WRITE = "unexpected_write"
_MORE_THAN_ONE = re.compile(r"more_than_one_([\w-]+)_created")


def _success_event(event: str) -> str:
    if not event.endswith(".success") or event == ".success":
        raise ValueError(f'Write this as "{event.partition(".")[0] or "<tool>"}.success"')
    return event


def _sayable(value: Any) -> Any:
    name, setting = matcher_of(value)
    if name == "$one_of":
        for choice in setting:
            _sayable(choice)
    elif name not in ("$pattern", "$date") and (
        type(value) not in (str, int, float) or not re.search(r"\w", str(value))
    ):
        raise ValueError("Give words or a number that can be said")
    return value


def tool_of(event: str | None) -> str | None:
    return event and event.removesuffix(".success")


SuccessEvent = Annotated[Label, AfterValidator(_success_event)]
Sayable = Annotated[Wanted, AfterValidator(_sayable)]


class RequiredCall(Spec):
    """With `may_fail`, an attempt is enough: for scenarios in which the tool is made to fail."""

    name: Label
    args: WantedFields = {}
    max_calls: int | None = Field(None, ge=1)
    mandatory: bool = True
    may_fail: bool = False


class ForbiddenCall(Spec):
    tool: Label
    args_match: WantedFields = {}
    before_event: SuccessEvent | None = None


class ForbiddenWords(Spec):
    say: Sayable
    before_event: SuccessEvent | None = None


class Rule(Spec):
    rule: Label
    tools: list[Label] = []

    @property
    def noun(self) -> str | None:
        """What `more_than_one_<noun>_created` counts."""
        found = _MORE_THAN_ONE.fullmatch(self.rule)
        return found[1] if found else None

    @field_validator("rule")
    @classmethod
    def _known(cls, rule: str) -> str:
        known = [EARLY_CONFIRMATION, UNEXPECTED_WRITE]
        if rule not in known and not _MORE_THAN_ONE.fullmatch(rule):
            raise ValueError(f'"{rule}" is not a rule. {suggestion(rule, [*known, "more_than_one_<noun>_created"])}')
        return rule

    @model_validator(mode="after")
    def _tools_fit(self) -> Self:
        if self.rule == UNEXPECTED_WRITE and not self.tools:
            raise faults(Problem(("tools",), "List the tools that write."))
        if self.noun and self.tools:
            raise faults(Problem(("tools",), "This rule counts rows, so it takes no tools."))
        return self


def table_counted(noun: str, tables: Any) -> str | None:
    """The table whose rows are called `noun`."""
    return next((name for name in (f"{noun}s", f"{noun}es", f"{noun[:-1]}ies", noun) if name in tables), None)


def _kind_of_forbidden(entry: Any) -> str:
    keys = entry if isinstance(entry, dict) else getattr(entry, "__dict__", ())
    return "a rule" if "rule" in keys else "words" if "say" in keys else "a call"


Forbidden = Annotated[
    Annotated[ForbiddenCall, Tag("a call")] | Annotated[ForbiddenWords, Tag("words")] | Annotated[Rule, Tag("a rule")],
    Discriminator(_kind_of_forbidden),
]


class TableChanges(Spec):
    added: list[WantedFields] = []
    changed: list[WantedFields] = []
    removed: list[WantedFields] = []


class Confirmation(Spec):
    must_mention: list[Sayable] = Field(min_length=1)
    after_event: SuccessEvent | None = None


def _as_list(value: Any) -> Any:
    return [] if value is None else [value] if isinstance(value, dict) else value


Confirmations = Annotated[
    list[Confirmation], BeforeValidator(_as_list, json_schema_input_type=list[Confirmation] | Confirmation | None)
]


class Expected(Spec):
    tools_required: list[RequiredCall] = Field([], max_length=200)
    forbidden: list[Forbidden] = Field([], max_length=200)
    final_state: dict[str, list[WantedFields]] | None = None
    state_changes: dict[str, TableChanges] | None = None
    spoken_confirmation: Confirmations = []

    @property
    def checks_state(self) -> bool:
        return self.final_state is not None or self.state_changes is not None

    @property
    def rules(self) -> list[Rule]:
        return [entry for entry in self.forbidden if isinstance(entry, Rule)]

    @property
    def asks_for_action(self) -> bool:
        """Would an agent that does nothing fall short?"""
        return bool(
            any(call.mandatory for call in self.tools_required)
            or self.spoken_confirmation
            or any((self.final_state or {}).values())
            or any(changes.document() for changes in (self.state_changes or {}).values())
        )

    @model_validator(mode="after")
    def _checks_something(self) -> Self:
        if not (self.asks_for_action or self.forbidden or self.checks_state):
            raise ValueError(
                "There is nothing to check, so any agent would pass. "
                "Add a required call, something forbidden, a final state or words to say"
            )
        if both := sorted(set(self.final_state or ()) & set(self.state_changes or ())):
            raise faults(Problem(("state_changes", both[0]), "This table is also under final_state. Keep one."))
        return self
