"""The form of a model that a team judges, calls or drafts with."""

from typing import Any

from django import forms
from pydantic import RootModel

from evaluations.agents import team_models
from evaluations.agents.pages.agent_form import SecretField
from evaluations.language_models.choice import OPENAI_CHAT, ModelChoice
from evaluations.models import LanguageModel
from scenarios_app import vault
from scenarios_app.admin.stale_forms import MergingForm
from scenarios_app.spec.addresses import Address, refuse_written_keys
from scenarios_app.spec.base import BadInput, parse


class _Address(RootModel[Address]):
    pass


class LanguageModelForm(MergingForm, forms.ModelForm):
    key = SecretField(required=False, help_text="If it needs one. It is stored encrypted, for this address only.")
    remove_key = forms.BooleanField(label="Remove the stored key", required=False)
    field_order = ["api", "url", "model", "key", "remove_key"]

    class Meta:
        model = LanguageModel
        fields = ["api", "url", "model", "is_judge", "is_caller", "is_drafter"]
        help_texts = {
            "url": "Like http://localhost:8080/v1. For Claude at Anthropic, leave it empty.",
            "model": "As the server or the provider names it.",
        }

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        row = self.instance
        self._stored_for = vault.audiences(row) if row.pk else []
        if self._stored_for:
            self.fields["key"].help_text = "Leave it empty to keep the stored one. Another server needs it again."
        else:
            del self.fields["remove_key"]

    def clean_url(self) -> str:
        url = self.cleaned_data["url"]
        if not url and self.cleaned_data.get("api") == OPENAI_CHAT:
            raise forms.ValidationError("Give the endpoint's address.")
        try:
            if url:
                refuse_written_keys(parse(_Address, url).root)
        except BadInput as error:
            raise forms.ValidationError([problem.message for problem in error.problems]) from None
        return url

    @property
    def typed_key(self) -> str | None:
        """Empty to keep the stored one, and None to remove it."""
        if self.cleaned_data.get("remove_key") and not self.cleaned_data["key"]:
            return None
        return self.cleaned_data["key"]

    @property
    def drops_key(self) -> bool:
        """The stored key was for another server, and no new one was typed."""
        return bool(self._stored_for) and self.typed_key == "" and self.instance.audience not in self._stored_for

    def choice(self) -> ModelChoice:
        """As it would be if this were saved."""
        row = self.instance
        if self.typed_key == "" and row.pk:
            return team_models.choice_of(row)
        return ModelChoice(row.model, row.api, row.url, self.typed_key or "")
