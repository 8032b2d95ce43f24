"""A metric's form, made from its settings."""

import json
from collections.abc import Iterator
from typing import Any

from django import forms

from evaluations.checks.base import SCORECARD_FIELDS, Metric
from scenarios_app.spec.base import BadInput, parse
from scenarios_app.spec.drafts import loosely_typed
from scenarios_app.spec.files import json_document
from scenarios_app.spec.values import matcher_of

CHOICE_LABELS = {"binary": "Pass or fail", "scale": "A score from 1 to 5"}


class LinesField(forms.CharField):
    widget = forms.Textarea({"rows": 3})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        return [line.strip() for line in (value or "").splitlines() if line.strip()]


class PairsField(LinesField):
    def prepare_value(self, value: Any) -> Any:
        return (
            "\n".join(f"{name} = {_written(part)}" for name, part in value.items())
            if isinstance(value, dict)
            else value
        )

    def to_python(self, value: Any) -> Any:
        pairs = {}
        for line in super().to_python(value):
            name, equals, text = (part.strip() for part in line.partition("="))
            if not (name and equals):
                raise forms.ValidationError(f"“{line}” needs a name, an equals sign and a value.")
            try:
                pairs[name] = _read(text)
            except BadInput as error:
                raise forms.ValidationError(str(error)) from None
        return pairs


def _read(text: str) -> Any:
    if text.startswith(("{", "[", '"')):
        return json_document(text.encode(), text[:40])
    return (
        {"$one_of": [loosely_typed(part.strip()) for part in text.split("|")]} if "|" in text else loosely_typed(text)
    )


def _written(value: Any) -> str:
    name, choices = matcher_of(value)
    text = "|".join(map(str, choices)) if name == "$one_of" else str(value)
    return (
        text if not text.startswith(("{", "[", '"')) and _read(text) == value else json.dumps(value, ensure_ascii=False)
    )


def _fields(schema: dict[str, Any], root: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, forms.Field]]:
    for name, stated in schema["properties"].items():
        if name in ("kind", *SCORECARD_FIELDS):
            continue
        setting = {**stated.get("anyOf", [{}])[0], **stated}
        if "$ref" in setting:
            for inner_name, inner in _fields(root["$defs"][setting["$ref"].rpartition("/")[2]], root, f"{name}."):
                inner.only_if = setting.get("only_if")  # type: ignore[attr-defined]
                yield inner_name, inner
        else:
            yield prefix + name, _field(setting)


def _field(setting: dict[str, Any]) -> forms.Field:
    options = {
        "label": setting["title"],
        "help_text": setting.get("description", ""),
        "required": False,
        "initial": setting.get("default"),
    }
    if "enum" in setting:
        choices = [(each, CHOICE_LABELS.get(each, each.capitalize())) for each in setting["enum"]]
        return forms.ChoiceField(choices=[("", "")] * ("anyOf" in setting) + choices, **options)
    if "rows" in setting:
        options["widget"] = forms.Textarea({"rows": setting["rows"]})
    kinds = {
        "integer": forms.IntegerField,
        "number": forms.FloatField,
        "boolean": forms.BooleanField,
        "array": LinesField,
        "object": PairsField,
    }
    return kinds.get(setting["type"], forms.CharField)(**options)


class MetricForm(forms.Form):
    base = forms.IntegerField(required=False, widget=forms.HiddenInput)

    def __init__(self, kind: str, model: type[Metric], data: Any, start: Metric | None, base: int | None) -> None:
        values = start.model_dump() if start else {}
        nested = {
            f"{name}.{key}": part
            for name, value in values.items()
            if name != "args" and isinstance(value, dict)
            for key, part in value.items()
        }
        super().__init__(data, initial={**values, **nested, "base": base})
        self.kind, self.model = kind, model
        schema = model.model_json_schema()
        settings = dict(_fields(schema, schema))
        settings["description"] = settings.pop("description")
        self.fields |= settings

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
            self.spec = parse(self.model, given)
        except BadInput as error:
            self.report(error)
        return self.cleaned_data

    def report(self, error: BadInput) -> None:
        for path, message in error.problems:
            names = (".".join(map(str, path[:length])) for length in (2, 1))
            if (name := next((name for name in names if name in self.fields), None)) not in self.errors:
                self.add_error(name, message)
