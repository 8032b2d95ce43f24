"""A metric's form, made from its settings."""

from typing import Any

from django import forms

from evaluations.checks.catalogue import MetricFile
from scenarios_app.spec.base import BadInput, parse
from scenarios_app.spec.check_settings import Setting, settings_of
from scenarios_app.spec.metrics import Metric
from scenarios_app.spec.setting_text import lines_in, pairs_in, pairs_text, words_in, words_text

CHOICE_LABELS = {"binary": "Pass or fail", "scale": "A score from 1 to 5"}


class WordsField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return None if value is None else words_text(value)

    def to_python(self, value: Any) -> Any:
        return words_in(super().to_python(value) or "")


class LinesField(forms.CharField):
    widget = forms.Textarea({"rows": 3})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(map(words_text, value)) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        return [words_in(line) for line in lines_in(value or "")]


class PairsField(LinesField):
    def prepare_value(self, value: Any) -> Any:
        return pairs_text(value) if isinstance(value, dict) else value

    def to_python(self, value: Any) -> Any:
        try:
            return pairs_in(value or "")
        except BadInput as error:
            raise forms.ValidationError(str(error)) from None


FIELD_OF_CONTROL: dict[str, type[forms.Field]] = {
    "integer": forms.IntegerField,
    "number": forms.FloatField,
    "boolean": forms.BooleanField,
    "words": WordsField,
    "lines": LinesField,
    "phrases": LinesField,
    "tools": LinesField,
    "pairs": PairsField,
    "arguments": PairsField,
}


def _field(setting: Setting) -> forms.Field:
    options = {"label": setting.label, "help_text": setting.help, "required": False, "initial": setting.default}
    if setting.rows:
        options["widget"] = forms.Textarea({"rows": setting.rows})
    field: forms.Field
    if setting.choices:
        choices = [(each, CHOICE_LABELS.get(each, str(each).capitalize())) for each in setting.choices]
        field = forms.ChoiceField(choices=choices, **options)
    else:
        field = FIELD_OF_CONTROL.get(setting.control, forms.CharField)(**options)
    field.only_if = setting.only_if  # type: ignore[attr-defined]
    return field


def _value_at(values: Any, name: str) -> Any:
    for key in name.split("."):
        values = values.get(key) if values else None
    return values


class MetricForm(forms.Form):
    base = forms.IntegerField(required=False, widget=forms.HiddenInput)

    def __init__(self, kind: str, model: type[Metric], data: Any, start: Metric | None, base: int | None) -> None:
        fields = {setting.name: _field(setting) for setting in settings_of(model)}
        fields["description"] = fields.pop("description")
        values = {name: _value_at(start.model_dump(), name) for name in fields} if start else {}
        super().__init__(data, initial={**values, "base": base})
        self.kind = kind
        self.fields |= fields

    def clean(self) -> Any:
        given: dict[str, Any] = {"kind": self.kind}
        for name, value in self.cleaned_data.items():
            condition = getattr(self.fields[name], "only_if", None)
            if name == "base" or (condition and self.cleaned_data.get(condition[0]) != condition[1]):
                continue
            outer, _, inner = name.rpartition(".")
            holder = given.setdefault(outer, {}) if outer else given
            if value not in ("", None):
                holder[inner] = value.replace("\r\n", "\n") if isinstance(value, str) else value
        try:
            self.spec = parse(MetricFile, given).root
        except BadInput as error:
            self.report(error)
        return self.cleaned_data

    def report(self, error: BadInput) -> None:
        for path, message in error.problems:
            names = (".".join(map(str, path[:length])) for length in (2, 1))
            if (name := next((name for name in names if name in self.fields), None)) not in self.errors:
                self.add_error(name, message)
