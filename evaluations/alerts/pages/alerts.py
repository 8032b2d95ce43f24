"""Alerts, the channels that are told of them, and limits on production calls."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import F, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern
from django.utils import timezone

from evaluations.alerts import digests, notifying, watching
from evaluations.models import Agent, Alert, Channel, Notice, Watch
from evaluations.pages.filters import as_id
from scenarios_app import vault
from scenarios_app.admin.base import OwnFormAdmin, RecordAdmin, page, url_of
from scenarios_app.admin.stale_forms import MergingForm
from scenarios_app.models import Role
from scenarios_app.spec.base import BadInput
from scenarios_app.teams import TeamRequest

ALERTS_A_PAGE = 30


@admin.register(Alert)
class AlertAdmin(RecordAdmin):
    def routes(self) -> list[URLPattern]:
        return [self.route("<int:pk>/send-again/", self.send_again, Role.AUTHOR, "POST")]

    def changelist_view(self, request: TeamRequest, extra_context: Any = None) -> HttpResponse:
        number = min(max(as_id(request.GET.get("page", "1")), 1), 10_000)
        team = request.team
        ordered = self.get_queryset(request).order_by(F("resolved_at").desc(nulls_first=True), "-pk")
        found = list(
            ordered.prefetch_related("notices__channel")[(number - 1) * ALERTS_A_PAGE : number * ALERTS_A_PAGE + 1]
        )
        return page(
            request,
            "alerts/list",
            "Alerts",
            alerts=[(alert, digests.findings_for(alert)) for alert in found[:ALERTS_A_PAGE]],
            earlier=number - 1,
            later=number + 1 if len(found) > ALERTS_A_PAGE else None,
            watches=Watch.objects.filter(team=team).select_related("agent"),
            failed_digests=Notice.objects.filter(
                team=team, alert=None, sent_at=None, channel__wants_digest=True
            ).exclude(failure=""),
            channels=Channel.objects.filter(team=team).prefetch_related("agents"),
        )

    def change_view(self, request: TeamRequest, object_id: str, *_: Any, **__: Any) -> HttpResponse:
        return redirect(f"{self.url('changelist')}#a{self.row(request, object_id).pk}")

    def send_again(self, request: TeamRequest, pk: int) -> HttpResponse:
        for notice in Notice.objects.filter(alert=self.row(request, pk)):
            notifying.send_again(notice)
        return redirect(self.url("changelist"))


class _SettingAdmin(OwnFormAdmin):
    """A small form that is reached from the Alerts page, and leads back to it."""

    def has_delete_permission(self, request: TeamRequest, obj: Any = None) -> bool:
        return False  # `remove` clears up after it too

    def changelist_view(self, request: TeamRequest, extra_context: Any = None) -> HttpResponse:
        return redirect("admin:evaluations_alert_changelist")

    def change_view(self, request: TeamRequest, object_id: str, *_: Any, **__: Any) -> HttpResponse:
        self.require(request, self.edit_role)
        return super().change_view(request, object_id)

    def show(self, request: TeamRequest, form: Any, **more: Any) -> HttpResponse:
        row = form.instance
        crumb = ("Alerts", self.url("changelist"))
        title = str(row) if row.pk else f"New {self.opts.verbose_name}"
        return page(
            request, "alerts/setting", title, [crumb], form=form, remove=row.pk and url_of(row, "remove"), **more
        )


def _agents(request: TeamRequest) -> QuerySet[Agent]:
    return Agent.objects.filter(team=request.team)


class WatchForm(MergingForm, forms.ModelForm):
    class Meta:
        model = Watch
        fields = ["agent", "figure", "limit", "calls"]

    def clean(self) -> Any:
        figure = self.cleaned_data.get("figure", "")
        limit = self.cleaned_data.get("limit")
        if limit is not None and figure == Watch.Figure.PASS_RATE and not 1 < limit <= 100:
            self.add_error("limit", "Give a percentage, like 90.")
        if limit is not None and figure.endswith("_score") and not 1 < limit <= 5:
            self.add_error("limit", "Scores run from 1 to 5.")
        return self.cleaned_data


@admin.register(Watch)
class WatchAdmin(_SettingAdmin):
    def routes(self) -> list[URLPattern]:
        return [self.route("<int:pk>/remove/", self.remove, Role.AUTHOR, "POST")]

    def editor(self, request: TeamRequest, row: Watch) -> HttpResponse:
        form = WatchForm(request.POST or None, instance=row)
        form.fields["agent"].queryset = _agents(request)  # type: ignore[attr-defined]
        if form.is_valid():
            watching.save(row, timezone.now(), is_another=bool({"agent", "figure"} & set(form.changed_data)))
            return redirect("admin:evaluations_alert_changelist")
        about = "It alerts when the whole 95% interval is past the limit, and ends when the figure is back within it."
        return self.show(request, form, about=about)

    def remove(self, request: TeamRequest, pk: int) -> HttpResponse:
        watching.delete(self.row(request, pk), timezone.now())
        return redirect("admin:evaluations_alert_changelist")


class ChannelForm(MergingForm, forms.ModelForm):
    address = forms.CharField(
        max_length=vault.LONGEST_SECRET, widget=forms.PasswordInput({"autocomplete": "new-password"})
    )
    field_order = ["name", "address", "agents"]

    class Meta:
        model = Channel
        fields = ["name", "agents", "wants_digest"]
        widgets = {"agents": forms.CheckboxSelectMultiple}
        labels = {"agents": "Only about these agents"}
        help_texts = {
            "agents": "With none ticked, it hears about all of them.",
            "wants_digest": "The week's pass rate and top findings, now and then each Monday at 08:00.",
        }

    def __init__(self, *args: Any, **options: Any) -> None:
        from evaluations.net import messengers  # slow to import

        super().__init__(*args, **options)
        address = self.fields["address"]
        address.required = not self.instance.pk
        address.help_text = messengers.HELP
        if self.instance.pk:
            address.help_text += " It is stored encrypted. Leave this empty to keep the stored one."


@admin.register(Channel)
class ChannelAdmin(_SettingAdmin):
    edit_role = Role.ADMIN

    def routes(self) -> list[URLPattern]:
        return [
            self.route(f"<int:pk>/{step.__name__}/", step, Role.ADMIN, "POST") for step in (self.remove, self.send_test)
        ]

    def editor(self, request: TeamRequest, row: Channel) -> HttpResponse:
        form = ChannelForm(request.POST or None, instance=row)
        form.fields["agents"].queryset = _agents(request)  # type: ignore[attr-defined]
        if form.is_valid():
            try:
                notifying.save_channel(row, vault.checked(form.cleaned_data["address"]), form.cleaned_data["agents"])
                return redirect("admin:evaluations_alert_changelist")
            except BadInput as error:
                form.add_error("address", str(error))
        return self.show(request, form)

    def send_test(self, request: TeamRequest, pk: int) -> HttpResponse:
        channel = get_object_or_404(Channel, team=request.team, pk=pk)
        if failure := notifying.deliver(channel, "A test from Voiceproof", "Alerts will reach you here.", is_good=True):
            messages.error(request, f"The test did not reach {channel}. {failure}")
        else:
            messages.success(request, f"Sent a test to {channel}.")
        return redirect("admin:evaluations_alert_changelist")

    def remove(self, request: TeamRequest, pk: int) -> HttpResponse:
        notifying.delete_channel(self.row(request, pk))
        return redirect("admin:evaluations_alert_changelist")
