from django.contrib import admin

from evaluations.models import Price
from scenarios_app.admin.base import TeamAdmin
from scenarios_app.models import Role


@admin.register(Price)
class PriceAdmin(TeamAdmin):
    edit_role = Role.ADMIN
    unique_in_team = "model"
    list_display = ["model", "input", "output", "cache_read", "cache_write"]
    empty_text = (
        "Well-known models are priced already. Add a price for any other, or for one that you buy at a discount."
    )
