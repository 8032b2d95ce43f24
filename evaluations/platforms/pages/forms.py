"""The forms for a platform's key, for picking one of its agents, and for what follows a change."""

from typing import Any

from django import forms
from pydantic import RootModel

from evaluations.agents.pages.agent_form import SecretField
from evaluations.audio import extra
from evaluations.connectors.hosted.catalogue import platforms, require_platform
from evaluations.connectors.hosted.client import ListedAgent
from evaluations.models import ConnectedAgent, PlatformAccount
from evaluations.platforms import accounts
from scenarios_app.admin.stale_forms import MergingForm
from scenarios_app.models import Suite
from scenarios_app.spec.addresses import Address
from scenarios_app.spec.base import BadInput, parse


class _Address(RootModel[Address]):
    pass


class KeyForm(MergingForm, forms.Form):
    key = SecretField(label="API key", help_text="It is checked, stored encrypted, and never shown again.")

    def __init__(self, account: PlatformAccount, data: Any) -> None:
        super().__init__(data)
        self.account = account

    def clean(self) -> Any:
        if not self.errors:
            try:
                accounts.agents_on(self.account, self.cleaned_data["key"])
            except BadInput as error:
                raise forms.ValidationError(str(error)) from None
        return self.cleaned_data


class NewAccountForm(KeyForm):
    platform = forms.ChoiceField(widget=forms.RadioSelect({"x-model": "platform"}))
    address = forms.CharField(
        label="Address of its API",
        required=False,
        max_length=250,
        help_text="Only for an account in another region. The key is sent nowhere else.",
    )

    def __init__(self, account: PlatformAccount, data: Any) -> None:
        super().__init__(account, data)
        self.fields["platform"].choices = [(name, each.label) for name, each in platforms().items()]  # type: ignore[attr-defined]

    def key_hints(self) -> dict[str, str]:
        return {name: each.client_class.key_hint for name, each in platforms().items()}

    def clean_address(self) -> str:
        address = self.cleaned_data["address"].rstrip("/")
        try:
            if address:
                parse(_Address, address)
        except BadInput as error:
            raise forms.ValidationError([problem.message for problem in error.problems]) from None
        if "?" in address or "#" in address:
            raise forms.ValidationError("Leave out the ? or #, and what follows it.")
        return address

    def clean(self) -> Any:
        if not self.errors:
            self.account.platform = self.cleaned_data["platform"]
            self.account.address = self.cleaned_data["address"] or require_platform(self.account.platform).usual_address
        return super().clean()


class PickForm(forms.ModelForm):
    picked = forms.ChoiceField(label="Agent", widget=forms.RadioSelect)
    connector = forms.ChoiceField(
        label="Test it", widget=forms.RadioSelect, help_text="You can change this later, in the agent's settings."
    )
    field_order = ["picked", "connector", "agent", "runs_on_change"]

    class Meta:
        model = ConnectedAgent
        fields = ["connector", "agent", "runs_on_change"]
        labels = {"agent": "Add it as"}
        help_texts = {
            "agent": "If one of these already gets its calls by webhook, choose that, so that no call is stored twice.",
            "runs_on_change": "The platform charges for each test call.",
        }

    def __init__(self, account: PlatformAccount, listed: list[ListedAgent], data: Any) -> None:
        super().__init__(data, instance=ConnectedAgent(account=account))
        self._listed = {each.id: each for each in listed}
        connected = set(account.agents.values_list("external_id", flat=True))
        names = [each.name for each in listed]
        fields: dict[str, Any] = self.fields
        fields["picked"].choices = [
            (each.id, _label(each, is_ambiguous=names.count(each.name) > 1, is_connected=each.id in connected))
            for each in listed
        ]
        platform = require_platform(account.platform)
        self.preparation = platform.client_class.preparation
        connectors = platform.connectors
        fields["connector"].choices = [(name, _way(has_voice=each.has_voice)) for name, each in connectors.items()]
        self.initial.update(connector=next(iter(connectors)), picked=listed[0].id if len(listed) == 1 else None)
        fields["agent"].queryset = accounts.unplayed_agents(account)
        fields["agent"].required, fields["agent"].empty_label = False, "A new agent"
        if not (fields["agent"].queryset.exists() or self.data.get("agent")):
            del fields["agent"]

    @property
    def listed(self) -> ListedAgent:
        return self._listed[self.cleaned_data["picked"]]


def _label(agent: ListedAgent, *, is_ambiguous: bool, is_connected: bool) -> str:
    name = f"{agent.name} ({agent.id})" if is_ambiguous else agent.name or agent.id
    return f"{name} (already connected)" if is_connected else name


def _way(*, has_voice: bool) -> str:
    if not has_voice:
        return "In text, which is quick and cheap"
    return "By voice, as a caller hears it" + ("" if extra.is_installed() else " (first run make install-speech)")


class FollowingForm(MergingForm, forms.ModelForm):
    class Meta:
        model = ConnectedAgent
        fields = ["suite", "runs_on_change"]
        labels = {"suite": "Its suite"}
        help_texts = {"runs_on_change": "The platform charges for each test call."}

    def __init__(self, connection: ConnectedAgent, data: Any, *, is_read_only: bool) -> None:
        super().__init__(data, instance=connection)
        self.fields["suite"].queryset = Suite.objects.filter(team=connection.team_id)  # type: ignore[attr-defined]
        for field in self.fields.values():
            field.disabled = is_read_only

    def clean(self) -> Any:
        if self.cleaned_data.get("runs_on_change") and not self.cleaned_data.get("suite"):
            self.add_error("suite", "Choose the suite to run.")
        return super().clean()
