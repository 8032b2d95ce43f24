from typing import Any

from django.db import models


def money(verbose_name: str | None = None, **options: Any) -> Any:
    """US dollars. Unknown is null, never zero."""
    return models.DecimalField(verbose_name, max_digits=20, decimal_places=10, null=True, blank=True, **options)


def storable(text: str, limit: int) -> str:
    """PostgreSQL refuses NUL in text, and an agent can say anything."""
    return text.replace("\0", " ")[:limit]
