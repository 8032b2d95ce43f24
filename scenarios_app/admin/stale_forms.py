"""A form that was left open never undoes what someone else has saved since."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.core.exceptions import BadRequest
from django.db import transaction
from django.http import HttpRequest
from pydantic import RootModel, ValidationError

from scenarios_app.spec.merging import in_words, merge

Values = dict[str, str | bool | set[str]]


class Seen(RootModel[Values]):
    """What a form's fields held when it was opened."""


@contextmanager
def one_save_at_a_time(request: HttpRequest, model: Any, pk: str | int | None) -> Iterator[None]:
    """Holds a row from before its form reads it until that is saved, so that no save falls between the two."""
    if request.method != "POST" or not str(pk).isdecimal():
        yield
        return
    with transaction.atomic():
        model.objects.select_for_update(no_key=True).filter(pk=pk).first()
        yield


class MergingForm(forms.BaseForm):
    """Its page sends back what it was opened with, so only what this person changed is laid over what is stored.

    After a clash the form holds the merged values, with this person's where they clash. Saving again stores those.
    """

    conflict: dict[str, Any] | None = None

    def switches(self) -> dict[str, list[str]]:
        """Tick boxes, each with the fields whose values are dropped when it is unticked."""
        return {}

    @property
    def seen(self) -> str:
        return json.dumps(self._stored(), default=sorted)

    def is_valid(self) -> bool:
        return super().is_valid() and not self.conflict

    def full_clean(self) -> None:
        if self.is_bound and "seen" in self.data:
            self._merge()
        super().full_clean()

    def _stored(self) -> Values:
        shown = [box for box in self if not isinstance(box.field.widget, forms.PasswordInput)]
        return {box.name: _plain(box, box.field.prepare_value(box.initial)) for box in shown}

    def _merge(self) -> None:
        try:
            seen = Seen.model_validate_json(self.data["seen"]).root
        except ValidationError:
            raise BadRequest("The form does not say what it was opened with.") from None
        theirs = self._stored()
        base = {name: seen.get(name, value) for name, value in theirs.items()}
        mine = {name: self._typed(self[name], seen, value) for name, value in theirs.items()}
        for switch, names in self.switches().items():
            ticked = mine if mine[switch] else theirs
            if base[switch] and mine[switch] != theirs[switch] and any(ticked[name] != base[name] for name in names):
                base |= {name: theirs[name] for name in names}
                del base[switch]  # so that the two clash
        merged, clashes = merge(base, mine, theirs)
        data = self.data.copy()  # type: ignore[attr-defined]
        for name, value in merged.items():
            data.setlist(self[name].html_name, sorted(value) if isinstance(value, set) else [str(value)])
        self.data = data
        if clashes:
            boxes = [(self[str(clash.path[0])], clash) for clash in clashes]
            rows = [(box.label, _worded(box, clash.theirs), _worded(box, clash.mine)) for box, clash in boxes]
            self.conflict = {"clashes": rows}

    def _typed(self, box: forms.BoundField, seen: Values, stored: Any) -> Any:
        if box.name not in seen or box.field.widget.value_omitted_from_data(self.data, self.files, box.html_name):
            return seen.get(box.name, stored)  # it was not on the page
        if not box.field.has_changed(box.initial, box.data):
            return stored  # perhaps spelt another way, like 30 for 30.00
        return _plain(box, box.data)


def _plain(box: forms.BoundField, value: Any) -> str | bool | set[str]:
    """The same for a stored value as for what a browser sends back for it."""
    if isinstance(box.field, forms.BooleanField):
        return bool(value)
    if getattr(box.field.widget, "allow_multiple_selected", False):
        return set(map(str, value or ()))
    return "" if value is None else str(value).replace("\r\n", "\n").strip()


def _worded(box: forms.BoundField, value: Any) -> str:
    labels = {str(key): str(label) for key, label in getattr(box.field, "choices", ())}
    return labels.get(str(value)) or in_words(value)
