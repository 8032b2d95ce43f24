"""The team's documents, which criteria name for the judge to check answers against."""

from django.db import models

from scenarios_app.models.documents import Document, Version
from scenarios_app.spec.documents import ReferenceText


class ReferenceDocument(Document):
    current = models.ForeignKey("ReferenceDocumentVersion", models.SET_NULL, null=True, related_name="+")
    word_count = models.PositiveIntegerField("words", default=0)

    class Meta(Document.Meta):
        verbose_name = "document"

    def adopt(self, spec: ReferenceText) -> None:
        self.word_count = len(spec.text.split())


class ReferenceDocumentVersion(Version):
    owner = models.ForeignKey(ReferenceDocument, models.CASCADE, related_name="versions")
    spec_class = ReferenceText
