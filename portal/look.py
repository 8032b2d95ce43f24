"""The admin's navigation and colours."""

from typing import Any
from urllib.parse import urlsplit

from django.templatetags.static import static
from django.urls import reverse, reverse_lazy

VIEWER, ADMIN = 1, 3
# The lists that have no entry of their own, by the entry that leads to them.
_LEADS_TO = {
    "evaluations_alert_changelist": ["evaluations_channel_changelist", "evaluations_watch_changelist"],
    "evaluations_call_changelist": ["evaluations_regrade_changelist"],
    "evaluations_agent_changelist": ["evaluations_delivery_changelist"],
}


def _entry(title: str, icon: str, page: str, role: int = VIEWER) -> dict[str, Any]:
    return {
        "title": title,
        "icon": icon,
        "link": reverse_lazy(f"admin:{page}"),
        "permission": lambda request: request.role >= role,
        "active": lambda request: _is_under(request, page),
    }


def _is_under(request: Any, page: str) -> bool:
    """A page is under the entry that its breadcrumbs begin with, whatever its own address is."""
    first_crumb = getattr(request, "crumbs", [{}])[0]
    path = urlsplit(first_crumb.get("link") or request.path).path
    if page == "index":
        return path == reverse("admin:index")
    return any(path.startswith(reverse(f"admin:{each}")) for each in [page, *_LEADS_TO.get(page, [])])


def _list(title: str, icon: str, model: str, role: int = VIEWER) -> dict[str, Any]:
    return _entry(title, icon, f"{model}_changelist", role)


_TEAL = "f0fdfa ccfbf1 99f6e4 5eead4 2dd4bf 14b8a6 0f766e 115e59 134e4a 0b3b39 042f2e"
_SHADES = (50, 100, 200, 300, 400, 500, 600, 700, 800, 900, 950)

UNFOLD = {
    "SITE_TITLE": "Voiceproof",
    "SITE_HEADER": "Voiceproof",
    "SITE_SUBHEADER": lambda request: str(request.team or ""),
    "SITE_SYMBOL": "fact_check",
    "SITE_URL": None,
    "SITE_FAVICONS": [{"rel": "icon", "type": "image/svg+xml", "href": lambda _: static("voiceproof/icon.svg")}],
    "SHOW_HISTORY": False,
    "STYLES": [
        lambda _, name=name: static(f"voiceproof/{name}.css")
        for name in ("portal", "frame", "results", "editors", "audio", "dashboard", "review", "steps", "insights")
    ],
    "SCRIPTS": [lambda _, name=name: static(f"voiceproof/{name}.js") for name in ("access", "refresh", "requests")],
    "COLORS": {"primary": {str(shade): f"#{colour}" for shade, colour in zip(_SHADES, _TEAL.split(), strict=True)}},
    "SIDEBAR": {
        "navigation": [
            {
                "items": [
                    _entry("Overview", "dashboard", "index"),
                    _list("Insights", "lightbulb", "evaluations_insight"),
                    _list("Runs", "play_circle", "evaluations_run"),
                    _list("Call History", "call", "evaluations_call"),
                    _list("Review", "rate_review", "evaluations_review"),
                    _list("Schedules", "schedule", "evaluations_schedule"),
                    _list("Alerts", "notifications", "evaluations_alert"),
                ]
            },
            {
                "title": "Set-up",
                "items": [
                    _list("Scenarios", "description", "scenarios_app_scenario"),
                    _list("Suites", "stacks", "scenarios_app_suite"),
                    _list("Backends", "database", "scenarios_app_backend"),
                    _list("Documents", "menu_book", "scenarios_app_referencedocument"),
                    _list("Agents", "smart_toy", "evaluations_agent"),
                    _list("Platforms", "cable", "evaluations_platformaccount"),
                    _list("Metrics", "rule", "evaluations_metric"),
                ],
            },
            {
                "title": "Settings",
                "items": [
                    _list("Teams", "apartment", "scenarios_app_team"),
                    _list("Members", "group", "scenarios_app_membership", ADMIN),
                    _list("Models", "neurology", "evaluations_languagemodel"),
                    _list("Prices", "sell", "evaluations_price"),
                    _list("API tokens", "key", "scenarios_app_apitoken", ADMIN),
                    _list("Workers", "manufacturing", "evaluations_process"),
                    _list("Audit trail", "history", "scenarios_app_auditentry", ADMIN),
                ],
            },
        ]
    },
}
