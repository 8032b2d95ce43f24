"""Figures in templates, worded as they are everywhere else."""

from django import template

from evaluations.core.scorecard import shown_score
from scenarios_app.spec import wording

register = template.Library()
for function in (wording.clock, wording.count, wording.dollars, wording.duration, wording.percent, shown_score):
    register.filter(function)


@register.filter
def spaced(name: str) -> str:
    return name.replace("_", " ")
