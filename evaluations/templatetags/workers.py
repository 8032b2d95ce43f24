from typing import Any

from django import template

from evaluations.jobs import presence

register = template.Library()


@register.inclusion_tag("voiceproof/parts/no_worker.html")
def worker_warning() -> dict[str, Any]:
    return {"has_a_worker": presence.has_a_worker()}
