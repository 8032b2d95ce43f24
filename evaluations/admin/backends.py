from django.contrib import admin

from scenarios_app.admin.base import TeamAdmin
from scenarios_app.models import Backend

admin.site.register(Backend, TeamAdmin)
