"""What must and must not happen in a call."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, Tag, field_validator, model_validator

from scenarios_app.spec.base import Label, Problem, Spec, faults, suggestion
from scenarios_app.spec.criteria import WrittenCriterion
from scenarios_app.spec.metrics import AnyCheck, CheckSpec, library
from scenarios_app.spec.values import Wanted, WantedFields, matcher_of, matches

EARLY_CONFIRMATION = "spoken_confirmation_before_tool_success"
UNEXPECTED_WRITE = "unexpected_write"
MOST_ENTRIES = 200
MOST_CRITERIA = 50
MOST_ALTERNATIVES = 10
Ender = Literal["agent", "caller", "transfer"]
NOTHING_TO_CHECK = (
    "There is nothing to check, so any agent would pass. "
    "Add a required call, something forbidden, a final state, words to say, a criterion or another check."
)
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


def success_of(tool: str | None) -> str | None:
    return tool and f"{tool}.success"


SuccessEvent = Annotated[Label, AfterValidator(_success_event)]
Sayable = Annotated[Wanted, AfterValidator(_sayable)]


class RequiredCall(Spec):
    """With `may_fail`, an attempt is enough: for scenarios in which the tool is made to fail."""

    name: Label
    args: WantedFields = {}
    max_calls: int | None = Field(None, ge=1)
    mandatory: bool = True
    may_fail: bool = False

    def agrees_with(self, other: "RequiredCall") -> bool:
        """Could one call be both?"""
        shared = [(value, other.args[name]) for name, value in self.args.items() if name in other.args]
        return self.name == other.name and all(a == b or matches(a, b) or matches(b, a) for a, b in shared)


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
    if "rule" in keys:
        return "a rule"
    return "words" if "say" in keys else "a call"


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
    if value is None:
        return []
    return [value] if isinstance(value, dict) else value


Confirmations = Annotated[
    list[Confirmation], BeforeValidator(_as_list, json_schema_input_type=list[Confirmation] | Confirmation | None)
]


class Demands(Spec):
    """The calls, words and rows that are asked for or forbidden. Each key is a short way to write some checks."""

    tools_required: list[RequiredCall] = Field([], max_length=MOST_ENTRIES)
    forbidden: list[Forbidden] = Field([], max_length=MOST_ENTRIES)
    final_state: dict[str, list[WantedFields]] | None = None
    state_changes: dict[str, TableChanges] | None = None
    spoken_confirmation: Confirmations = []

    @property
    def checks_state(self) -> bool:
        return self.final_state is not None or self.state_changes is not None

    @property
    def tables(self) -> set[str]:
        """Those whose rows or changes are stated."""
        return {*(self.final_state or ()), *(self.state_changes or ())}

    @property
    def awaited_tools(self) -> set[str]:
        """Those whose success allows something, or calls for it."""
        events = [entry.before_event for entry in self.forbidden if not isinstance(entry, Rule)]
        events += [confirmation.after_event for confirmation in self.spoken_confirmation]
        return {tool for tool in map(tool_of, events) if tool}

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

    def including(self, other: "Demands") -> "Demands":
        """A call that both require is required once."""
        required, names = list(self.tools_required), {call.name for call in other.tools_required}
        unshared = [call for call in required if call.mandatory and call.name in names]
        for call in other.tools_required:
            if same := next((each for each in unshared if each.agrees_with(call)), None):
                unshared.remove(same)
            else:
                required.append(call)
        return Demands.model_construct(
            tools_required=required,
            forbidden=[*self.forbidden, *other.forbidden],
            final_state=_joined(self.final_state, other.final_state),
            state_changes=_joined(self.state_changes, other.state_changes),
            spoken_confirmation=[*self.spoken_confirmation, *other.spoken_confirmation],
        )


def _joined(first: dict[str, Any] | None, second: dict[str, Any] | None) -> dict[str, Any] | None:
    return first if second is None else {**second, **(first or {})}


def refuse_tables_in_both(final_state: Iterable[str] | None, state_changes: Iterable[str] | None) -> None:
    if both := sorted(set(final_state or ()) & set(state_changes or ())):
        raise faults(Problem(("state_changes", both[0]), "This table is also under final_state. Keep one."))


class Expectations(Demands):
    """A set of things that must all hold."""

    checks: list[AnyCheck] = Field([], max_length=MOST_ENTRIES, description="Any checks of the metric library.")
    criteria: list[WrittenCriterion] = Field([], max_length=MOST_CRITERIA, description="For the judge to decide.")
    ended_by: Ender | None = Field(None, description="Who must end the call.")

    @property
    def can_fail(self) -> bool:
        """Could any call fall short of it?"""
        is_judged = any(criterion.mandatory for criterion in self.criteria)
        is_checked = self.asks_for_action or self.forbidden or self.checks_state or self.checks or self.ended_by
        return bool(is_judged or is_checked)

    @cached_property
    def all_checks(self) -> list[CheckSpec]:
        """Those that the short keys stand for, and then `checks`."""
        return [*library().spell_out(self), *self.checks]

    @cached_property
    def all_demands(self) -> Demands:
        """Those of the short keys, and then those of `checks`."""
        demands = Demands.model_construct(**{key: getattr(self, key) for key in Demands.model_fields})
        for check in self.checks:
            if more := check.demands():
                demands = demands.including(more)
        return demands

    @model_validator(mode="after")
    def _names_each_table_once(self) -> Self:
        refuse_tables_in_both(self.final_state, self.state_changes)
        return self


class Expected(Expectations):
    """What must and must not happen in a call."""

    any_of: list[Expectations] = Field(
        [], max_length=MOST_ALTERNATIVES, description="One of these must hold, as well as the rest."
    )

    @model_validator(mode="after")
    def _alternatives_can_fail(self) -> Self:
        empty = [index for index, alternative in enumerate(self.any_of) if not alternative.can_fail]
        if empty:
            raise faults(*(Problem(("any_of", index), NOTHING_TO_CHECK) for index in empty))
        return self
