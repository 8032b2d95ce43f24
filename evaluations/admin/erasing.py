"""Deleting one caller's calls."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from evaluations.services import deleting
from scenarios_app.admin.base import page
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.wording import count
from scenarios_app.teams import TeamRequest

CALLS_SHOWN = 20


class CallerForm(forms.Form):
    caller = forms.CharField(
        label="The caller's telephone number, or an id",
        min_length=3,
        max_length=200,
        help_text="It is looked for in each production call's metadata. Write a number in any way. "
        "You will see the calls before anything is deleted.",
    )


def erase_caller(request: TeamRequest) -> HttpResponse:
    """The caller is posted, and so is in no address, log or audit entry."""
    history, form, found = reverse("admin:evaluations_call_changelist"), CallerForm(request.POST or None), None
    if form.is_valid() and "confirmed" in request.POST:
        try:
            deleted = count(deleting.erase_caller(request.team, form.cleaned_data["caller"]), "call")
            messages.success(request, f"Deleted {deleted}, with their recordings and raw messages.")
            request.audit_note = deleted
            return redirect(history)
        except BadInput as error:
            form.add_error("caller", str(error))
    elif form.is_valid():
        calls = deleting.calls_of_caller(request.team, form.cleaned_data["caller"])
        found = {"count": calls.count(), "calls": calls.select_related("agent")[:CALLS_SHOWN]}
    return page(request, "calls/erase", "Delete a caller's calls", [("Call History", history)], form=form, found=found)
