from django.contrib import admin

from scenarios_app.models import Backend
from scenarios_app.admin.base import TeamAdmin

admin.site.register(Backend, TeamAdmin)
