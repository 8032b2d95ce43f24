from django.contrib import admin
from django.urls import path

from evaluations.api.inbound import receive_call
from evaluations.api.tools import relay_tool_call

admin.autodiscover()
urlpatterns = [
    path("api/v1/inbound/<slug:token>/", receive_call, name="inbound"),
    path("tools/<str:token>/<str:tool>", relay_tool_call, name="tools"),
    path("", admin.site.urls),
]
