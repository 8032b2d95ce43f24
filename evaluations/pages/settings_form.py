"""Form fields made from a pydantic model. The model validates: a field only says how a setting is asked for."""

from collections.abc import Container
from typing import Any

from django import forms
from pydantic import BaseModel

from scenarios_app.spec.base import BadInput, Problem, Row
from scenarios_app.spec.described_settings import Setting, document_of, settings_of, value_at
from scenarios_app.spec.setting_text import (
    lines_in,
    pairs_in,
    pairs_text,
    text_pairs_in,
    text_pairs_text,
    words_in,
    words_text,
)


class TextField(forms.CharField):
    """A subclass `read`s its value from the text, and gives the text back in `prepare_value`."""

    def to_python(self, value: Any) -> Any:
        text = super().to_python(self.prepare_value(value)) or ""  # a disabled field is given its first value
        try:
            return self.read(text.replace("\r\n", "\n"))
        except BadInput as error:
            raise forms.ValidationError(str(error)) from None

    def read(self, text: str) -> Any:
        return text


class WordsField(TextField):
    def prepare_value(self, value: Any) -> Any:
        return None if value is None else words_text(value)

    def read(self, text: str) -> Any:
        return words_in(text)


class LinesField(TextField):
    widget = forms.Textarea({"rows": 3})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(map(words_text, value)) if isinstance(value, list | tuple | set) else value

    def read(self, text: str) -> Any:
        return [words_in(line) for line in lines_in(text)]


class PairsField(TextField):
    widget = forms.Textarea({"rows": 3, "placeholder": "name = value"})

    def prepare_value(self, value: Any) -> Any:
        return pairs_text(value) if isinstance(value, dict) else value

    def read(self, text: str) -> Any:
        return pairs_in(text)


class TextPairsField(PairsField):
    def prepare_value(self, value: Any) -> Any:
        return text_pairs_text(value) if isinstance(value, dict) else value

    def read(self, text: str) -> Any:
        return text_pairs_in(text)


FIELD_OF_CONTROL: dict[str, type[forms.Field]] = {
    "integer": forms.IntegerField,
    "number": forms.FloatField,
    "boolean": forms.BooleanField,
    "json": forms.JSONField,
    "words": WordsField,
    "lines": LinesField,
    "phrases": LinesField,
    "tools": LinesField,
    "text_pairs": TextPairsField,
    "pairs": PairsField,
    "arguments": PairsField,
}


def field_for(setting: Setting) -> forms.Field:
    options = {"label": setting.label, "help_text": setting.help, "initial": setting.default, "required": False}
    if setting.rows:
        options["widget"] = forms.Textarea({"rows": setting.rows})
    field: forms.Field
    if setting.choices:
        values = {str(choice): choice for choice in setting.choices}
        choices = [(text, setting.labels[text]) for text in values]
        field = forms.TypedChoiceField(choices=choices, coerce=values.get, **options)
    else:
        field = FIELD_OF_CONTROL.get(setting.control, TextField)(**options)
    field.only_if = setting.only_if  # type: ignore[attr-defined]
    return field


class SettingsForm(forms.Form):
    """A model's settings and nothing else. `typed` gives them as a document, for the model to check."""

    def __init__(self, model: type[BaseModel], stored: Row, **options: Any) -> None:
        self._settings = settings_of(model)
        values = {setting.name: value_at(stored, setting.name) for setting in self._settings}
        super().__init__(initial={name: value for name, value in values.items() if value is not None}, **options)
        self.fields |= {setting.name: field_for(setting) for setting in self._settings}

    def typed(self) -> Row:
        if not self.is_valid():
            raise BadInput(" ".join(f"{box.label}: {box.errors[0]}" for box in self if box.errors))
        return document_of(self._settings, self.cleaned_data)


def setting_at_fault(problem: Problem, names: Container[str]) -> str | None:
    """The innermost of these settings that the problem lies in."""
    for length in range(len(problem.path), 0, -1):
        if (name := ".".join(map(str, problem.path[:length]))) in names:
            return name
    return None
