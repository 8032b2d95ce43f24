"""A delivery's badge."""

from django import template

from evaluations.calls.deliveries import is_partly_stored

register = template.Library()
register.filter(is_partly_stored)
