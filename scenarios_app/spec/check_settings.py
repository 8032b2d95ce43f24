"""A metric's settings as forms, sheets and the fit to a backend need them."""

from typing import Any

from scenarios_app.spec.described_settings import Control, Setting, settings_of
from scenarios_app.spec.metrics import SCORECARD_FIELDS, Metric, library

LIST_CONTROLS = ("lines", "phrases", "tools")


def metric_settings(model: type[Metric]) -> list[Setting]:
    return [setting for setting in settings_of(model) if setting.name not in ("kind", *SCORECARD_FIELDS)]


def controls_of(kind: Any) -> dict[str, Control]:
    """By setting. An unknown kind has none."""
    model = library().check_classes().get(kind)
    return {setting.name: setting.control for setting in metric_settings(model)} if model else {}
