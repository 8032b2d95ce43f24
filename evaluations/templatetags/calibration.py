"""The note that goes wherever scores are shown."""

from typing import Any

from django import template

from evaluations.review import rubric_marks

register = template.Library()


@register.inclusion_tag("voiceproof/parts/uncalibrated.html")
def calibration_note(
    team: Any, agent: int | None = None, *, scorecard: Any = None, links: bool = True
) -> dict[str, Any]:
    return {"rubrics": rubric_marks.uncalibrated(team, agent, scorecard and scorecard.spec), "links": links}
