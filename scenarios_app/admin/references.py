"""The team's documents: their list, and the page that writes or uploads one."""

from pathlib import PurePath
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpResponse
from django.shortcuts import redirect

from scenarios_app import publishing
from scenarios_app.admin.base import page, url_of
from scenarios_app.admin.documents import Archived, DocumentAdmin
from scenarios_app.models import ReferenceDocument, Role
from scenarios_app.spec.base import BadInput, parse
from scenarios_app.spec.documents import LARGEST_FILE, LONGEST_DOCUMENT, TEXT_SUFFIXES, ReferenceText, document_in
from scenarios_app.spec.readback import Sections
from scenarios_app.teams import TeamRequest


class ReferenceForm(forms.Form):
    base = forms.IntegerField(required=False, widget=forms.HiddenInput)
    name = forms.CharField(max_length=200, required=False, help_text="Criteria refer to it by this name.")
    text = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 16}),
        help_text=f"Up to {LONGEST_DOCUMENT:,} characters. The judge reads all of it for each trial that needs it.",
    )
    file = forms.FileField(
        label="Or upload the text",
        required=False,
        widget=forms.FileInput({"accept": ",".join(TEXT_SUFFIXES)}),
        help_text="A .txt or .md file. It takes the place of the text above.",
    )

    def __init__(self, *args: Any, is_new: bool, **options: Any) -> None:
        super().__init__(*args, **options)
        if not is_new:
            self.fields["name"].disabled = True
            self.fields["name"].help_text = "Criteria refer to it by this name, so it cannot be changed."

    def clean_file(self) -> ReferenceText | None:
        if not (file := self.cleaned_data["file"]):
            return None
        if file.size > LARGEST_FILE:
            raise forms.ValidationError("The file is over the limit of 1 MB. Split it by topic.")
        try:
            return document_in(file.read(), file.name)
        except BadInput as error:
            raise forms.ValidationError(error.problems[0].message) from None

    def clean(self) -> Any:
        if self.errors:
            return self.cleaned_data
        name, text = self.cleaned_data["name"], self.cleaned_data["text"]
        if uploaded := self.cleaned_data["file"]:
            name, text = name or PurePath(uploaded.name).stem, uploaded.text
        try:
            self.spec = parse(ReferenceText, {"name": name, "text": text})
        except BadInput as error:
            self.report(error)
        return self.cleaned_data

    def report(self, error: BadInput) -> None:
        for problem in error.problems:
            self.add_error(str(problem.path[0]) if problem.path else None, problem.message)


@admin.register(ReferenceDocument)
class ReferenceDocumentAdmin(DocumentAdmin):
    list_display = ["name", "word_count", "updated_at"]
    list_filter = [Archived]
    empty_text = "A document is text, such as a refund policy, that a scenario's criteria can check answers against."

    def describe(self, spec: ReferenceText) -> Sections:
        return [("Text", [line for line in spec.text.splitlines() if line.strip()])]

    def store(
        self, request: TeamRequest, document: ReferenceDocument, spec: Any, base: int | None, note: str = ""
    ) -> None:
        publishing.publish(document, spec, request.user, note=note, base=base)

    def add_view(self, request: TeamRequest, *_: Any, **__: Any) -> HttpResponse:
        self.require(request, Role.AUTHOR)
        return self._editor(request, ReferenceDocument(team=request.team))

    def change_view(self, request: TeamRequest, object_id: str, *_: Any, **__: Any) -> HttpResponse:
        self.require(request, Role.AUTHOR if request.method == "POST" else Role.VIEWER)
        return self._editor(request, self.row(request, object_id))

    def _editor(self, request: TeamRequest, document: ReferenceDocument) -> HttpResponse:
        version, shown = self.version_shown(request, document)
        initial = {**version.spec.document(), "base": version.number} if version else {}
        form = ReferenceForm(request.POST or None, request.FILES or None, initial=initial, is_new=not version)
        if self.saved_from(request, document, form):
            return redirect(url_of(document))
        title = document.name if version else "New document"
        context = {"form": form, "document": document if version else None, **shown}
        return page(request, "authoring/reference", title, [self.crumb], **context)
