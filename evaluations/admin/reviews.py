"""The review queue, and the panel that it puts on a call's page."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.auth import get_user_model
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, reverse
from django.utils.http import urlencode

from evaluations.admin.filters import as_id
from evaluations.models import Agent, Call, Comment, Review
from evaluations.models.calls import Verdict
from evaluations.reports.reviews import WINDOW, Queue
from evaluations.services import reviewing
from scenarios_app.admin.base import RecordAdmin, page
from scenarios_app.models import Membership, Role
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.wording import count
from scenarios_app.teams import TeamRequest

GROUPS_SHOWN, EXAMPLES = 30, 3
FILTERS = ("kind", "agent", "mine", "reason")


class ReviewForm(forms.Form):
    calls = forms.RegexField(r"^\d{1,18}(,\d{1,18})*$", max_length=20 * WINDOW)
    fault = forms.ChoiceField(required=False, choices=Review.Fault)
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
        members = Membership.objects.filter(team=request.team, role__gte=Role.AUTHOR).values("user")
        self.fields["assignee"].queryset = get_user_model().objects.filter(pk__in=members)  # type: ignore[attr-defined]


def _queue(request: TeamRequest) -> Queue:
    kind = request.GET.get("kind")
    if kind not in Call.Kind.values:
        kind = Call.Kind.PRODUCTION if Queue(Call.Kind.PRODUCTION).waiting(request.team).exists() else Call.Kind.TEST
    assignee = request.user if request.GET.get("mine") else None
    return Queue(str(kind), as_id(request.GET.get("agent") or "0"), assignee, request.GET.get("reason", ""))


def _query(request: TeamRequest, **changed: Any) -> str:
    return urlencode({name: value for name in FILTERS if (value := changed.get(name, request.GET.get(name)))})


def _in_queue(call: int, query: str) -> str:
    return f"{reverse('admin:evaluations_call_change', args=[call])}?{query}"


def panel(request: TeamRequest, call: Call) -> dict[str, Any]:
    """A call that was opened from the queue has its filters in the address, and neighbours."""
    review = Review.objects.filter(call=call).select_related("assignee").first()
    waiting, query = _queue(request).calls(request.team) if "kind" in request.GET else [], _query(request)
    place = waiting.index(call.pk) if call.pk in waiting else -1
    return {
        "review": review,
        "review_form": ReviewForm(
            request, initial=review and {"assignee": review.assignee, "correction": review.correction}
        ),
        "faults": Review.Fault.choices,
        "comments": Comment.objects.filter(call=call),
        "queue": {
            "query": query,
            "left": len(waiting),
            "previous": place > 0 and _in_queue(waiting[place - 1], query),
            "next": place + 1 < len(waiting) and _in_queue(waiting[place + 1], query),
        },
    }


@admin.register(Review)
class ReviewAdmin(RecordAdmin):
    def routes(self) -> list[URLPattern]:
        return [self.route("save/", self.save_review, Role.AUTHOR, "POST")]

    def change_view(self, request: TeamRequest, object_id: str, *_: Any, **__: Any) -> HttpResponse:
        return redirect(_in_queue(self.row(request, object_id).call_id, ""))

    def changelist_view(self, request: TeamRequest, extra_context: Any = None) -> HttpResponse:
        groups = (queue := _queue(request)).groups(request.team)
        shown = list(groups.items())[:GROUPS_SHOWN]
        rows = Call.objects.select_related("agent", "item", "trial").in_bulk(
            [pk for _, its in shown for pk in its[:EXAMPLES]]
        )
        return page(
            request,
            "reviews/queue",
            "Review",
            queue=queue,
            query=_query(request, kind=queue.kind, reason=""),
            waiting=sum(map(len, groups.values())),
            window=WINDOW,
            agents=Agent.objects.filter(team=request.team),
            faults=Review.Fault.choices,
            groups=[
                {
                    "title": title,
                    "calls": calls,
                    "examples": [rows[pk] for pk in calls[:EXAMPLES] if pk in rows],
                    "query": _query(request, kind=queue.kind, reason=title),
                    "form": ReviewForm(request, auto_id=f"group{number}_%s"),
                }
                for number, (title, calls) in enumerate(shown)
            ],
        )

    def save_review(self, request: TeamRequest) -> HttpResponse:
        """For the very calls that were on the page, so that none that came since is sorted unseen."""
        listing = f"{self.url('changelist')}?{_query(request, reason='')}"
        if not (form := ReviewForm(request, request.POST)).is_valid():
            messages.error(request, "Nothing was saved. " + " ".join(str(each[0]) for each in form.errors.values()))
            return redirect(listing)
        given, who = form.cleaned_data, request.user.get_username()
        if not (calls := list(Call.objects.filter(team=request.team, pk__in=given["calls"].split(",")))):
            return redirect(listing)
        is_group = "group" in request.POST
        back = listing if is_group else _in_queue(calls[0].pk, _query(request))
        following = not is_group and "kind" in request.GET and (panel(request, calls[0])["queue"]["next"] or listing)
        try:
            if "assign" in request.POST:
                reviewing.assign(calls, given["assignee"])
                messages.success(request, f"Assigned {count(len(calls), 'call')} to {given['assignee'] or 'nobody'}.")
            if given["fault"]:
                reviewing.sort(calls, who, given["fault"], given["correction"], given["text"])
                messages.success(request, f"Sorted {calls[0] if len(calls) == 1 else count(len(calls), 'call')}.")
                return redirect(following or back)
            if given["text"]:
                reviewing.comment(calls, who, given["text"])
            if given["correction"] and not reviewing.reason_for(calls, given["correction"]):
                raise BadInput("The verdict was not corrected. Also choose whose fault it was.")
        except BadInput as error:
            messages.error(request, str(error))
        return redirect(back)
