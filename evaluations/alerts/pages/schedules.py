"""Schedules: the list, and each one's settings beside its runs."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern
from django.utils import timezone

from evaluations.alerts import regressions, scheduling
from evaluations.alerts.pages.schedule_form import ScheduleForm, WhenForm
from evaluations.models import Channel, Firing, Schedule
from evaluations.pages.shared import part
from scenarios_app.admin.base import OwnFormAdmin, page, url_of
from scenarios_app.models import Role
from scenarios_app.spec.base import BadInput
from scenarios_app.teams import TeamRequest

TIMES_SHOWN = 4
FIRINGS_SHOWN = 40


@admin.register(Schedule)
class ScheduleAdmin(OwnFormAdmin):
    list_display = ["name", "agent", "suite", "when", "upcoming", "latest"]
    list_select_related = ["agent", "suite"]
    actions = None
    empty_text = "A schedule runs a suite by itself, compares each run with a baseline, and tells you of a regression."

    def get_queryset(self, request: TeamRequest) -> QuerySet[Schedule]:
        last = Firing.objects.filter(schedule=OuterRef("pk")).values("outcome")[:1]
        return super().get_queryset(request).annotate(last_outcome=Subquery(last))

    def has_delete_permission(self, request: TeamRequest, obj: Any = None) -> bool:
        return False  # `remove` also closes its alerts

    @admin.display(description="Next", ordering="next_at")
    def upcoming(self, schedule: Schedule) -> str:
        return part("next_run", schedule=schedule)

    @admin.display(description="Last run")
    def latest(self, schedule: Any) -> str | None:
        return None if schedule.last_outcome is None else part("outcome", firing=Firing(outcome=schedule.last_outcome))

    def routes(self) -> list[URLPattern]:
        steps = [self.run_now, self.accept, self.remove]
        return [
            self.route("times/", self.next_times, Role.VIEWER),
            *(self.route(f"<int:pk>/{step.__name__}/", step, Role.AUTHOR, "POST") for step in steps),
        ]

    def editor(self, request: TeamRequest, schedule: Schedule) -> HttpResponse:
        form = ScheduleForm(request.team, schedule, request.POST or None, request.GET.dict())
        if form.is_valid():
            try:
                scheduling.save(form.filled(), timezone.now(), active=form.cleaned_data["active"])
                messages.success(request, f"Saved the schedule “{schedule}”.")
                return redirect(url_of(schedule))
            except BadInput as error:
                form.add_error(None, str(error))
        firings = list(schedule.firings.select_related("run")[:FIRINGS_SHOWN]) if schedule.pk else []
        return page(
            request,
            "alerts/schedule",
            schedule.name if schedule.pk else "New schedule",
            [self.crumb],
            form=form,
            schedule=schedule if schedule.pk else None,
            firings=[
                (each, each.baseline and each.run_id and regressions.comparison_link(each.baseline, each.run_id))
                for each in firings
            ],
            waiting=any(not each.outcome for each in firings),
            alerts=schedule.alerts.filter(resolved_at=None) if schedule.pk else [],
            has_channels=Channel.objects.filter(team=request.team).exists(),
        )

    def next_times(self, request: TeamRequest) -> HttpResponse:
        if not (form := WhenForm(request.GET)).is_valid():
            return HttpResponse(part("note", text=next(iter(form.errors.values()))[0]))
        zone = form.cleaned_data["time_zone"]
        with timezone.override(zone):
            times = Schedule(cron=form.cron, time_zone=zone).times_after(timezone.now(), TIMES_SHOWN)
            return HttpResponse(part("next_times", times=times))

    def run_now(self, request: TeamRequest, pk: int) -> HttpResponse:
        schedule = self.row(request, pk)
        now = timezone.now()
        if schedule.firings.filter(outcome="").exists():
            messages.error(request, "Its last run has not finished yet.")
        elif not (firing := scheduling.fire(schedule, now, now)).run:
            messages.error(request, firing.note)
        return redirect(url_of(schedule))

    def accept(self, request: TeamRequest, pk: int) -> HttpResponse:
        schedule = self.row(request, pk)
        try:
            regressions.accept_latest(schedule, request.user.get_username(), timezone.now())
        except BadInput as error:
            messages.error(request, str(error))
        return redirect(url_of(schedule))

    def remove(self, request: TeamRequest, pk: int) -> HttpResponse:
        scheduling.delete(self.row(request, pk), timezone.now())
        messages.success(request, "Deleted the schedule. Its runs are kept.")
        return redirect(self.url("changelist"))
