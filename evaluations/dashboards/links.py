"""From a figure to the calls behind it."""

from datetime import date
from typing import Any
from urllib.parse import urlencode

from django.urls import reverse

from evaluations.dashboards.trends import Period
from evaluations.models import Call


class Links:
    def __init__(self, period: Period) -> None:
        self.period, self._listing = period, reverse("admin:evaluations_call_changelist")

    def calls(self, day: date | None = None, **more: Any) -> str:
        period = self.period
        filters = {
            "kind": period.kind,
            "agent": period.agent,
            "since": day or period.since,
            "until": day or period.until,
        }
        filters |= {"counted": 1 if period.kind == Call.Kind.TEST else None, **more}
        if not period.is_reviewed:  # Call History goes by the reviewed verdict unless it is told
            filters["verdicts"] = period.verdicts
        return f"{self._listing}?{urlencode({name: value for name, value in filters.items() if value is not None})}"

    def reason(self, title: str) -> str:
        return self.calls(
            None, result="failed", **{"reason" if self.period.kind == Call.Kind.TEST else "metric": title}
        )
