from django.contrib import admin
from django.urls import path

from evaluations.api.tools import relay_tool_call

admin.autodiscover()
urlpatterns = [
    path("tools/<str:token>/<str:tool>", relay_tool_call, name="tools"),
    path("", admin.site.urls),
]
