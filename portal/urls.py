from django.contrib import admin
from django.urls import path

from evaluations.api.inbound import receive_call
from evaluations.api.tools import relay_tool_call
from evaluations.api.traces import receive_traces
from evaluations.api.v1 import routes
from evaluations.dashboards.pages.overview import plotly_script
from portal import passwords, probes, sign_on

admin.autodiscover()
urlpatterns = [
    path("api/v1/inbound/<slug:token>/", receive_call, name="inbound"),
    path("api/v1/inbound/<slug:token>", receive_call, name="inbound_with_no_slash"),
    path("api/v1/traces", receive_traces, name="traces"),
    path("api/v1/docs", routes.docs, name="api_docs"),
    path("api/v1/", routes.api.urls),
    path("plotly-<str:version>.min.js", plotly_script, name="plotly"),
    path("tools/<str:token>/<str:tool>", relay_tool_call, name="tools"),
    path("healthz", probes.health, name="health"),
    path("readyz", probes.readiness, name="readiness"),
    path("metrics", probes.metrics, name="metrics"),
    path("sign-on/", sign_on.begin, name="sign_on"),
    path("sign-on/return/", sign_on.finish, name="sign_on_return"),
    path("new-password/<int:maker>/<uidb64>/<token>/", passwords.NewPasswordView.as_view(), name="new_password"),
    path("", admin.site.urls),
]
