from django.contrib import admin

from scenarios_app.models import Scenario
from scenarios_app.admin.base import TeamAdmin

admin.site.register(Scenario, TeamAdmin)
