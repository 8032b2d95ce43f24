"""Figures in templates, worded as they are everywhere else."""

from django import template

from scenarios_app.spec import wording

register = template.Library()
for function in (wording.clock, wording.count, wording.dollars, wording.duration, wording.percent):
    register.filter(function)
