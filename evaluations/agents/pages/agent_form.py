from typing import Any

from django import forms

from evaluations.connectors.agent import AgentSpec
from evaluations.connectors.catalogue import CONNECTORS
from scenarios_app import vault
from scenarios_app.models import Backend, Role
from scenarios_app.spec.base import BadInput, parse
from scenarios_app.teams import TeamRequest

NOT_PLAYED = "Hosted elsewhere: only its production calls are graded"


class AgentForm(forms.Form):
    """The spec does the validating. The fields here only say how each setting is asked for."""

    name = forms.CharField()
    connector = forms.ChoiceField(
        label="What it is",
        required=False,
        choices=[*((name, kind.label) for name, kind in CONNECTORS.items()), ("", NOT_PLAYED)],
        widget=forms.Select({"x-model": "connector"}),
    )
    url = forms.CharField(label="Address", required=False)
    key = forms.CharField(
        required=False, max_length=vault.LONGEST_SECRET, widget=forms.PasswordInput({"autocomplete": "new-password"})
    )
    remove_key = forms.BooleanField(label="Remove the stored key", required=False)
    model = forms.CharField(required=False, help_text="As the provider names it.")
    prompt = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 10}),
        help_text="Each scenario's date and context are added to this.",
    )
    backend = forms.ChoiceField(required=False, help_text="Used for scenarios that name no backend of their own.")
    timeout_seconds = forms.FloatField(label="Seconds to wait for a reply", required=False)
    max_tokens = forms.IntegerField(label="Most tokens in a reply", required=False)
    stream = forms.BooleanField(label="Stream replies, so that timings count from the first word", required=False)
    voice = forms.CharField(required=False, help_text="As the provider names it. Empty means its default.")
    tool_model = forms.CharField(
        label="Model for tool calls", required=False, help_text="The Responses model that GPT-Live hands tasks to."
    )
    turn_detection = forms.ChoiceField(
        required=False, choices=[("server_vad", "By silence"), ("semantic_vad", "By meaning (semantic)")]
    )
    thinking_level = forms.ChoiceField(
        required=False,
        choices=[
            ("", "Not set"),
            *((level, level.capitalize()) for level in ("minimal", "low", "medium", "high")),
            ("xhigh", "Extra high"),
        ],
        help_text="Extended-thinking models need one. Some others refuse any.",
    )
    tool_behavior = forms.ChoiceField(
        label="While a tool runs",
        required=False,
        choices=[("", "The model's default"), ("blocking", "Wait (blocking)"), ("non_blocking", "Talk (non-blocking)")],
        help_text="Choose what your agent does in production.",
    )
    usd_per_minute = forms.DecimalField(
        label="US dollars a minute", required=False, help_text="For a connected minute, in place of any listed price."
    )
    greeting_seconds = forms.FloatField(
        label="Seconds to wait for a greeting", required=False, help_text="0 if the caller must speak first."
    )
    parameters = forms.CharField(
        label="Custom parameters",
        required=False,
        widget=forms.Textarea({"rows": 2, "placeholder": "name=value"}),
        help_text="One to a line, as in its <Stream>. It is also sent tools_url, conversation_id and context.",
    )
    base = forms.IntegerField(required=False, widget=forms.HiddenInput)

    def __init__(self, request: TeamRequest, current: Any, *, is_read_only: bool = False) -> None:
        defaults = {name: field.default for name, field in AgentSpec.model_fields.items() if not field.is_required()}
        initial = (
            {**current.spec.model_dump(), "base": current.number} if current else {**defaults, "connector": "claude"}
        )
        initial["parameters"] = "\n".join(map("=".join, initial["parameters"].items()))
        super().__init__(request.POST.copy() or None, initial=initial)
        names = {
            *Backend.objects.filter(team=request.team, archived=False).values_list("name", flat=True),
            initial["backend"],
        }
        self.fields["backend"].choices = [("", "None"), *((name, name) for name in sorted(filter(None, names)))]  # type: ignore[attr-defined]
        for name, field in self.fields.items():
            needed = Role.ADMIN if name in ("url", "key", "remove_key") else Role.AUTHOR
            field.disabled = is_read_only or request.role < needed

    def clean_key(self) -> str:
        try:
            return vault.checked(self.cleaned_data["key"])
        except BadInput as error:
            raise forms.ValidationError(str(error)) from None

    def clean_parameters(self) -> dict[str, str]:
        pairs = [line.split("=", 1) for line in self.cleaned_data["parameters"].splitlines() if line.strip()]
        if any(len(pair) < 2 for pair in pairs):
            raise forms.ValidationError("Write each as name=value.")
        return {name.strip(): value.strip() for name, value in pairs}

    def kinds(self) -> dict[str, Any]:
        """For showing only the fields that the chosen connector uses."""
        return {name: {"uses": [*kind.needs, *kind.takes], "hint": kind.hint} for name, kind in CONNECTORS.items()}

    def clean(self) -> Any:
        given = {
            name: value
            for name, value in self.cleaned_data.items()
            if name in AgentSpec.model_fields and value not in ("", None)
        }
        given["prompt"] = given.get("prompt", "").replace("\r\n", "\n")
        try:
            self.spec = parse(AgentSpec, given)
        except BadInput as error:
            self.report(error)
        return self.cleaned_data

    def report(self, error: BadInput) -> None:
        for path, message in error.problems:
            if (name := str(path[0]) if path else None) not in self.errors:
                self.add_error(name if name in self.fields else None, message)

    def secrets(self) -> dict[str, str | None]:
        key = self.cleaned_data["key"]
        return {self.spec.audience: key or None} if key or self.cleaned_data["remove_key"] else {}
