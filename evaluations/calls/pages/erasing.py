"""Deleting one caller's calls."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from evaluations.calls import erasing
from evaluations.models import Delivery
from scenarios_app.admin.base import page
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.wording import count, some_named
from scenarios_app.teams import TeamRequest


class CallerForm(forms.Form):
    caller = forms.CharField(
        label="The caller's telephone number, email address or id",
        min_length=3,
        max_length=200,
        help_text="A telephone number can be in any format. Include its country code if you can. "
        "You will see the calls, and can choose among them, before anything is deleted.",
    )


def erase_caller(request: TeamRequest) -> HttpResponse:
    """The caller is posted, and so is in no address, log or audit entry."""
    history, form, found = reverse("admin:evaluations_call_changelist"), CallerForm(request.POST or None), None
    if form.is_valid():
        caller = form.cleaned_data["caller"]
        try:
            if "confirmed" in request.POST and _erase(request, caller):
                return redirect(history)
            found = erasing.find(request.team, caller)
        except BadInput as error:
            form.add_error("caller", str(error))
    return page(request, "calls/erase", "Delete a caller's calls", [("Call History", history)], form=form, found=found)


def _erase(request: TeamRequest, caller: str) -> bool:
    calls, deliveries, kept = erasing.erase(
        request.team, caller, _ticked(request, "call"), _ticked(request, "delivery")
    )
    if not calls and not deliveries:
        messages.warning(request, "Nothing was deleted, since nothing that still exists was ticked.")
        return False
    request.audit_note = count(calls, "call")
    if deliveries:
        request.audit_note += f" and {count(deliveries, 'unreadable message')}"
    messages.success(request, f"Deleted {request.audit_note}, with all that was kept about them.")
    if kept:
        messages.warning(request, _still_held_by(kept))
    return True


def _still_held_by(kept: list[Delivery]) -> str:
    where = f"{count(len(kept), 'unreadable message')} that you did not tick: {some_named([*map(str, kept)], 5)}"
    return f"This caller's data is still in {where}."


def _ticked(request: TeamRequest, name: str) -> set[int]:
    return {int(pk) for pk in request.POST.getlist(name) if pk.isdecimal() and len(pk) < 20}
