from typing import Any

from django.core.management import BaseCommand

from evaluations.storage import tallying
from scenarios_app.models import Team


class Command(BaseCommand):
    help = "Have the workers count every call afresh for the dashboards."

    def handle(self, *_: Any, **__: Any) -> None:
        for team in Team.objects.all():
            tallying.mark_everything(team)
