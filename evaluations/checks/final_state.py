"""What the data must be when the call is over."""

from collections.abc import Iterator
from itertools import groupby

from evaluations.core.results import CheckResult, RowDifference
from evaluations.facts.evidence import Evidence
from evaluations.facts.finding import Finding
from evaluations.facts.row_changes import differing, row_changes
from evaluations.facts.row_differences import compare_rows
from scenarios_app.spec.base import Row, State
from scenarios_app.spec.expectations import TableChanges, table_counted
from scenarios_app.spec.values import canonical, matches, show, show_fields
from scenarios_app.spec.wording import count, listed

ROWS_KEPT = 100
NOT_OBSERVED = "The call does not include the final state of the data."


def check(evidence: Evidence) -> Iterator[CheckResult]:
    for rule in evidence.expected.rules:
        if rule.noun:
            yield _at_most_one(evidence, rule.rule, rule.noun)
    if evidence.expected.checks_state:
        yield _state(evidence)


def _at_most_one(evidence: Evidence, kind: str, noun: str) -> CheckResult:
    name = noun.replace("_", " ")
    finding = Finding(evidence, kind, f"At most one {name} was created", f"More than one {name} was created")
    before, after = evidence.call.initial_state, evidence.call.final_state
    if after is None or not (table := table_counted(noun, after)):
        return finding.undecided(NOT_OBSERVED if after is None else f"The final state has no table called {noun}s.")
    created = len(row_changes(table, (before or {}).get(table, []), after[table]).added)
    if created <= 1:
        return finding.passed(f"{table} gained {count(created, 'row')}.")
    if before is None:
        return finding.undecided(f"{table} has {created} rows, but the call does not include the starting state.")
    return finding.failed(f"{table} gained {created} rows.")


def _state(evidence: Evidence) -> CheckResult:
    finding = Finding(evidence, "final_state", "The data ended up as expected", "The data did not end up as expected")
    before, after = evidence.call.initial_state, evidence.call.final_state
    if after is None:
        return finding.undecided(NOT_OBSERVED)
    exact, changes = evidence.expected.final_state or {}, evidence.expected.state_changes or {}
    rows: list[RowDifference] = []
    unseen = []
    for table in {**exact, **changes, **(before or {}), **after}:
        if table not in after or (before is None and table not in exact):
            unseen.append(table)
        elif table in exact:
            rows += compare_rows(table, exact[table], after[table], "held")
        else:
            rows += _compare_changes(table, changes.get(table, TableChanges()), (before or {}).get(table, []), after)
    wrong = [row for row in rows if row.status != "matched"]
    if wrong:
        more = f" There {'is' if len(wrong) == 2 else 'are'} {count(len(wrong) - 1, 'more difference')}."
        harm = _first_harm(evidence, wrong) if evidence.cut else None
        reason = _sentence(harm or wrong[0]) + more * (len(wrong) > 1)
        result = finding.failed(reason) if harm else finding.not_done(reason)
    elif unseen:
        result = finding.undecided(f"The call does not include {listed(unseen)} from both before and after.")
    else:
        held = [f"{table} holds {count(len(wanted), 'row')}" for table, wanted in exact.items()]
        held += [f"{table} changed" for table, wanted in changes.items() if wanted.document()]
        result = finding.passed(f"{listed(held)} as expected." if held else "Nothing changed, as expected.")
    kept = (wrong + [row for row in rows if row.status == "matched"])[:ROWS_KEPT]
    return result.model_copy(update={"rows": kept})


def _compare_changes(table: str, wanted: TableChanges, before: list[Row], after: State) -> list[RowDifference]:
    actual = row_changes(table, before, after[table])
    old, new = [row for row, _ in actual.changed], [row for _, row in actual.changed]
    rows = [
        *compare_rows(table, wanted.added, actual.added, "added"),
        *compare_rows(table, wanted.changed, new, "changed"),
        *compare_rows(table, wanted.removed, actual.removed, "removed"),
    ]
    if actual.key or all(row.status == "matched" for row in rows):
        return rows
    # With no key, a changed row cannot be told from one that went and one that came, so either reading will do.
    came = compare_rows(table, [*wanted.added, *wanted.changed], [*actual.added, *new], "added")
    went = compare_rows(table, [*wanted.removed, *[{}] * len(wanted.changed)], [*actual.removed, *old], "removed")
    fits = all(row.status == "matched" for row in [*came, *went])
    return [*came, *went[: len(wanted.removed)]] if fits else rows


def _first_harm(evidence: Evidence, wrong: list[RowDifference]) -> RowDifference | None:
    """In a call that was cut short: what had the agent done, as against not yet put right?"""
    before, after = evidence.call.initial_state, evidence.call.final_state or {}
    if before is None:
        return None
    required = [
        n in evidence.matched for n, call in enumerate(evidence.expected.tools_required) if evidence.writes(call.name)
    ]
    half_way = any(required) and not all(required)
    for table, rows in groupby(wrong, key=lambda row: row.table):
        changes = row_changes(table, before.get(table, []), after[table])
        added, earlier = (
            {canonical(row) for row in changes.added},
            {canonical(new): old for old, new in changes.changed},
        )
        for row in rows:
            if row.actual is None:
                is_harm = row.change == "held" and any(matches(row.expected, lost) for lost in changes.removed)
            elif row.change == "removed" or canonical(row.actual) in added:
                is_harm = not (half_way and row.status == "different")  # a later write may finish the row
            else:
                old = earlier.get(canonical(row.actual))
                touched = {*differing(old, row.actual), changes.key} if old else set()
                is_harm = bool(old and (not row.columns or touched & set(row.columns)))
            if is_harm:
                return row
    return None


def _sentence(row: RowDifference) -> str:
    expected, actual = row.expected or {}, row.actual or {}
    which = "row" if row.change == "held" else f"{row.change} row"
    if row.status == "different":
        faults = (f"{name} {show(actual.get(name))}, not {show(expected[name])}" for name in row.columns)
        return f"In {row.table}, the {which} has {'; '.join(faults)}."
    if row.status == "missing":
        return f"{row.table} has no {which} with {show_fields(expected) or 'any values'}."
    return f"{row.table} has an unexpected {which}: {show_fields(actual)}."
