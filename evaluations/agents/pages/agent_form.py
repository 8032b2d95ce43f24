"""The agent's form. It holds the settings of every connector, and the page shows those of the one that is chosen."""

from dataclasses import dataclass, field
from typing import Any

from django import forms

from evaluations.connectors.agent import KEY_ORDER, AgentSpec
from evaluations.connectors.catalogue import CONNECTORS, find_connector, require_connector
from evaluations.connectors.hosted.settings import HostedSettings
from evaluations.connectors.production_tools import GRANTS
from evaluations.models import Agent, AgentVersion
from evaluations.pages.settings_form import field_for, setting_at_fault
from scenarios_app import vault
from scenarios_app.models import Backend, Role
from scenarios_app.spec.base import BadInput, Row, parse
from scenarios_app.spec.described_settings import document_of, settings_of, value_at
from scenarios_app.teams import TeamRequest

NOT_PLAYED = "Hosted elsewhere: only its production calls are graded"
KEPT_FOR_ANY_CONNECTOR = ("url", "prompt")
FINGERPRINT = "fingerprint"  # a connected platform sets this, so it has no box


def connector_label(name: str) -> str:
    if not name:
        return NOT_PLAYED
    connector = find_connector(name)
    return connector.label if connector else f"{name} (its plug-in is missing)"


class SecretField(forms.CharField):
    widget = forms.PasswordInput({"autocomplete": "new-password"})

    def clean(self, value: Any) -> str:
        try:
            return vault.checked(super().clean(value))
        except BadInput as error:
            raise forms.ValidationError(str(error)) from None


@dataclass
class SettingBox:
    """`hints` has an entry for each connector that uses the box. `removal` is offered for a stored secret."""

    input: forms.BoundField
    asked_as: list[Any]
    is_admin_only: bool
    is_secret: bool
    hints: dict[str, str] = field(default_factory=dict)
    removal: forms.BoundField | None = None

    @property
    def is_wide(self) -> bool:
        return isinstance(self.input.field.widget, forms.Textarea | forms.CheckboxInput)


class AgentForm(forms.Form):
    name = forms.CharField()
    connector = forms.ChoiceField(label="What it is", required=False, widget=forms.Select({"x-model": "connector"}))
    backend = forms.ChoiceField(
        required=False, help_text="Used for scenarios that name none. An agent that only answers questions needs none."
    )
    base = forms.IntegerField(required=False, widget=forms.HiddenInput)

    def __init__(
        self, request: TeamRequest, agent: Agent, version: AgentVersion | None, *, is_read_only: bool = False
    ) -> None:
        super().__init__(request.POST.copy() or None)
        self._shown: AgentSpec | None = version.spec if version else None
        self._boxes: dict[str, SettingBox] = {}
        self._field_names: dict[str, dict[str, str]] = {}  # by connector, then by setting
        for connector in CONNECTORS:
            self._add_settings(connector)
        if version:
            self._show(agent, version)
        else:
            self.initial["connector"] = next(iter(CONNECTORS))
        self._offer_choices(request)
        for each in self.fields.values():
            each.disabled = is_read_only or request.role < Role.AUTHOR
        for box in self._boxes.values():
            if box.is_admin_only and request.role < Role.ADMIN:
                box.input.field.disabled = True
            if box.removal:
                box.removal.field.disabled = box.input.field.disabled

    def _add_settings(self, connector: str) -> None:
        model = CONNECTORS[connector].settings_class
        self._field_names[connector] = {}
        for setting in settings_of(model):
            name = setting.name
            if name == FINGERPRINT and issubclass(model, HostedSettings):
                continue
            is_admin_only = name.partition(".")[0] in model.admin_only_names()
            is_secret = name in model.secret_names()
            made = SecretField(label=setting.label, required=False) if is_secret else field_for(setting)
            # Connectors share the box of a setting that they ask for alike, so what was typed outlasts a change.
            asked_as = [is_secret, is_admin_only, setting._replace(help="")]
            is_shared = name in self._boxes and self._boxes[name].asked_as == asked_as
            field_name = name if is_shared or name not in self.fields else f"{connector}-{name}"
            if not is_shared:
                made.help_text = ""  # the page shows the chosen connector's
                made.widget.attrs["aria-describedby"] = f"id_{field_name}_hint id_{field_name}_error"
                self.fields[field_name] = made
                self._boxes[field_name] = SettingBox(self[field_name], asked_as, is_admin_only, is_secret)
            self._boxes[field_name].hints[connector] = setting.help
            self._field_names[connector][name] = field_name

    def _show(self, agent: Agent, version: AgentVersion) -> None:
        spec = version.spec
        field_names = self._field_names.get(spec.connector, {})
        document = spec.document()
        self.initial = {key: value for key, value in document.items() if key not in field_names}
        for name, field_name in field_names.items():
            if (value := value_at(document, name)) is not None:
                self.initial[field_name] = value
        self.initial["base"] = version.number
        stored = vault.audiences(agent)
        for name, audience in spec.secret_audiences().items():
            if audience in stored:
                box = self._boxes[field_names[name]]
                removal = f"remove_{box.input.name}"
                label = f"Remove the stored {str(box.input.label).lower()}"
                self.fields[removal] = forms.BooleanField(label=label, required=False)
                box.removal = self[removal]

    def _offer_choices(self, request: TeamRequest) -> None:
        connectors = dict.fromkeys([*CONNECTORS, self.initial.get("connector", ""), ""])
        backends = set(Backend.objects.filter(team=request.team, archived=False).values_list("name", flat=True))
        if backend := self.initial.get("backend"):
            backends.add(backend)
        self.fields["connector"].choices = [(name, connector_label(name)) for name in connectors]  # type: ignore[attr-defined]
        self.fields["backend"].choices = [("", "None"), *((name, name) for name in sorted(backends))]  # type: ignore[attr-defined]

    def hints(self) -> dict[str, dict[str, str]]:
        return {name: box.hints for name, box in self._boxes.items()}

    def admin_boxes(self) -> list[SettingBox]:
        return [box for box in self._boxes.values() if box.is_admin_only and not box.is_wide]

    def narrow_boxes(self) -> list[SettingBox]:
        """The model comes first, and the time limit last."""
        boxes = [box for box in self._boxes.values() if not (box.is_admin_only or box.is_wide)]
        return sorted(boxes, key=lambda box: (box.input.name != "model", box.input.name == "timeout_seconds"))

    def wide_boxes(self) -> list[SettingBox]:
        return [box for box in self._boxes.values() if box.is_wide and box not in self.permission_boxes()]

    def permission_boxes(self) -> list[SettingBox]:
        return [self._boxes[name] for name in GRANTS]

    def why_unplayable(self) -> str:
        """For an agent whose plug-in has gone, or no longer takes its settings."""
        try:
            if self._shown and self._shown.connector:
                self._shown.require_playable()
        except BadInput as error:
            return str(error)
        return ""

    def clean(self) -> Any:
        connector = self.cleaned_data.get("connector", "")
        chosen = self._chosen_fields()
        for name in self._boxes.keys() - chosen.values():  # nobody can see these, or mend them
            self.errors.pop(name, None)
        common = {name: self.cleaned_data[name] for name in AgentSpec.model_fields if self.cleaned_data.get(name)}
        try:
            self.spec = parse(AgentSpec, self._kept_settings(connector) | common | self._typed_settings(connector))
        except BadInput as error:
            self.report(error)
        return self.cleaned_data

    def _chosen_fields(self) -> dict[str, str]:
        return self._field_names.get(self.cleaned_data.get("connector", ""), {})

    def _typed_settings(self, connector: str) -> Row:
        if not connector:
            return {}
        model = require_connector(connector).settings_class
        typed = {
            name: self.cleaned_data.get(field_name)
            for name, field_name in self._chosen_fields().items()
            if not self._boxes[field_name].is_secret
        }
        return document_of(settings_of(model), typed)

    def _kept_settings(self, connector: str) -> Row:
        """What the version has, for the settings that this connector has no box for."""
        if not self._shown:
            return {}
        kept = (*KEY_ORDER, FINGERPRINT) if self._shown.connector == connector else KEPT_FOR_ANY_CONNECTOR
        asked = {*AgentSpec.model_fields, *self._chosen_fields()}
        return {key: value for key, value in self._shown.written.items() if key in kept and key not in asked}

    def report(self, error: BadInput) -> None:
        field_names = {name: name for name in AgentSpec.model_fields} | self._chosen_fields()
        for problem in error.problems:
            name = field_names.get(setting_at_fault(problem, field_names) or "")
            if name is None:
                self.add_error(None, str(problem))
            elif name not in self.errors:
                self.add_error(name, problem.message)

    def errors_in_words(self) -> str:
        of_fields = [f"{each.label}: {each.errors[0]}" for each in self if each.errors]
        return " ".join([*map(str, self.non_field_errors()), *of_fields])

    def changed_secrets(self) -> dict[str, str | None]:
        """By their settings' names. None for one that is to be removed."""
        changed: dict[str, str | None] = {}
        for name in self.spec.secret_audiences():
            field_name = self._chosen_fields()[name]
            if self.cleaned_data[field_name] or self.cleaned_data.get(f"remove_{field_name}"):
                changed[name] = self.cleaned_data[field_name] or None
        return changed

    def secrets(self) -> dict[str, str | None]:
        """The same, by what they are stored under."""
        audiences = self.spec.secret_audiences()
        return {audiences[name]: secret for name, secret in self.changed_secrets().items()}
