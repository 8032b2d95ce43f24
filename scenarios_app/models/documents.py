"""Something that people edit, and the immutable versions that results point at."""

from functools import cached_property
from typing import Any, ClassVar

from django.conf import settings
from django.db import models

from scenarios_app.models.teams import TeamOwned
from scenarios_app.spec.base import STORED, Spec


class Document(TeamOwned):
    """Its content is its `current` version. The other columns are copies, kept for lists and searches."""

    name = models.CharField(max_length=200)
    archived = models.BooleanField(default=False)
    updated_at = models.DateTimeField("changed", auto_now=True)

    current: Any
    versions: Any
    objects: ClassVar[models.Manager[Any]]

    class Meta:
        abstract = True
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["team", "name"], name="%(class)s_name_is_unique")]

    def __str__(self) -> str:
        return self.name

    @staticmethod
    def name_of(spec: Any) -> str:
        return spec.name

    @staticmethod
    def addresses_in(spec: Any) -> list[str]:
        return []

    def adopt(self, spec: Any) -> None:
        """Copy from a new current version what lists show."""


class Version(TeamOwned):
    """JSON is kept as text: PostgreSQL's jsonb would reorder keys and refuse some strings."""

    number = models.PositiveIntegerField()
    document = models.TextField()
    digest = models.CharField(max_length=64)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    note = models.CharField(max_length=200, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    owner: Any
    owner_id: int
    spec_class: ClassVar[type[Spec]]

    class Meta:
        abstract = True
        constraints = [models.UniqueConstraint(fields=["owner", "number"], name="%(class)s_number_is_unique")]

    def __str__(self) -> str:
        return f"{self.owner}, version {self.number}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise TypeError("A version cannot be changed. Publish a new one.")
        super().save(*args, **kwargs)

    @cached_property
    def spec(self) -> Any:
        return self.spec_class.model_validate_json(self.document, context=STORED)
