"""The form that reviews one call or a group, and what it keeps of an attempt that was refused."""

from collections.abc import Collection, Mapping
from typing import Any

from django import forms
from django.contrib.auth import get_user_model
from django.db.models import Q
from pydantic import TypeAdapter

from evaluations.models.calls import Fault, Verdict
from evaluations.review.reviewing import Edit
from evaluations.review.reviews import WINDOW, ReviewState
from scenarios_app.models import Membership, Role
from scenarios_app.teams import TeamRequest

SEEN = TypeAdapter(dict[int, ReviewState])
UNSAVED = "unsaved_review"


class ReviewForm(forms.Form):
    calls = forms.RegexField(r"^\d{1,18}(,\d{1,18})*$", max_length=20 * WINDOW, widget=forms.HiddenInput)
    seen = forms.CharField(required=False, widget=forms.HiddenInput)
    fault = forms.ChoiceField(required=False, choices=Fault)
    correction = forms.ChoiceField(
        label="Verdict",
        required=False,
        choices=[("", "Leave as graded"), *((name, f"Should be {name}") for name in Verdict.values)],
    )
    text = forms.CharField(
        label="Comment", required=False, max_length=5000, widget=forms.Textarea({"rows": 1, "data-key": "c"})
    )
    assignee: "forms.ModelChoiceField[Any]" = forms.ModelChoiceField(None, required=False, empty_label="Nobody")

    def __init__(self, request: TeamRequest, data: Any = None, **options: Any) -> None:
        super().__init__(data, **options)
        self.request, self.is_unsaved = request, False
        members = Membership.objects.filter(team=request.team, role__gte=Role.AUTHOR).values("user")
        reviewers = get_user_model().objects.filter(Q(pk__in=members) | Q(is_superuser=True), is_active=True)
        self.fields["assignee"].queryset = reviewers.order_by("username")  # type: ignore[attr-defined]

    @classmethod
    def showing(cls, request: TeamRequest, states: Mapping[int, ReviewState], **options: Any) -> "ReviewForm":
        form = cls(request, **options)
        unsaved = _take_unsaved(request, states)
        form.initial.update(unsaved, calls=",".join(map(str, states)), seen=SEEN.dump_json(dict(states)).decode())
        form.is_unsaved = bool(unsaved)
        return form

    def clean_calls(self) -> list[int]:
        return [int(pk) for pk in self.cleaned_data["calls"].split(",")]

    def clean_seen(self) -> dict[int, ReviewState]:
        try:
            return SEEN.validate_json(self.cleaned_data["seen"] or "{}")
        except ValueError:
            raise forms.ValidationError("Open the page again.") from None

    @property
    def is_group(self) -> bool:
        return "group" in self.data

    def edit(self) -> Edit:
        """A box that was left as it was shown is no change, and so cannot undo a colleague's."""
        given = self.cleaned_data
        seen = given.get("seen", {})
        shown = ReviewState() if self.is_group else next(iter(seen.values()), ReviewState())
        changes = {"fault": given["fault"]} if given.get("fault") else {}
        if given.get("correction", shown.correction) != shown.correction:
            changes["correction"] = given["correction"]
        if "assignee" in given:
            assignee = given["assignee"] and given["assignee"].pk
            if assignee != shown.assignee or "assign" in self.data:
                changes["assignee"] = assignee
        return Edit(self.request.user.get_username(), changes, given.get("text", ""), seen)

    def keep_unsaved(self) -> None:
        """For the page that the reviewer is sent back to."""
        typed = {**self.edit().changes, "text": self.data.get("text", "")}
        self.request.session[UNSAVED] = {"calls": self.cleaned_data.get("calls", []), "typed": typed}


def _take_unsaved(request: TeamRequest, calls: Collection[int]) -> dict[str, Any]:
    unsaved = request.session.get(UNSAVED)
    if not unsaved or set(calls).isdisjoint(unsaved["calls"]):
        return {}
    return request.session.pop(UNSAVED)["typed"]
