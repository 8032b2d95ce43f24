from django.contrib import admin

from evaluations.models import Agent
from scenarios_app.admin.base import TeamAdmin

admin.site.register(Agent, TeamAdmin)
