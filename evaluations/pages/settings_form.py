"""Form fields made from a pydantic model. The model validates: a field only says how a setting is asked for."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from django import forms
from pydantic import BaseModel

from scenarios_app.spec.base import Row


class LinesField(forms.CharField):
    widget = forms.Textarea({"rows": 3})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(map(str, value)) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        text = super().to_python(self.prepare_value(value)) or ""  # a disabled field is given its first value
        return [line.strip() for line in text.splitlines() if line.strip()]


class PairsField(LinesField):
    widget = forms.Textarea({"rows": 2, "placeholder": "name=value"})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(f"{name}={text}" for name, text in value.items()) if isinstance(value, dict) else value

    def to_python(self, value: Any) -> Any:
        pairs = [line.split("=", 1) for line in super().to_python(value)]
        if any(len(pair) < 2 for pair in pairs):
            raise forms.ValidationError("Write each as name=value.")
        return {name.strip(): text.strip() for name, text in pairs}


class TextField(forms.CharField):
    def to_python(self, value: Any) -> Any:
        return (super().to_python(value) or "").replace("\r\n", "\n")


PLAIN_FIELDS: dict[str, type[forms.Field]] = {
    "string": TextField,
    "integer": forms.IntegerField,
    "number": forms.FloatField,
    "boolean": forms.BooleanField,
}


@cache
def described_settings(model: type[BaseModel]) -> dict[str, Row]:
    """Each setting's JSON Schema, with "or nothing" and references unwrapped, and a title in sentence case."""
    schema = model.model_json_schema()
    settings = {}
    for name, stated in schema["properties"].items():
        setting = stated.get("anyOf", [stated])[0]
        if "$ref" in setting:
            setting = schema["$defs"][setting["$ref"].rpartition("/")[2]]
        title = model.model_fields[name].title or name.replace("_", " ").capitalize()
        settings[name] = {**setting, **stated, "title": title}
    return settings


def field_for(setting: Row) -> forms.Field:
    """Beside JSON Schema's own keywords, `rows` asks for a larger box, and `labels` words the choices."""
    options = {
        "label": setting["title"],
        "help_text": setting.get("description", ""),
        "initial": setting.get("default"),
        "required": False,
    }
    if "enum" in setting:
        values = {str(value): value for value in setting["enum"]}
        return forms.TypedChoiceField(choices=_choices(setting), coerce=values.get, **options)
    if "rows" in setting:
        options["widget"] = forms.Textarea({"rows": setting["rows"]})
    return _field_class(setting)(**options)


def filled_in(values: Mapping[str, Any]) -> Row:
    """An empty box means the model's default."""
    return {name: value for name, value in values.items() if value not in ("", None)}


def _choices(setting: Row) -> list[tuple[str, str]]:
    labels = setting.get("labels", {})
    choices = [(text, labels.get(text, text.replace("_", " ").capitalize())) for text in map(str, setting["enum"])]
    if setting.get("default") is None:
        choices.insert(0, ("", labels.get("unset", "Not set")))
    return choices


def _field_class(setting: Row) -> type[forms.Field]:
    if _is_plain(setting.get("items")):
        return LinesField
    values = [setting.get("additionalProperties"), *setting.get("patternProperties", {}).values()]
    if any(map(_is_plain, values)):
        return PairsField
    return PLAIN_FIELDS.get(setting.get("type", ""), forms.JSONField)


def _is_plain(setting: Any) -> bool:
    return isinstance(setting, dict) and setting.get("type") in PLAIN_FIELDS
