"""A metric's form, made from its settings."""

from typing import Any

from django import forms

from evaluations.checks.catalogue import MetricFile
from evaluations.checks.unread import UnreadCheck
from evaluations.pages.settings_form import field_for, setting_at_fault
from scenarios_app.spec.base import BadInput, parse
from scenarios_app.spec.check_settings import metric_settings
from scenarios_app.spec.described_settings import document_of, value_at
from scenarios_app.spec.metrics import Metric


class MetricForm(forms.Form):
    base = forms.IntegerField(required=False, widget=forms.HiddenInput)

    def __init__(self, kind: str, model: type[Metric], data: Any, start: Metric | None, base: int | None) -> None:
        self.kind = kind
        self._settings = metric_settings(model)
        fields = {setting.name: field_for(setting) for setting in self._settings}
        fields["description"] = fields.pop("description")
        values = {name: value_at(start.model_dump(mode="json"), name) for name in fields} if start else {}
        super().__init__(data, initial={**values, "base": base})
        self.fields |= fields

    def clean(self) -> Any:
        try:
            self.spec = parse(MetricFile, {"kind": self.kind, **document_of(self._settings, self.cleaned_data)}).root
        except BadInput as error:
            self.report(error)
        else:
            if isinstance(self.spec, UnreadCheck):  # once saved, it would have no form to be mended in
                self.add_error(None, self.spec.why)
        return self.cleaned_data

    def report(self, error: BadInput) -> None:
        for problem in error.problems:
            if (name := setting_at_fault(problem, self.fields)) not in self.errors:
                self.add_error(name, problem.message)
