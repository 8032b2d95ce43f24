from typing import Any

from django.contrib import admin

from evaluations.models import Price
from scenarios_app.admin.base import TeamAdmin
from scenarios_app.models import Role


def _amount(name: str) -> Any:
    """A column without the six decimal places that the database keeps."""

    @admin.display(description=Price._meta.get_field(name).verbose_name, ordering=name)  # type: ignore[union-attr]
    def amount(price: Price) -> str | None:
        value = getattr(price, name)
        return None if value is None else f"${value.normalize():f}"

    return amount


@admin.register(Price)
class PriceAdmin(TeamAdmin):
    edit_role = Role.ADMIN
    unique_in_team = "model"
    list_display = ["model", *map(_amount, ["input", "output", "cache_read", "cache_write"])]
    empty_text = (
        "Well-known models are priced already. Add a price for any other, or for one that you buy at a discount. "
        "For a model that costs you nothing, enter 0."
    )
