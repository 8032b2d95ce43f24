"""Rows that were created twice."""

from pydantic import Field

from evaluations.checks.base import Check
from evaluations.checks.final_state import NOT_OBSERVED
from evaluations.core.results import CheckResult
from evaluations.facts.evidence import Evidence
from evaluations.facts.finding import Finding
from evaluations.facts.row_changes import row_changes
from scenarios_app.spec.base import Name
from scenarios_app.spec.expectations import Demands, Rule, table_counted
from scenarios_app.spec.metrics import NEVER
from scenarios_app.spec.wording import count


class AtMostOneRow(Check):
    """The call added no more than one row to a table."""

    label = "At most one row added"
    fits_a_turn = False
    heading = NEVER
    noun: Name = Field(title="What a row is called", description="Like reservation, for the table reservations.")

    def read_back(self) -> str:
        return f"Create more than one {self.noun.replace('_', ' ')}."

    def demands(self) -> Demands:
        return Demands.model_construct(forbidden=[Rule.model_construct(rule=f"more_than_one_{self.noun}_created")])

    def evaluate(self, evidence: Evidence) -> CheckResult:
        name = self.noun.replace("_", " ")
        finding = Finding(evidence, self.kind, f"At most one {name} was created", f"More than one {name} was created")
        before, after = evidence.call.initial_state, evidence.call.final_state
        if after is None or not (table := table_counted(self.noun, after)):
            return finding.undecided(
                NOT_OBSERVED if after is None else f"The final state has no table called {self.noun}s."
            )
        created = len(row_changes(table, (before or {}).get(table, []), after[table]).added)
        if created <= 1:
            return finding.passed(f"{table} gained {count(created, 'row')}.")
        if before is None:
            return finding.undecided(f"{table} has {created} rows, but the call does not include the starting state.")
        return finding.failed(f"{table} gained {created} rows.")
